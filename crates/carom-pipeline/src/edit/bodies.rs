//! Edits to a body that its colliders and pairs must follow. Nothing else writes a [`BodyInfo`](crate::BodyInfo).

use carom_core::{BodyId, BodyKind, Handle, Placement, Tag, Velocity};
use carom_math::Real;

use super::{ColliderEditor, EditedParts};
use crate::bodies::BodyTable;
use crate::colliders::Scene;
use crate::links::LinkPlace;
use crate::pairs::{LossCause, PairTable};

/// Changes the caller's bodies, and keeps the pipeline in step with them. It takes indices of live bodies.
pub struct BodyEditor<'a> {
    pub(crate) bodies: &'a mut BodyTable,
    pub(crate) parts: EditedParts<'a>,
    /// Whether the intersection method is continuous, which keeps every body's CCD on.
    pub(crate) forces_ccd: bool,
}

impl BodyEditor<'_> {
    /// Adds a sleeping body with no colliders.
    pub fn add(&mut self, kind: BodyKind, placement: Placement, velocity: Velocity) -> BodyId {
        let id = self.bodies.slots.insert();
        self.put(id, kind, placement, velocity);
        id
    }

    /// Adds a sleeping body with no colliders, under a handle that is [already live](BodyTable::with_handles).
    pub fn put(&mut self, id: BodyId, kind: BodyKind, placement: Placement, velocity: Velocity) {
        self.bodies.put(id, kind, placement, velocity);
        self.parts.colliders.by_body.grow_for(id.index());
        self.parts.filter.grow_for(id.index());
        self.set_ccd(id.index(), false);
        if kind == BodyKind::Dynamic {
            self.parts.pairs.wake_requests.grow_for(id.index());
        }
    }

    /// Removes a body with its colliders.
    pub fn remove(&mut self, body: u32) {
        self.for_each_collider(body, |editor, collider| editor.remove(collider));
        self.parts.pairs.wake_requests.remove(body);
        self.bodies.slots.remove(body);
        self.bodies.note_removal(body);
    }

    /// Sets a body's user data.
    pub fn set_user_data(&mut self, body: u32, data: u64) {
        let tag = &mut self.bodies.infos[body as usize].tag;
        *tag = Tag::new(tag.id(), data);
        self.for_each_collider(body, |editor, collider| {
            editor.parts.pairs.for_each_of(collider, PairTable::invalidate_report);
        });
    }

    /// Gives a body a force threshold, in newtons, or takes it away.
    pub fn set_force_threshold(&mut self, body: u32, threshold: Option<Real>) {
        self.bodies.infos[body as usize].force_threshold = threshold.unwrap_or(Real::INFINITY);
    }

    /// Turns a body's continuous collision detection on or off. Its kept and suppressed pairs are filtered again.
    /// Under a continuous intersection method it stays on.
    pub fn set_ccd(&mut self, body: u32, ccd: bool) {
        let ccd = ccd || self.forces_ccd;
        if std::mem::replace(&mut self.bodies.infos[body as usize].ccd, ccd) != ccd {
            self.for_each_collider(body, |editor, collider| {
                editor.parts.colliders.records[collider as usize].ccd = ccd;
                editor.parts.filter.changed.insert(collider);
            });
        }
    }

    /// Makes a body that has no pairs yet a link, or a link that is about to be removed a plain body.
    pub fn set_link(&mut self, body: u32, place: Option<LinkPlace>) {
        let BodyTable { links, infos, .. } = self.bodies;
        links.grow_for(body, LinkPlace::NONE);
        (links[body as usize], infos[body as usize].is_link) = (place.unwrap_or(LinkPlace::NONE), place.is_some());
        self.for_each_collider(body, |editor, collider| {
            let record = &mut editor.parts.colliders.records[collider as usize];
            record.is_link = record.is_dynamic && place.is_some();
        });
    }

    /// Forgets all of a body's pairs. Each touch is lost, and is found again if it still holds.
    pub fn forget_pairs(&mut self, body: u32) {
        self.for_each_collider(body, |editor, collider| editor.reset_filtering(collider));
    }

    /// Marks a body as awake or asleep, and moves its colliders and pairs into or out of the lists that a step walks.
    pub fn set_awake(&mut self, body: u32, awake: bool) {
        let info = &mut self.bodies.infos[body as usize];
        if std::mem::replace(&mut info.awake, awake) == awake {
            return;
        }
        // What a dynamic body touches is in its island, and wakes with it. What a kinematic one touches is not.
        let wakes_touching = awake && info.kind != BodyKind::Dynamic;
        self.bodies.note_if_fixed(body);
        self.for_each_collider(body, |editor, collider| {
            let EditedParts { colliders, pairs, .. } = &mut editor.parts;
            if awake && colliders.get(collider).enabled {
                colliders.awake.insert(collider);
            } else {
                colliders.awake.remove(collider);
            }
            let scene = Scene::new(colliders, editor.bodies);
            pairs.for_each_of(collider, |pairs, index| {
                pairs.update_activity(index, scene);
                if wakes_touching && pairs.records[index as usize].is_near() {
                    pairs.request_wake_if_solved(index, scene);
                }
            });
        });
    }

    /// Says that some body has been given another velocity, which its boxes must now cover.
    pub fn note_new_velocity(&mut self) {
        self.parts.bounds.fitted_for = 0.0;
    }

    /// Takes a sleeping body out of collision altogether, or brings it back.
    pub fn set_enabled(&mut self, body: u32, enabled: bool) {
        if std::mem::replace(&mut self.bodies.infos[body as usize].enabled, enabled) != enabled {
            self.for_each_collider(body, |editor, collider| match enabled {
                true => editor.place(collider),
                false => editor.withdraw(collider),
            });
            self.parts.pairs.wake_requests.remove(body);
        }
    }

    /// As [`set_enabled`](Self::set_enabled), at its user's wish.
    pub fn set_disabled(&mut self, body: u32, is_disabled: bool) {
        self.bodies.infos[body as usize].is_disabled = is_disabled;
        self.set_enabled(body, !is_disabled);
    }

    /// Changes a sleeping body's kind. Its pairs keep their touch state, and are filtered again.
    pub fn set_kind(&mut self, body: u32, kind: BodyKind) {
        self.bodies.infos[body as usize].kind = kind;
        self.bodies.note_if_fixed(body);
        self.for_each_collider(body, |editor, collider| {
            let EditedParts { colliders, pairs, bounds, filter, .. } = &mut editor.parts;
            colliders.records[collider as usize].is_dynamic = kind == BodyKind::Dynamic;
            let scene = Scene::new(colliders, editor.bodies);
            pairs.for_each_of(collider, |pairs, index| {
                let pair = pairs.records[index as usize];
                if pair.colliders.iter().all(|&collider| scene.parent(collider).kind == BodyKind::Static) {
                    return pairs.remove(index, LossCause::Edit, scene);
                }
                pairs.rebuild(index, scene);
                if pair.is_near() {
                    pairs.request_wake_if_solved(index, scene);
                }
            });
            bounds.place(collider, scene);
            // A body that was static has no pairs yet with the static bodies that its boxes overlap.
            bounds.finder.renew(collider);
            bounds.requeried.insert(collider);
            filter.changed.insert(collider);
        });
        self.parts.pairs.wake_requests.remove(body);
    }

    /// Teleports a body. Its pairs are tested again and lose their friction anchors, and what it touched is to wake.
    pub fn teleport(&mut self, body: u32, placement: Placement) {
        self.bodies.placements[body as usize] = placement;
        self.bodies.note_if_fixed(body);
        self.for_each_collider(body, |editor, collider| editor.after_teleport(collider));
    }

    /// Moves an awake body and leaves its pairs as they are. Its boxes follow, so that queries find its shapes.
    pub fn move_to(&mut self, body: u32, placement: Placement) {
        self.bodies.placements[body as usize] = placement;
        self.for_each_collider(body, |editor, collider| {
            let tight = editor.parts.colliders.record(collider).bounds_about(&placement).translated(placement.position);
            if !editor.parts.bounds.finder.bounds(collider).contains(&tight) {
                editor.place(collider);
            }
        });
    }

    /// Records that a joint which keeps two bodies from colliding has been added or removed. Their pairs are filtered
    /// again.
    pub fn set_jointed(&mut self, [a, b]: [u32; 2], added: bool) {
        self.parts.filter.count_joint([a, b], added);
        // Either body's colliders reach all of the pairs, and a static body may have very many.
        let body = if self.bodies.info(b).kind == BodyKind::Static { a } else { b };
        self.for_each_collider(body, |editor, collider| _ = editor.parts.filter.changed.insert(collider));
    }

    /// Calls `visit` with each collider of a body. It may remove that collider.
    fn for_each_collider(&mut self, body: u32, mut visit: impl FnMut(&mut ColliderEditor<'_>, u32)) {
        let mut editor = ColliderEditor { bodies: self.bodies, parts: self.parts.reborrow() };
        let mut cursor = editor.parts.colliders.by_body.cursor(body);
        while let Some(collider) = cursor.next(&editor.parts.colliders.by_body) {
            visit(&mut editor, collider);
        }
    }
}

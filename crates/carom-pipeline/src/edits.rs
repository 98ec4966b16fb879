//! Changes to bodies and colliders between steps. Each costs in proportion to the pairs that it concerns.

use std::sync::Arc;

use carom_core::{BodyId, BodyKind, Handle, Placement, ShapeId, Tag, put};
use carom_filter::{FilterData, Shader};
use carom_geometry::Geometry;
use carom_math::{Pose, Real};

use crate::colliders::Owner;
use crate::pairs::{Pairs, Phase};
use crate::{Collider, ContactModifier, Offsets, Pipeline, bounds};

impl Pipeline {
    /// Has each touch report that it persists, if its pair asks for that when it is next filtered.
    pub fn let_touches_persist(&mut self) {
        self.pairs.records.iter_mut().for_each(|pair| pair.touch.persists = pair.touch.touching);
    }

    /// Adds a body with no colliders, asleep. Its index must be a removed body's, or the next unused one.
    pub fn add_body(&mut self, id: BodyId, kind: BodyKind) {
        put(
            &mut self.colliders.owners,
            id.index(),
            Owner {
                tag: Tag::new(id, 0),
                force_threshold: Real::INFINITY,
                joints: 0,
                removed: false,
                kind,
                awake: false,
                enabled: true,
                ccd: false,
            },
        );
        self.colliders.of_body.grow_for(id.index());
        self.set_ccd(id.index(), false);
        if kind == BodyKind::Dynamic {
            self.pairs.disturbed.grow_for(id.index());
        }
    }

    /// Removes a body with its colliders.
    pub fn remove_body(&mut self, body: u32) {
        self.for_each_collider(body, Self::remove_collider);
        self.colliders.swept_bodies -= usize::from(self.has_ccd(body));
        self.pairs.disturbed.remove(body);
        self.colliders.owners[body as usize].removed = true;
    }

    /// Gives a body other user data.
    pub fn set_body_user_data(&mut self, body: u32, data: u64) {
        let tag = &mut self.colliders.owners[body as usize].tag;
        *tag = Tag::new(tag.id(), data);
        self.for_each_collider(body, |pipeline, collider| pipeline.pairs.for_each_of(collider, Pairs::unsettle));
    }

    /// Gives a body a force threshold, in newtons, or takes it away.
    pub fn set_force_threshold(&mut self, body: u32, threshold: Option<Real>) {
        self.colliders.owners[body as usize].force_threshold = threshold.unwrap_or(Real::INFINITY);
    }

    /// Turns a body's continuous collision detection on or off. Its kept and suppressed pairs are filtered again.
    /// Under a continuous intersection method it stays on.
    pub fn set_ccd(&mut self, body: u32, ccd: bool) {
        let ccd = ccd || self.colliders.continuous;
        if std::mem::replace(&mut self.colliders.owners[body as usize].ccd, ccd) != ccd {
            self.colliders.swept_bodies = self.colliders.swept_bodies.wrapping_add_signed(if ccd { 1 } else { -1 });
            self.for_each_collider(body, |pipeline, collider| {
                pipeline.colliders.entries[collider as usize].ccd = ccd;
                pipeline.filtering.changed.insert(collider);
            });
        }
    }

    /// Says whether a body may move. Only pairs with an awake body are looked at.
    pub fn set_awake(&mut self, body: u32, awake: bool) {
        let owner = &mut self.colliders.owners[body as usize];
        if std::mem::replace(&mut owner.awake, awake) == awake {
            return;
        }
        // A dynamic body's partners are of its island, and wake with it.
        let disturbs = awake && owner.kind != BodyKind::Dynamic;
        self.for_each_collider(body, |Self { colliders, pairs, .. }, collider| {
            if awake {
                colliders.awake.insert(collider)
            } else {
                colliders.awake.remove(collider)
            };
            pairs.for_each_of(collider, |pairs, index| {
                pairs.update_activity(index, colliders);
                if disturbs && pairs.records[index as usize].touch.touching {
                    pairs.disturb_if_solved(index, colliders);
                }
            });
        });
    }

    /// Takes a sleeping body out of collision altogether, or brings it back.
    pub fn set_enabled(&mut self, body: u32, enabled: bool, placement: &Placement) {
        if std::mem::replace(&mut self.colliders.owners[body as usize].enabled, enabled) != enabled {
            self.for_each_collider(body, |pipeline, collider| match enabled {
                true => bounds::place(&mut pipeline.finder, &pipeline.colliders, collider, placement),
                false => pipeline.withdraw(collider),
            });
            self.pairs.disturbed.remove(body);
        }
    }

    /// Changes what moves a sleeping body. Its pairs keep their touch state, and are filtered again.
    pub fn set_kind(&mut self, body: u32, kind: BodyKind, placement: &Placement) {
        self.colliders.owners[body as usize].kind = kind;
        self.for_each_collider(body, |Self { colliders, pairs, finder, overlaps, filtering, .. }, collider| {
            pairs.for_each_of(collider, |pairs, index| {
                let pair = pairs.records[index as usize];
                if pair.colliders.iter().all(|&end| colliders.owner_of(end).kind == BodyKind::Static) {
                    return pairs.remove(index, Phase::Edit, colliders);
                }
                pairs.rebuild(index, colliders);
                if pair.touch.touching {
                    pairs.disturb_if_solved(index, colliders);
                }
            });
            bounds::place(finder, colliders, collider, placement);
            // A static body has no pairs with other static ones, though their boxes may overlap.
            finder.renew(collider);
            overlaps.renewed.insert(collider);
            filtering.changed.insert(collider);
        });
        self.pairs.disturbed.remove(body);
    }

    /// Says that a body has jumped to a new placement.
    pub fn teleport(&mut self, body: u32, placement: &Placement) {
        self.for_each_collider(body, |pipeline, collider| pipeline.displaced(collider, placement));
    }

    /// Has the boxes of an awake body that has moved hold its shapes again, so that queries find them.
    pub fn follow(&mut self, body: u32, placement: &Placement) {
        self.for_each_collider(body, |Self { colliders, finder, .. }, collider| {
            if !finder.bounds(collider).contains(&colliders.entry(collider).tight_bounds(placement.pose())) {
                bounds::place(finder, colliders, collider, placement);
            }
        });
    }

    /// Adds a collider to its body, which is at `placement`.
    pub fn add_collider(&mut self, collider: Collider, placement: &Placement) -> ShapeId {
        let id = self.colliders.slots.insert();
        self.put_collider(id, collider, placement);
        id
    }

    /// Likewise, under a handle that is already [live](Self::load_shapes).
    pub fn put_collider(&mut self, id: ShapeId, collider: Collider, placement: &Placement) {
        let (body, offsets) = (collider.body, self.intersection.offsets(&collider));
        self.colliders.store(id, collider, offsets);
        self.colliders.of_body.push(body, id.index());
        self.pairs.of_collider.grow_for(id.index());
        if self.is_awake(body) {
            self.colliders.awake.insert(id.index());
        }
        bounds::place(&mut self.finder, &self.colliders, id.index(), placement);
    }

    /// Removes a collider, and ends its touches.
    pub fn remove_collider(&mut self, collider: u32) {
        self.withdraw(collider);
        self.colliders.of_body.remove(self.colliders.body_of(collider), collider);
        self.colliders.awake.remove(collider);
        self.colliders.slots.remove(collider);
        // A mesh must not be kept alive by a vacant slot.
        self.colliders.entries[collider as usize].collider = Collider::vacant();
    }

    /// Moves a collider within its body, which is at `placement`.
    pub fn set_local_pose(&mut self, collider: u32, local: Pose, placement: &Placement) {
        self.edit(collider, |collider| collider.local = local);
        self.displaced(collider, placement);
    }

    /// Gives a collider another shape. Its body is at `placement`.
    pub fn set_geometry(&mut self, collider: u32, geometry: Geometry, placement: &Placement) {
        self.edit(collider, |collider| collider.geometry = geometry);
        self.displaced(collider, placement);
        self.pairs.for_each_of(collider, |pairs, index| pairs.rebuild(index, &self.colliders));
    }

    /// Gives a collider other offsets, waking nothing. Its body is at `placement`.
    pub fn set_offsets(&mut self, collider: u32, offsets: Offsets, placement: &Placement) {
        self.edit(collider, |collider| collider.offsets = offsets);
        bounds::place(&mut self.finder, &self.colliders, collider, placement);
        self.pairs.for_each_of(collider, |pairs, index| pairs.invalidate(index, &self.colliders));
    }

    /// Gives a collider another material, or one for each triangle, and wakes what it touches.
    pub fn set_materials(&mut self, collider: u32, material: u32, of_triangles: Option<Arc<[u32]>>) {
        self.edit(collider, |collider| (collider.material, collider.triangle_materials) = (material, of_triangles));
        self.pairs.for_each_of(collider, |pairs, index| {
            // A patch keeps to one material, so the patches may fall otherwise.
            pairs.invalidate(index, &self.colliders);
            pairs.for_each_manifold(index, |pairs, id| {
                pairs.unanswered.insert(id);
                pairs.disturb_if_solved(index, &self.colliders);
            });
        });
    }

    /// Has every contact get its response again, after a material has changed. It wakes nothing (rule M7).
    pub fn materials_changed(&mut self) {
        for &id in self.pairs.contacts.ids() {
            self.pairs.unanswered.insert(id);
        }
    }

    /// Gives a collider other filter data. Its kept and suppressed pairs are filtered again (rule F14).
    pub fn set_filter_data(&mut self, collider: u32, data: FilterData) {
        self.edit(collider, |collider| collider.filter_data = data);
        self.filtering.changed.insert(collider);
    }

    /// Makes a collider a trigger or a solid. Its kept and suppressed pairs are filtered again.
    pub fn set_trigger(&mut self, collider: u32, trigger: bool) {
        self.edit(collider, |collider| collider.trigger = trigger);
        self.filtering.changed.insert(collider);
    }

    /// Forgets all of a collider's pairs, so that they are found and filtered anew (rule F15).
    pub fn reset_filtering(&mut self, collider: u32) {
        self.forget_pairs(collider);
        self.finder.renew(collider);
    }

    /// Replaces the contact modifier. Pairs that were filtered while there was none must be filtered again to use it.
    pub fn set_modifier(&mut self, modifier: Arc<dyn ContactModifier>) {
        (self.modification.modifier, self.filtering.means.has_modifier) = (Some(modifier), true);
    }

    /// Gives a collider other user data.
    pub fn set_user_data(&mut self, collider: u32, data: u64) {
        self.edit(collider, |collider| collider.user_data = data);
    }

    /// Has all of a collider's pairs filtered again, killed ones too. Those that stay kept keep their touch.
    pub fn refilter(&mut self, collider: u32) {
        self.filtering.changed.insert(collider);
        self.filtering.revived.insert(collider);
    }

    /// Says that a joint which keeps two bodies from colliding has been added, or has gone (rules F14 and F18).
    pub fn set_jointed(&mut self, [a, b]: [u32; 2], added: bool) {
        let (key, change) = ([a.min(b), a.max(b)], if added { 1 } else { -1 });
        let owners = self.colliders.owners.get_disjoint_mut(key.map(|body| body as usize)).into_iter().flatten();
        let count = self.filtering.jointed.entry(key).or_default();
        owners
            .map(|owner| &mut owner.joints)
            .chain([&mut *count])
            .for_each(|count| *count = count.wrapping_add_signed(change));
        if *count == 0 {
            self.filtering.jointed.remove(&key);
        }
        // Either body's colliders have all the pairs, and a static body may have very many.
        let body = if self.colliders.owners[b as usize].kind == BodyKind::Static { a } else { b };
        self.for_each_collider(body, |pipeline, collider| {
            pipeline.filtering.changed.insert(collider);
        });
    }

    /// Replaces the shader. Pairs keep their verdicts until they are filtered again.
    pub fn set_shader(&mut self, shader: Arc<dyn Shader>) {
        (self.filtering.shader, self.filtering.has_own_shader) = (shader, true);
    }

    fn for_each_collider(&mut self, body: u32, mut visit: impl FnMut(&mut Self, u32)) {
        let mut cursor = self.colliders.of_body.cursor(body);
        while let Some(collider) = cursor.next(&self.colliders.of_body) {
            visit(self, collider);
        }
    }

    fn edit(&mut self, index: u32, edit: impl FnOnce(&mut Collider)) {
        let mut collider = self.collider(index).clone();
        edit(&mut collider);
        let offsets = self.intersection.offsets(&collider);
        self.colliders.store(self.colliders.entry(index).id, collider, offsets);
        self.pairs.for_each_of(index, Pairs::unsettle);
    }

    /// Removes a collider's pairs, and wakes what it touched (rule R13).
    fn forget_pairs(&mut self, collider: u32) {
        self.pairs.for_each_of(collider, |pairs, index| {
            if pairs.records[index as usize].touch.touching {
                pairs.disturb(index, &self.colliders);
            }
            pairs.remove(index, Phase::Edit, &self.colliders);
        });
    }

    /// Takes a collider out of the broad phase and the pair table.
    fn withdraw(&mut self, collider: u32) {
        self.forget_pairs(collider);
        self.finder.remove(collider);
        self.filtering.changed.remove(collider);
        self.filtering.revived.remove(collider);
    }

    /// After a jump: tests the collider's pairs again, drops their anchors (rule M23) and wakes what it touched.
    fn displaced(&mut self, collider: u32, placement: &Placement) {
        let Self { colliders, pairs, finder, .. } = self;
        bounds::place(finder, colliders, collider, placement);
        pairs.for_each_of(collider, |pairs, index| {
            pairs.invalidate(index, colliders);
            pairs.poke(index, colliders);
            pairs.for_each_manifold(index, |pairs, id| {
                let position = pairs.contacts.position(id);
                pairs.contacts.manifolds[position].friction_force.held = 0.0;
                pairs.disturb_if_solved(index, colliders);
            });
        });
    }
}

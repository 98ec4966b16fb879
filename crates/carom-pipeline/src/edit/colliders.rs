//! Adding, changing and removing colliders.

use std::sync::Arc;

use carom_core::InvalidValue;
use carom_core::{Handle, NONE, ShapeId};
use carom_filter::{FilterData, PairFlags};
use carom_geometry::Geometry;
use carom_geometry::{GeometryError, HeightField};
use carom_math::Pose;
use carom_math::{Aabb, Frame};

use super::EditedParts;
use crate::bodies::BodyTable;
use crate::colliders::{Collider, Offsets, Scene};
use crate::pairs::{LossCause, PairTable};

/// Changes colliders, and keeps their boxes and pairs in step with them. It takes indices of live colliders.
pub struct ColliderEditor<'a> {
    pub(crate) bodies: &'a BodyTable,
    pub(crate) parts: EditedParts<'a>,
}

impl ColliderEditor<'_> {
    /// Adds a collider to its body.
    pub fn add(&mut self, collider: Collider) -> ShapeId {
        let id = self.parts.colliders.slots.insert();
        self.put(id, collider);
        id
    }

    /// Adds a collider to its body, under a handle that is [already live](crate::ColliderSet::with_handles).
    pub fn put(&mut self, id: ShapeId, collider: Collider) {
        let body = collider.body;
        self.store(id, collider);
        self.parts.colliders.by_body.push(body, id.index());
        self.parts.colliders.list_material(id.index());
        self.parts.pairs.by_collider.grow_for(id.index());
        if self.bodies.info(body).awake && self.parts.colliders.get(id.index()).enabled {
            self.parts.colliders.awake.insert(id.index());
        }
        self.place(id.index());
    }

    /// Removes a collider, and ends its touches.
    pub fn remove(&mut self, collider: u32) {
        self.withdraw(collider);
        self.parts.colliders.remove(collider);
    }

    /// Moves a collider within its body.
    pub fn set_local_pose(&mut self, collider: u32, local: Pose) {
        self.edit(collider, |collider| collider.local = local);
        self.after_teleport(collider);
    }

    /// Gives a collider another shape.
    pub fn set_geometry(&mut self, collider: u32, geometry: Geometry) {
        self.edit(collider, |collider| collider.geometry = geometry);
        self.after_teleport(collider);
        self.for_each_pair(collider, PairTable::rebuild);
    }

    /// Takes a collider out of collision, or brings it back.
    pub fn set_enabled(&mut self, collider: u32, enabled: bool) {
        if std::mem::replace(&mut self.parts.colliders.records[collider as usize].collider.enabled, enabled) == enabled
        {
            return;
        } else if !enabled {
            self.withdraw(collider);
            self.parts.colliders.awake.remove(collider);
            return;
        } else if self.bodies.info(self.parts.colliders.body_of(collider)).awake {
            self.parts.colliders.awake.insert(collider);
        }
        self.place(collider);
    }

    /// Edits a collider's height field in place. `edit` returns the box that it has changed, and only what is near that is to wake.
    ///
    /// # Errors
    /// If the collider has no height field, or `edit` fails.
    pub fn edit_height_field(
        &mut self,
        collider: u32,
        edit: impl FnOnce(&mut HeightField) -> Result<Aabb, GeometryError>,
    ) -> Result<(), GeometryError> {
        let Geometry::HeightField(field) = &mut self.parts.colliders.records[collider as usize].collider.geometry
        else {
            return Err(InvalidValue::Inconsistent("the shape is no height field").into());
        };
        let changed = edit(field)?;
        // Its sizes are worked out again.
        self.edit(collider, |_| {});
        self.place(collider);
        let scene = Scene::new(self.parts.colliders, self.bodies);
        let (record, placement) = (scene.record(collider), scene.parent_placement(collider));
        let frame = Frame::from(record.world_pose(placement.pose_from(placement.position)));
        let (changed, finder) = (changed.transformed(&frame).translated(placement.position), &self.parts.bounds.finder);
        self.parts.pairs.for_each_of(collider, |pairs, index| {
            let [first, second] = pairs.records[index as usize].colliders;
            let other = first ^ second ^ collider;
            let is_near = finder.bounds(other).overlaps(&changed);
            if is_near || scene.is_awake(other) {
                pairs.invalidate_cache(index, scene);
            }
            if is_near {
                pairs.mark_dirty(index, scene);
                pairs.request_wake_if_solved(index, scene);
            }
        });
        Ok(())
    }

    /// Sets the flags that a collider asks for, and whether its words are the user's own. Its kept and suppressed pairs are filtered again.
    pub fn set_notify(&mut self, collider: u32, flags: PairFlags, has_own_words: bool) {
        self.edit(collider, |collider| (collider.notify, collider.has_own_words) = (flags, has_own_words));
        self.parts.filter.changed.insert(collider);
    }

    /// Gives a collider other offsets. If its rest offset changes, what it touches is to wake.
    pub fn set_offsets(&mut self, collider: u32, offsets: Offsets) {
        let moves_surface = offsets.rest() != self.parts.colliders.get(collider).offsets.rest();
        let was_given = self.parts.colliders.record(collider).offsets.is_given();
        self.edit(collider, |collider| collider.offsets = offsets);
        if self.parts.colliders.record(collider).offsets.is_given() != was_given {
            self.for_each_pair(collider, PairTable::rebuild);
        }
        if moves_surface {
            return self.after_teleport(collider);
        }
        self.place(collider);
        self.for_each_pair(collider, PairTable::invalidate_cache);
    }

    /// Gives a collider another material, or one for each triangle. What it touches is to wake.
    pub fn set_materials(&mut self, collider: u32, material: u32, of_triangles: Option<Arc<[u32]>>) {
        self.parts.colliders.unlist_material(collider);
        self.edit(collider, |collider| (collider.material, collider.triangle_materials) = (material, of_triangles));
        self.parts.colliders.list_material(collider);
        self.for_each_pair(collider, |pairs, index, scene| {
            // A patch has only one material, so the points may now be grouped into other patches.
            pairs.invalidate_cache(index, scene);
            renew_response(pairs, index, scene);
        });
    }

    /// Has the contacts of a material get their responses again, after its values have changed. Their bodies are to wake.
    pub fn after_material_edit(&mut self, material: u32) {
        let scene = Scene::new(self.parts.colliders, self.bodies);
        for collider in self.parts.colliders.with_material(material) {
            self.parts.pairs.for_each_of(collider, |pairs, index| renew_response(pairs, index, scene));
        }
    }

    /// Asks for the bodies of the touching pairs that call the contact modifier to wake, after that has been replaced.
    pub fn after_modifier_edit(&mut self) {
        let scene = Scene::new(self.parts.colliders, self.bodies);
        for collider in self.parts.colliders.slots.iter() {
            self.parts.pairs.for_each_of(collider.index(), |pairs, index| {
                if pairs.records[index as usize].modified != NONE {
                    pairs.request_wake(index, scene);
                }
            });
        }
    }

    /// Gives a collider other filter data. Its kept and suppressed pairs are filtered again.
    pub fn set_filter_data(&mut self, collider: u32, data: FilterData) {
        self.edit(collider, |collider| collider.filter_data = data);
        self.parts.filter.changed.insert(collider);
    }

    /// Makes a collider a trigger or a solid. Its kept and suppressed pairs are filtered again.
    pub fn set_trigger(&mut self, collider: u32, trigger: bool) {
        self.edit(collider, |collider| collider.trigger = trigger);
        if trigger && self.bodies.info(self.parts.colliders.body_of(collider)).is_link {
            // A solid has no pairs with the links that it is kept from.
            self.parts.bounds.finder.renew(collider);
            self.parts.bounds.requeried.insert(collider);
        }
        self.parts.filter.changed.insert(collider);
    }

    /// Sets a collider's user data.
    pub fn set_user_data(&mut self, collider: u32, data: u64) {
        self.edit(collider, |collider| collider.user_data = data);
    }

    /// Has all of a collider's pairs filtered again, killed ones too. Those that stay kept keep their touch.
    pub fn refilter(&mut self, collider: u32) {
        self.parts.filter.changed.insert(collider);
        self.parts.filter.refilter_killed.insert(collider);
    }

    /// Removes all of a collider's pairs, so that the broad phase finds them again and they are filtered as new ones.
    pub fn reset_filtering(&mut self, collider: u32) {
        self.remove_pairs(collider);
        self.parts.bounds.finder.renew(collider);
    }

    /// Gives a collider a new box where its body is now.
    pub(super) fn place(&mut self, collider: u32) {
        self.parts.bounds.place(collider, Scene::new(self.parts.colliders, self.bodies));
    }

    /// Takes a collider out of the broad phase, the pair table and the filter's queue.
    pub(super) fn withdraw(&mut self, collider: u32) {
        self.remove_pairs(collider);
        self.parts.bounds.finder.remove(collider);
        self.parts.bounds.has_edits |= !self.parts.colliders.record(collider).is_dynamic;
        self.parts.filter.changed.remove(collider);
        self.parts.filter.refilter_killed.remove(collider);
    }

    /// Has a collider's pairs tested again, drops their friction anchors, and asks for what it touched to wake.
    pub(super) fn after_teleport(&mut self, collider: u32) {
        self.place(collider);
        self.for_each_pair(collider, |pairs, index, scene| {
            pairs.invalidate_cache(index, scene);
            pairs.mark_dirty(index, scene);
            pairs.for_each_manifold(index, |pairs, id| {
                let position = pairs.contacts.position(id);
                pairs.contacts.manifolds[position].friction_force.held = 0.0;
                pairs.request_wake_if_solved(index, scene);
            });
        });
    }

    /// Removes a collider's pairs, and asks for what it touched to wake.
    fn remove_pairs(&mut self, collider: u32) {
        self.for_each_pair(collider, |pairs, index, scene| {
            if pairs.records[index as usize].is_near() {
                pairs.request_wake(index, scene);
            }
            pairs.remove(index, LossCause::Edit, scene);
        });
    }

    fn edit(&mut self, index: u32, edit: impl FnOnce(&mut Collider)) {
        let mut collider = self.parts.colliders.get(index).clone();
        edit(&mut collider);
        self.store(self.parts.colliders.record(index).id, collider);
        self.parts.pairs.for_each_of(index, PairTable::invalidate_report);
    }

    fn store(&mut self, id: ShapeId, collider: Collider) {
        let (offsets, body) = (self.parts.intersection.offsets(&collider), self.bodies.info(collider.body));
        self.parts.colliders.store(id, collider, offsets, body);
    }

    fn for_each_pair(&mut self, collider: u32, mut visit: impl FnMut(&mut PairTable, u32, Scene<'_>)) {
        let scene = Scene::new(self.parts.colliders, self.bodies);
        self.parts.pairs.for_each_of(collider, |pairs, index| visit(pairs, index, scene));
    }
}

fn renew_response(pairs: &mut PairTable, index: u32, scene: Scene<'_>) {
    pairs.for_each_manifold(index, |pairs, id| {
        pairs.needs_response.insert(id);
        pairs.request_wake_if_solved(index, scene);
    });
}

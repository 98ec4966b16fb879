//! The store of colliders, and the indices into it by body and by activity.

use carom_core::TrackedVec;
use carom_core::{DenseSet, Handle, LinkedLists, ShapeId, ShapeTag, Slots, StateHasher};

use super::{Collider, ColliderRecord, Offsets};
use crate::bodies::BodyInfo;
use crate::links::SelfCollision;

/// Every collider, in flat vectors by index.
#[derive(Debug, Default)]
pub struct ColliderSet {
    pub(crate) slots: Slots<ShapeId>,
    pub(crate) records: TrackedVec<ColliderRecord>,
    /// By collider, a copy of its body's index, which can be read without fetching the record.
    parents: TrackedVec<u32>,
    /// For each body, its colliders, oldest first.
    pub(crate) by_body: LinkedLists,
    /// The colliders by [`material_list`], so that an edit to a material costs only as much as it affects.
    by_material: LinkedLists,
    material_lists: u32,
    /// The colliders of the awake bodies. It follows the bodies' `awake` flags, and is what a refit walks.
    pub(crate) awake: DenseSet,
    /// It is only as long as the last collider that has other than the default needs.
    self_collisions: TrackedVec<SelfCollision>,
}

carom_core::clone_reusing_memory!(ColliderSet {
    slots,
    records,
    parents,
    by_body,
    by_material,
    material_lists,
    awake,
    self_collisions
});

impl ColliderSet {
    /// An empty set with these handles. Each live one must then be [put](crate::ColliderEditor::put) once, in any
    /// order.
    pub fn with_handles(slots: Slots<ShapeId>) -> Self {
        let vacant = ColliderRecord::new(ShapeId::from_parts(0, 0), Collider::vacant(), Offsets::default(), None);
        let (parents, records) = (vec![vacant.collider.body; slots.span()], vec![vacant; slots.span()]);
        Self { slots, records: records.into(), parents: parents.into(), ..Self::default() }
    }

    /// The live colliders.
    pub fn handles(&self) -> &Slots<ShapeId> {
        &self.slots
    }

    /// The collider at an index.
    #[inline]
    pub fn get(&self, collider: u32) -> &Collider {
        &self.record(collider).collider
    }

    /// The colliders of a body, oldest first.
    #[inline]
    pub fn of_body(&self, body: u32) -> impl Iterator<Item = u32> + Clone {
        self.by_body.members(body)
    }

    #[inline(always)]
    pub(crate) fn record(&self, collider: u32) -> &ColliderRecord {
        &self.records[collider as usize]
    }

    #[inline(always)]
    pub(crate) fn body_of(&self, collider: u32) -> u32 {
        self.parents[collider as usize]
    }

    /// The colliders that have a material, all over or on some triangle.
    pub(crate) fn with_material(&self, material: u32) -> impl Iterator<Item = u32> {
        let has_it =
            move |&collider: &u32| self.get(collider).triangle_materials.iter().any(|all| all.contains(&material));
        let list =
            |list: u32| (list < self.material_lists).then(|| self.by_material.members(list)).into_iter().flatten();
        list(material + 1).chain(list(0).filter(has_it))
    }

    /// Puts a collider that has just been stored on the list of its material.
    pub(crate) fn list_material(&mut self, collider: u32) {
        let list = material_list(self.get(collider));
        self.material_lists = self.material_lists.max(list + 1);
        self.by_material.grow_for(list);
        self.by_material.push(list, collider);
    }

    /// Takes a collider off that list, before its materials change.
    pub(crate) fn unlist_material(&mut self, collider: u32) {
        self.by_material.remove(material_list(self.get(collider)), collider);
    }

    /// Writes a new or edited collider's record.
    pub(crate) fn store(&mut self, id: ShapeId, collider: Collider, offsets: Offsets, body: &BodyInfo) {
        self.parents.put(id.index(), collider.body);
        let record = ColliderRecord::new(id, collider, offsets, Some(body));
        self.records.put(id.index(), record);
    }

    /// How a collider meets those of its own articulation.
    #[inline]
    pub fn self_collision(&self, collider: u32) -> SelfCollision {
        self.self_collisions.get(collider as usize).copied().unwrap_or_default()
    }

    /// Sets that, for a collider that has no pairs yet.
    pub fn set_self_collision(&mut self, collider: u32, rule: SelfCollision) {
        if rule != self.self_collision(collider) {
            self.self_collisions.grow_for(collider, SelfCollision::default());
            self.self_collisions[collider as usize] = rule;
        }
    }

    pub(crate) fn remove(&mut self, collider: u32) {
        self.by_body.remove(self.body_of(collider), collider);
        self.unlist_material(collider);
        self.awake.remove(collider);
        self.slots.remove(collider);
        // The hash of its row depends on whether it is live, and is kept until the row is written.
        _ = self.parents.get_mut(collider as usize);
        // A vacant slot must not keep a mesh alive.
        self.records[collider as usize].collider = Collider::vacant();
    }

    /// A hash of which colliders there are, and on which bodies.
    pub(crate) fn digests(&self) -> [u64; 2] {
        let of_parent = |index: u32, &body: &u32| {
            if self.slots.is_live(index) { StateHasher::default().words([index, body]).finish() } else { 0 }
        };
        [self.slots.digest(), self.parents.digest(of_parent)]
    }

    pub(crate) fn is_removed(&self, shape: ShapeId) -> bool {
        self.slots.index_of(shape).is_none()
    }

    /// The flags of an event: bit 0 if the first shape has been removed, and bit 1 if the second has.
    pub(crate) fn removed_bits(&self, [a, b]: [ShapeTag; 2]) -> u8 {
        u8::from(self.is_removed(a.id())) | u8::from(self.is_removed(b.id())) << 1
    }
}

/// List 0 has the colliders with a material for each triangle, and each other list those of one material.
fn material_list(collider: &Collider) -> u32 {
    if collider.triangle_materials.is_some() { 0 } else { collider.material + 1 }
}

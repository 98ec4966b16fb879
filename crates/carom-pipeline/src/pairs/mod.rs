//! The pair table: one record for every two colliders whose fat boxes overlap, whether or not filtering kept them.
//!
//! It owns all that lasts of a contact from step to step: the pair's flags, its touch state, its manifolds, and the
//! cache that says when the narrow phase must test it again. A pair's index depends on which pairs there have been, so
//! **any order that can change a result is by [`Pair::key`]**, never by index.

mod activity;
mod cache;
mod chains;
mod contact_store;
mod journal;
mod manifold_geometry;
mod new_pair;
mod pair;
mod prefetch;
mod swept_touch;
mod touch;
mod watch;

use carom_core::TrackedVec;
use carom_core::manifold::ConstraintEdge;
use carom_core::{DenseSet, Handle, IndexPool, LinkedLists, NONE, ShapeId};
use carom_filter::FilterPair;
use carom_tasks::{Collector, reserve_total};

pub(crate) use self::cache::{BLOCK, PairCache, Prospects, needs_update};
pub(crate) use self::contact_store::{ContactStore, prefetch_geometry};
pub use self::journal::SweptImpact;
pub(crate) use self::journal::{LossCause, LostTouch, ReportRequest, SweptEvent, TouchJournal, TriggerChange};
pub use self::manifold_geometry::ManifoldPoints;
pub(crate) use self::manifold_geometry::{ManifoldGeometry, continued_manifold};
pub(crate) use self::new_pair::NewPair;
pub use self::pair::PairStatus;
pub(crate) use self::pair::{Pair, SweptState, TouchState};
use crate::colliders::{ColliderSet, Scene};

/// The pairs of colliders whose fat boxes overlap, with their manifolds.
#[derive(Debug, Default)]
pub struct PairTable {
    pub(crate) records: TrackedVec<Pair>,
    /// By pair, its two colliders with the lower first, packed for a fast scan. Both are `NONE` in a vacant record.
    pub(crate) collider_indices: TrackedVec<[u32; 2]>,
    pub(crate) pool: IndexPool,
    /// For each collider, its pairs. A member is twice the pair's index, plus one if the collider has the higher index.
    pub(crate) by_collider: LinkedLists,
    /// The caches of the active pairs that have no manifold, or that can have several.
    pub(crate) detached_caches: Vec<PairCache>,
    pub(crate) contacts: ContactStore,
    pub(crate) journal: TouchJournal,
    /// Pairs that the next detection must look at even if their bodies sleep.
    pub(crate) dirty: DenseSet,
    /// Pairs with a manifold and an awake body that ask for the contact modifier.
    pub(crate) modifiable: DenseSet,
    /// Pairs with a manifold and an awake body that are [watched](watch).
    watched: DenseSet,
    watch_scratch: (Collector<u32>, Vec<u32>),
    /// The pairs that this step must sweep, in no order.
    pub(crate) to_sweep: Vec<u32>,
    /// By pair, what the filter callback was shown, if it asked to hear when the pair is lost. It grows only as needed.
    pub(crate) tracked: Vec<Option<FilterPair>>,
    /// Tracked pairs that have been lost, and that the filter callback has yet to hear of.
    pub(crate) lost_tracked: Vec<FilterPair>,
    /// Sleeping dynamic bodies that must wake.
    pub(crate) wake_requests: DenseSet,
    /// The ids of the manifolds that the contact manager has yet to give a response.
    pub(crate) needs_response: DenseSet,
    /// The ids of the new manifolds that the solver has yet to be given, in order.
    added_edges: Vec<u32>,
    /// The edges of removed manifolds that the solver still has.
    removed_edges: Vec<ConstraintEdge>,
}

carom_core::clone_reusing_memory!(PairTable {
    records,
    collider_indices,
    pool,
    by_collider,
    detached_caches,
    contacts,
    journal,
    dirty,
    modifiable,
    watched,
    tracked,
    lost_tracked,
    wake_requests,
    needs_response,
    added_edges,
    removed_edges
} scratch { watch_scratch, to_sweep });

impl PairTable {
    /// Whether two shapes still exist, and touch or are about to.
    pub fn are_near(&self, shapes: [ShapeId; 2], colliders: &ColliderSet) -> bool {
        let pair = || self.find(shapes.map(Handle::index)).map(|index| &self.records[index as usize]);
        !shapes.iter().any(|&shape| colliders.is_removed(shape)) && pair().is_some_and(Pair::is_near)
    }

    /// Has this step sweep a pair.
    #[inline]
    pub(crate) fn list_for_sweep(&mut self, index: u32, is_bouncing: bool) {
        let pair = &mut self.records[index as usize];
        (pair.listed_step, pair.is_bouncing) = (self.journal.step, is_bouncing);
        self.to_sweep.push(index);
    }

    /// The pairs of one collider.
    #[inline]
    pub(crate) fn of(&self, collider: u32) -> impl Iterator<Item = u32> + Clone {
        self.by_collider.members(collider).map(|member| member / 2)
    }

    /// How many those are.
    #[inline]
    pub(crate) fn count_of(&self, collider: u32) -> usize {
        self.by_collider.count(collider)
    }

    /// The pairs of all of a body's colliders.
    #[inline]
    pub(crate) fn of_body(&self, body: u32, colliders: &ColliderSet) -> impl Iterator<Item = u32> + Clone {
        colliders.of_body(body).flat_map(|collider| self.of(collider))
    }

    /// Calls `visit` with each pair of a collider. It may remove that pair.
    #[inline]
    pub(crate) fn for_each_of(&mut self, collider: u32, mut visit: impl FnMut(&mut Self, u32)) {
        let mut cursor = self.by_collider.cursor(collider);
        while let Some(member) = cursor.next(&self.by_collider) {
            visit(self, member / 2);
        }
    }

    /// The pairs between two bodies. It searches those of the body that seems to have fewer.
    pub(crate) fn between(&self, mut bodies: [u32; 2], colliders: &ColliderSet) -> impl Iterator<Item = u32> {
        let estimate = |body: u32| {
            let first = colliders.of_body(body).next();
            first.map_or(0, |first| colliders.by_body.count(body) * (1 + self.by_collider.count(first)))
        };
        bodies.sort_unstable_by_key(|&body| estimate(body));
        self.of_body(bodies[0], colliders).filter(move |&index| {
            self.records[index as usize].colliders.iter().any(|&collider| colliders.body_of(collider) == bodies[1])
        })
    }

    /// The pair of two colliders, if their boxes overlap.
    pub(crate) fn find(&self, [a, b]: [u32; 2]) -> Option<u32> {
        let fewer = if self.by_collider.count(a) < self.by_collider.count(b) { a } else { b };
        self.of(fewer).find(|&pair| Pair::key(self.records[pair as usize].colliders) == Pair::key([a, b]))
    }

    /// Makes room for this many pairs in all, of which at most `solid` can have contacts. Memory that is never written does not become resident.
    pub(crate) fn reserve(&mut self, pairs: usize, solid: usize) {
        self.records.reserve_total(pairs);
        self.collider_indices.reserve_total(pairs);
        reserve_total(&mut self.detached_caches, pairs.min(solid));
        self.by_collider.reserve_members(2 * self.records.capacity());
        self.contacts.reserve(pairs.min(solid));
    }

    /// Adds a pair that has no cache or manifold, and returns its index.
    #[inline(always)]
    pub(crate) fn insert(&mut self, pair @ Pair { colliders: [a, b], .. }: Pair) -> u32 {
        let (index, sorted) = (self.pool.take(), [a.min(b), a.max(b)]);
        self.records.put(index, pair);
        self.dirty.grow_for(index);
        self.watched.grow_for(index);
        self.collider_indices.put(index, sorted);
        self.by_collider.push(sorted[0], 2 * index);
        self.by_collider.push(sorted[1], 2 * index + 1);
        index
    }

    /// Removes a pair, and ends its touch.
    #[inline]
    pub(crate) fn remove(&mut self, index: u32, cause: LossCause, scene: Scene<'_>) {
        self.end_touch(index, cause, scene);
        self.untrack(index);
        self.drop_manifolds(index);
        self.drop_detached_cache(index);
        self.dirty.remove(index);
        let [a, b] = std::mem::replace(&mut self.collider_indices[index as usize], [NONE; 2]);
        self.by_collider.remove(a, 2 * index);
        self.by_collider.remove(b, 2 * index + 1);
        self.pool.release(index);
    }

    /// Ends the filter callback's tracking of a pair, and queues the pair for its `pair_lost`.
    #[inline]
    pub(crate) fn untrack(&mut self, index: u32) {
        if let Some(pair) = self.tracked.get_mut(index as usize).and_then(Option::take) {
            self.lost_tracked.push(pair);
        }
    }
}

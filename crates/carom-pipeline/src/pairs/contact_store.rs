//! The store of manifolds.
//!
//! Manifolds lie in dense vectors with **the active ones first**, so a step walks a prefix and a sleeping manifold
//! costs it nothing. They are moved to keep that order, so a manifold has a lasting *id* as well as its *position*. A
//! pair's manifolds form a linked *chain* of ids.

use std::mem::offset_of;

use carom_core::TrackedVec;
use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_core::{IndexPool, NONE};
use carom_simd::{prefetch, prefetch_bytes};

use super::PairCache;

/// What is kept of a manifold by its id.
#[derive(Clone, Copy, Debug)]
struct Slot {
    position: u32,
    /// The id of the pair's next manifold.
    next: u32,
    /// While the pair's cached report is valid, the stamp of its report request. Otherwise 0.
    report_stamp: u32,
}

/// Every manifold, with the solver's edge and the pair's cache at the same position.
#[derive(Debug, Default)]
pub(crate) struct ContactStore {
    pub(crate) manifolds: TrackedVec<Manifold>,
    pub(crate) edges: TrackedVec<ConstraintEdge>,
    /// The cache of a pair that can have only one manifold. For any other pair this is an [inert](PairCache::inert)
    /// copy.
    pub(crate) caches: TrackedVec<PairCache>,
    ids: TrackedVec<u32>,
    slots: TrackedVec<Slot>,
    pool: IndexPool,
    /// How many of the manifolds are active.
    active: usize,
    /// The most manifolds that there have been at once since the narrow phase last began.
    pub(crate) peak_count: usize,
}

carom_core::clone_reusing_memory!(ContactStore { manifolds, edges, caches, ids, slots, pool, active, peak_count });

impl ContactStore {
    #[inline(always)]
    pub(crate) fn active(&self) -> usize {
        self.active
    }

    #[inline(always)]
    pub(crate) fn position(&self, id: u32) -> usize {
        self.slots[id as usize].position as usize
    }

    /// Prefetches a manifold's position and report stamp. The id may be stale, or [`NONE`].
    #[inline(always)]
    pub(crate) fn prefetch_slot(&self, id: u32) {
        self.slots.get(id as usize).into_iter().for_each(prefetch);
    }

    /// Prefetches all that lies at a manifold's position. The id may be [`NONE`].
    #[inline(always)]
    pub(crate) fn prefetch(&self, id: u32) {
        self.slots.get(id as usize).into_iter().for_each(|slot| self.prefetch_at(slot.position as usize));
    }

    #[inline(always)]
    fn prefetch_at(&self, position: usize) {
        if let Some(manifold) = self.manifolds.get(position) {
            prefetch_bytes(bytemuck::bytes_of(manifold));
            self.caches[position].prefetch();
            prefetch(&self.edges[position]);
            prefetch(&self.ids[position]);
        }
    }

    #[inline(always)]
    pub(crate) fn next(&self, id: u32) -> u32 {
        self.slots[id as usize].next
    }

    /// Links a manifold to the next of its pair, which invalidates the pair's cached report.
    #[inline(always)]
    pub(crate) fn set_next(&mut self, id: u32, next: u32) {
        self.slots[id as usize].next = next;
        self.set_report_stamp(id, 0);
        self.set_report_stamp(next, 0);
    }

    /// Marks a manifold with the stamp of a report request, or with 0 to clear the mark. The id may be [`NONE`].
    #[inline(always)]
    pub(crate) fn set_report_stamp(&mut self, id: u32, stamp: u32) {
        if let Some(slot) = self.slots.get_mut(id as usize) {
            slot.report_stamp = stamp;
        }
    }

    /// Whether a manifold still has this stamp. The id may be stale, or [`NONE`].
    #[inline(always)]
    pub(crate) fn has_report_stamp(&self, id: u32, stamp: u32) -> bool {
        self.slots.get(id as usize).is_some_and(|slot| slot.report_stamp == stamp)
    }

    /// The ids of a pair's manifolds, from its first.
    #[inline]
    pub(crate) fn chain(&self, first: u32) -> impl Iterator<Item = u32> + Clone {
        let present = |id: u32| (id != NONE).then_some(id);
        std::iter::successors(present(first), move |&id| present(self.next(id)))
    }

    /// Whether a chain is not empty, and has exactly these ids in this order.
    #[inline]
    pub(crate) fn is_chain(&self, first: u32, ids: &[u32]) -> bool {
        first != NONE && self.chain(first).eq(ids.iter().copied())
    }

    /// The manifolds of a chain.
    #[inline(always)]
    pub(crate) fn manifolds_from(&self, first: u32) -> impl Iterator<Item = &Manifold> + Clone {
        self.chain(first).map(|id| &self.manifolds[self.position(id)])
    }

    /// Makes room for one manifold for each pair. Pairs appear before they touch, so few manifolds are copied when the
    /// vectors grow.
    pub(crate) fn reserve(&mut self, pairs: usize) {
        self.manifolds.reserve_total(pairs);
        self.caches.reserve_total(pairs);
        self.edges.reserve_total(pairs);
        self.slots.reserve_total(pairs);
    }

    /// Adds an active manifold, and returns its id.
    #[inline]
    pub(crate) fn insert(&mut self, manifold: &Manifold, edge: ConstraintEdge, cache: &PairCache) -> u32 {
        let id = self.pool.take();
        self.slots.put(id, Slot { position: self.ids.len() as u32, next: NONE, report_stamp: 0 });
        self.manifolds.push(*manifold);
        self.edges.push(edge);
        self.caches.push(*cache);
        self.ids.push(id);
        self.peak_count = self.peak_count.max(self.ids.len());
        self.set_active(id, true);
        id
    }

    /// Replaces a manifold in place.
    #[inline]
    pub(crate) fn rewrite(&mut self, id: u32, manifold: &Manifold) {
        let position = self.position(id);
        self.manifolds[position] = *manifold;
        self.edges[position].describe(manifold);
    }

    /// Removes a manifold, and returns its edge.
    #[inline]
    pub(crate) fn remove(&mut self, id: u32) -> ConstraintEdge {
        let mut hole = self.position(id);
        let edge = self.edges[hole];
        if hole < self.active {
            self.active -= 1;
            self.move_into(hole, self.active);
            // The next removal will move this manifold.
            self.prefetch_at(self.active.wrapping_sub(2));
            hole = self.active;
        }
        let last = self.ids.len() - 1;
        self.move_into(hole, last);
        self.manifolds.truncate(last);
        self.edges.truncate(last);
        self.caches.truncate(last);
        self.ids.truncate(last);
        self.set_report_stamp(id, 0);
        self.pool.release(id);
        edge
    }

    #[inline]
    pub(crate) fn set_active(&mut self, id: u32, active: bool) {
        let position = self.position(id);
        if active && position >= self.active {
            self.swap(position, self.active);
            self.active += 1;
        } else if !active && position < self.active {
            self.active -= 1;
            self.swap(position, self.active);
        }
    }

    #[inline]
    fn move_into(&mut self, hole: usize, from: usize) {
        if hole != from {
            self.manifolds.slice_to_write(&[hole as u32]).copy_within(from..=from, hole);
            (self.edges[hole], self.caches[hole], self.ids[hole]) =
                (self.edges[from], self.caches[from], self.ids[from]);
            self.slots[self.ids[hole] as usize].position = hole as u32;
        }
    }

    #[inline]
    fn swap(&mut self, a: usize, b: usize) {
        if a != b {
            self.manifolds.swap(a, b);
            self.edges.swap(a, b);
            self.caches.swap(a, b);
            self.ids.swap(a, b);
            self.slots[self.ids[a] as usize].position = a as u32;
            self.slots[self.ids[b] as usize].position = b as u32;
        }
    }
}

/// Prefetches the part of a manifold that the narrow phase writes.
#[inline(always)]
pub(crate) fn prefetch_geometry(manifold: &Manifold) {
    prefetch_bytes(&bytemuck::bytes_of(manifold)[..offset_of!(Manifold, anchored_normal)]);
}

//! Prefetches for changes to the pair table. Those are serial and scattered, so they would mostly wait for memory.

use carom_simd::{LOOK_AHEAD, prefetch};

use super::PairTable;

impl PairTable {
    #[inline(always)]
    pub(crate) fn prefetch_record(&self, index: u32) {
        if let Some(pair) = self.records.get(index as usize) {
            prefetch(pair);
            prefetch(&pair.solved);
        }
    }

    /// Prefetches a pair's cache and first manifold. Its record should have been prefetched earlier.
    #[inline(always)]
    pub(crate) fn prefetch_contact(&self, index: u32) {
        let pair = &self.records[index as usize];
        self.detached_caches.get(pair.detached_cache as usize).into_iter().for_each(|cache| cache.prefetch());
        self.contacts.prefetch(pair.manifold);
    }

    /// Prefetches a pair's record, and its links in its colliders' lists.
    #[inline(always)]
    pub(crate) fn prefetch_with_links(&self, index: u32) {
        self.prefetch_record(index);
        self.collider_indices.get(index as usize).into_iter().for_each(prefetch);
        self.by_collider.links(index.wrapping_mul(2)).into_iter().for_each(prefetch);
    }

    /// Prefetches all else that removing a pair will write. Its links should have been prefetched earlier.
    #[inline(always)]
    pub(crate) fn prefetch_for_removal(&self, index: u32) {
        self.prefetch_contact(index);
        let neighbours = [2 * index, 2 * index + 1].into_iter().filter_map(|member| self.by_collider.links(member));
        neighbours.flatten().filter_map(|&other| self.by_collider.links(other)).for_each(prefetch);
    }

    /// Prefetches what adding a pair of these colliders will write, a few pairs from now.
    #[inline(always)]
    pub(crate) fn prefetch_for_insertion(&self, colliders: [u32; 2]) {
        self.prefetch_with_links(self.pool.upcoming(LOOK_AHEAD));
        colliders.into_iter().filter_map(|collider| self.by_collider.last_links(collider)).for_each(prefetch);
    }

    /// Prefetches the detached caches that the next removals will move, and their pairs' records.
    #[inline(always)]
    pub(super) fn prefetch_last_caches(&self) {
        let from_the_end = |count| self.detached_caches.iter().rev().nth(count);
        from_the_end(2 * LOOK_AHEAD).into_iter().for_each(|cache| cache.prefetch());
        from_the_end(LOOK_AHEAD)
            .into_iter()
            .for_each(|cache| prefetch(&self.records[cache.bound.pair as usize].detached_cache));
    }
}

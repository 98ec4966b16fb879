//! Asks the cache for what an edit of the table will touch. Edits are serial and scattered, so they mostly wait for memory.

use carom_simd::{LOOK_AHEAD, prefetch};

use super::Pairs;

impl Pairs {
    #[inline(always)]
    pub(crate) fn prefetch_record(&self, index: u32) {
        if let Some(pair) = self.records.get(index as usize) {
            prefetch(pair);
            prefetch(&pair.solved);
        }
    }

    /// Once the record has come, its watch and its first manifold.
    #[inline(always)]
    pub(crate) fn prefetch_contact(&self, index: u32) {
        let pair = &self.records[index as usize];
        self.scouts.get(pair.scout as usize).into_iter().for_each(|scout| scout.prefetch());
        self.contacts.prefetch(pair.manifold);
    }

    /// Its record, and its places in its colliders' lists.
    #[inline(always)]
    pub(crate) fn prefetch_listed(&self, index: u32) {
        self.prefetch_record(index);
        self.ends.get(index as usize).into_iter().for_each(prefetch);
        self.of_collider.links(index.wrapping_mul(2)).into_iter().for_each(prefetch);
    }

    /// Once those have come, all else that removing it will write.
    #[inline(always)]
    pub(crate) fn prefetch_for_removal(&self, index: u32) {
        self.prefetch_contact(index);
        let neighbours = [2 * index, 2 * index + 1].into_iter().filter_map(|member| self.of_collider.links(member));
        neighbours.flatten().filter_map(|&other| self.of_collider.links(other)).for_each(prefetch);
    }

    /// What adding a pair of these colliders will write, a few pairs from now.
    #[inline(always)]
    pub(crate) fn prefetch_for_insertion(&self, ends: [u32; 2]) {
        self.prefetch_listed(self.pool.upcoming(LOOK_AHEAD));
        ends.into_iter().filter_map(|end| self.of_collider.last_links(end)).for_each(prefetch);
    }

    /// The scouts that will fill the next holes, and their records.
    #[inline(always)]
    pub(super) fn prefetch_last_scouts(&self) {
        let from_the_end = |count| self.scouts.iter().rev().nth(count);
        from_the_end(2 * LOOK_AHEAD).into_iter().for_each(|scout| scout.prefetch());
        from_the_end(LOOK_AHEAD).into_iter().for_each(|scout| prefetch(&self.records[scout.gauge.pair as usize].scout));
    }
}

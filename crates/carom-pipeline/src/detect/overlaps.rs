//! Keeps the pair table equal to the set of overlapping boxes. Its work follows the boxes that were replaced.

use carom_broadphase::PairFinder;
use carom_core::DenseSet;
use carom_simd::for_each_fetched;
use carom_tasks::{Executor, PerWorker, for_each, reserve_total};

use crate::colliders::Colliders;
use crate::filtering::{Filtering, Screening};
use crate::pairs::{Newcomer, Pair, Pairs, Phase};

/// Moved colliders in a block of the search for parted pairs.
const GRAIN: usize = 32;
/// New pairs in a block, when they are filtered.
const FILTER_GRAIN: usize = 32;
/// Pairs in a block, when all are scanned.
const SCAN_GRAIN: usize = 1024;
/// Reaching a pair through its collider's list costs as much as scanning this many.
const LIST_COST: usize = 8;
/// With this many awake colliders, room is made at once for the pairs of a pile of them: a table that grows step by
/// step pauses to copy itself, and leaves the allocator holes that stay resident.
const CROWD: usize = 256;
const PAIRS_IN_A_PILE: usize = 16;
const MAX_EXPECTED: usize = 1 << 16;

/// What is to be done with two boxes that have met.
#[derive(Clone, Copy, Debug)]
enum Arrival {
    /// They are of one body, or have their pair already.
    Needless,
    Ready(Newcomer),
    Unfinished(Screening),
}

#[derive(Debug, Default)]
pub(crate) struct Overlaps {
    /// Colliders for which the finder will report pairs that may be in the table already.
    pub(crate) renewed: DenseSet,
    found: PerWorker<Vec<(u64, u32)>>,
    parted: Vec<(u64, u32)>,
    met: Vec<[u32; 2]>,
    arrivals: Vec<Arrival>,
}

carom_core::clone_reusing_memory!(Overlaps { renewed } scratch { found, parted, met, arrivals });

impl Overlaps {
    /// Removes the pairs whose boxes have parted, and returns how many.
    pub(crate) fn remove_parted(
        &mut self,
        executor: &dyn Executor,
        finder: &PairFinder,
        pairs: &mut Pairs,
        colliders: &Colliders,
    ) -> usize {
        self.found.grow_for(executor);
        let (table, moved) = (&*pairs, finder.moved());
        let listed: usize = moved.iter().map(|&collider| table.of_collider.count(collider)).sum();
        if listed * LIST_COST > table.records.len() {
            for_each(executor, (0..table.ends.len(), &table.ends[..]), SCAN_GRAIN, |worker, (indices, ends)| {
                find_parted(finder, indices.start as u32, ends, &mut self.found.get(worker));
            });
        } else {
            for_each(executor, moved, GRAIN, |worker, block| {
                let mut parted = self.found.get(worker);
                for &collider in block {
                    for index in table.of(collider) {
                        let ends @ [a, b] = table.ends[index as usize];
                        if !finder.overlap(a, b) && (collider == a || !finder.has_moved(a)) {
                            parted.push((Pair::key(ends), index));
                        }
                    }
                }
            });
        }
        self.parted.clear();
        self.found.gather(|list| list, &mut self.parted);
        self.parted.sort_unstable_by_key(|&(key, _)| key);
        for_each_fetched(
            pairs,
            &self.parted,
            |pairs, &(_, index)| pairs.prefetch_listed(index),
            |pairs, &(_, index)| pairs.prefetch_for_removal(index),
            |pairs, &(_, index)| pairs.remove(index, Phase::Discrete, colliders),
        );
        self.parted.len()
    }

    /// Adds and filters the pairs whose boxes have met, and returns how many the finder gave.
    pub(crate) fn add_met(
        &mut self,
        executor: &dyn Executor,
        finder: &mut PairFinder,
        pairs: &mut Pairs,
        colliders: &Colliders,
        filtering: &mut Filtering,
    ) -> usize {
        finder.find_new_pairs(executor, &mut self.met);
        let awake = colliders.awake.members().len();
        let in_a_pile = if awake < CROWD { 0 } else { MAX_EXPECTED.min(PAIRS_IN_A_PILE * awake) };
        pairs.expect(in_a_pile.max(pairs.pool.in_use() + self.met.len()));
        reserve_total(&mut self.arrivals, self.met.len());
        self.arrivals.resize(self.met.len(), Arrival::Needless);
        for_each(executor, (&self.met[..], &mut self.arrivals[..]), FILTER_GRAIN, |_, (met, arrivals)| {
            for (&ends @ [a, b], arrival) in met.iter().zip(arrivals) {
                let known = (self.renewed.contains(a) || self.renewed.contains(b)) && pairs.find(ends).is_some();
                *arrival = if known || colliders.body_of(a) == colliders.body_of(b) {
                    Arrival::Needless
                } else {
                    let screening = filtering.screen(ends, colliders);
                    filtering
                        .newcomer(ends, screening, colliders)
                        .map_or(Arrival::Unfinished(screening), Arrival::Ready)
                };
            }
        });
        let mut arrivals = self.arrivals.iter();
        let add = |pairs: &mut Pairs, &ends: &[u32; 2]| match arrivals.next() {
            Some(Arrival::Ready(newcomer)) => pairs.admit(newcomer),
            Some(&Arrival::Unfinished(screening)) => filtering.add(pairs, ends, screening, colliders),
            Some(Arrival::Needless) | None => {}
        };
        for_each_fetched(pairs, &self.met, |_, _| {}, |pairs, &ends| pairs.prefetch_for_insertion(ends), add);
        self.renewed.clear();
        self.met.len()
    }
}

/// Which pairs have a moved box is anyone's guess, so those are first picked out without a branch.
fn find_parted(finder: &PairFinder, first: u32, pairs: &[[u32; 2]], parted: &mut Vec<(u64, u32)>) {
    for (first, block) in (first..).step_by(32).zip(pairs.chunks(32)) {
        let is_stirred = |&[a, b]: &[u32; 2]| finder.has_moved(a) | finder.has_moved(b);
        let mut stirred = block.iter().rev().fold(0, |bits, pair| bits << 1 | u32::from(is_stirred(pair)));
        while stirred != 0 {
            let place = stirred.trailing_zeros();
            stirred &= stirred - 1;
            let ends @ [a, b] = block[place as usize];
            if !finder.overlap(a, b) {
                parted.push((Pair::key(ends), first + place));
            }
        }
    }
}

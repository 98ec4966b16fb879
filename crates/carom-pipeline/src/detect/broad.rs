//! Keeps the pair table equal to the set of overlapping fat boxes. The work is in proportion to the boxes that moved.
//!
//! Two boxes have *met* when they begin to overlap, and have *parted* when they cease to.

use carom_broadphase::PairFinder;
use carom_core::{DenseSet, check};
use carom_simd::{SimdLevel, for_each_fetched};
use carom_tasks::{Executor, PerWorker, alongside, for_each, reserve_total};

use crate::colliders::{ColliderBounds, Scene};
use crate::error::ModelError;
use crate::filter::{FilterPass, ShaderResult};
use crate::pairs::{LossCause, NewPair, Pair, PairTable};

/// Moved colliders in one task of the search for parted pairs.
const GRAIN: usize = 32;
/// New pairs in one task of filtering.
const FILTER_GRAIN: usize = 32;
/// Pairs in one task of a scan of the whole table.
const SCAN_GRAIN: usize = 1024;
/// Reaching a pair through its collider's list costs as much as reading this many in a scan of the whole table.
const LIST_COST: usize = 8;
/// From this many awake colliders on, room is reserved at once for the pairs that a pile of them would have. A table
/// that grows step by step pauses to copy itself, and leaves the allocator holes that stay resident.
const MIN_PILE_COLLIDERS: usize = 256;
/// The pairs that are reserved for each collider of such a pile.
const PILE_PAIRS_PER_COLLIDER: usize = 16;
/// The limit on that guess.
const MAX_PILE_PAIRS: usize = 1 << 16;

/// The most pairs that can collide: so many, and so many more for each shape. Shapes in one place make a pair for every two of them.
const MAX_SOLID_PAIRS: [usize; 2] = [1 << 20, 32];
/// What such a pair takes once it touches, in the pipeline and the solver.
const BYTES_PER_SOLID_PAIR: usize = 1500;
/// The system is not asked beforehand for the memory of this many.
const FEW_NEW_PAIRS: usize = 1 << 18;
/// The most for all boxes that overlap. A pair that is filtered out takes a tenth of that memory.
const MAX_OVERLAPS: [usize; 2] = [1 << 23, 256];

/// What is to be done with two boxes that have met.
#[derive(Clone, Copy, Debug)]
enum Candidate {
    /// They are on one body or on links that never meet, or they have their pair already.
    Skip,
    /// Their pair has been filtered, and only has to be inserted.
    Filtered(NewPair),
    /// Their filtering must be finished on the calling thread.
    Deferred(ShaderResult),
}

/// Scratch memory for adding and removing pairs.
#[derive(Debug, Default)]
pub(super) struct PairUpdater {
    /// The keys and indices of the pairs that have parted, as each worker found them and then all together.
    parted_by_worker: PerWorker<Vec<(u64, u32)>>,
    parted: Vec<(u64, u32)>,
    /// The colliders whose boxes have met, and what is to be done with each such pair.
    overlaps: Vec<[u32; 2]>,
    candidates: Vec<Candidate>,
}

impl PairUpdater {
    /// Removes the pairs whose boxes have parted, and returns how many. Meanwhile other threads [search](Self::search).
    pub(super) fn remove_parted_and_search(
        &mut self,
        (executor, simd): (&dyn Executor, SimdLevel),
        finder: &mut PairFinder,
        pairs: &mut PairTable,
        scene: Scene<'_>,
    ) -> (usize, Result<(), ModelError>) {
        self.find_parted(executor, finder, pairs);
        let Self { parted, overlaps, .. } = self;
        let (count, left) = (parted.len(), pairs.pool.in_use() - parted.len());
        let remove = || {
            parted.sort_unstable_by_key(|&(key, _)| key);
            for_each_fetched(
                pairs,
                parted,
                |pairs, &(_, index)| pairs.prefetch_with_links(index),
                |pairs, &(_, index)| pairs.prefetch_for_removal(index),
                |pairs, &(_, index)| pairs.remove(index, LossCause::Separation, scene),
            );
        };
        (count, alongside(executor, remove, |executor| search((executor, simd), finder, (left, scene), overlaps)))
    }

    fn find_parted(&mut self, executor: &dyn Executor, finder: &PairFinder, table: &PairTable) {
        self.parted_by_worker.grow_for(executor);
        let moved = finder.moved();
        let listed: usize = moved.iter().map(|&collider| table.by_collider.count(collider)).sum();
        if listed * LIST_COST > table.records.len() {
            let all = &table.collider_indices[..];
            for_each(executor, (0..all.len(), all), SCAN_GRAIN, |worker, (indices, block)| {
                scan_for_parted(finder, indices.start as u32, block, &mut self.parted_by_worker.get(worker));
            });
        } else {
            for_each(executor, moved, GRAIN, |worker, block| {
                let mut parted = self.parted_by_worker.get(worker);
                for &collider in block {
                    for index in table.of(collider) {
                        let [a, b] = table.collider_indices[index as usize];
                        // If both boxes moved, only the lower collider lists the pair.
                        if !finder.overlap(a, b) && (collider == a || !finder.has_moved(a)) {
                            parted.push((Pair::key([a, b]), index));
                        }
                    }
                }
            });
        }
        self.parted.clear();
        self.parted_by_worker.gather(|list| list, &mut self.parted);
    }

    /// Finds the boxes that have met. If there are too many, the next call finds them again.
    pub(super) fn search(
        &mut self,
        threads: (&dyn Executor, SimdLevel),
        finder: &mut PairFinder,
        pass: &FilterPass<'_>,
    ) -> Result<(), ModelError> {
        search(threads, finder, (pass.pairs.pool.in_use(), pass.scene), &mut self.overlaps)
    }

    /// Adds and filters the pairs that the search has found, and returns how many that found. If there are too many, it adds
    /// none, and the next search finds them again.
    pub(super) fn add_found(
        &mut self,
        executor: &dyn Executor,
        bounds: &mut ColliderBounds,
        pass: &mut FilterPass<'_>,
    ) -> Result<usize, ModelError> {
        let (Self { overlaps, candidates, .. }, max_solid) = (self, limit_for(MAX_SOLID_PAIRS, pass.scene));
        check_solid_pairs(overlaps, max_solid, &bounds.requeried, pass)?;
        bounds.finder.accept_search();
        let awake = pass.scene.colliders.awake.members().len();
        let pile_estimate =
            if awake < MIN_PILE_COLLIDERS { 0 } else { MAX_PILE_PAIRS.min(PILE_PAIRS_PER_COLLIDER * awake) };
        pass.pairs.reserve(pile_estimate.max(pass.pairs.pool.in_use() + overlaps.len()), max_solid);
        reserve_total(candidates, overlaps.len());
        candidates.resize(overlaps.len(), Candidate::Skip);

        let (filter, pairs, scene, requeried) = (&*pass.filter, &*pass.pairs, pass.scene, &bounds.requeried);
        for_each(executor, (&overlaps[..], &mut candidates[..]), FILTER_GRAIN, |_, (overlaps, candidates)| {
            for (&colliders, candidate) in overlaps.iter().zip(candidates) {
                *candidate = if is_skipped(colliders, requeried, pairs, scene) {
                    Candidate::Skip
                } else {
                    let result = filter.run_shader(colliders, scene);
                    filter.prepare(colliders, result, scene).map_or(Candidate::Deferred(result), Candidate::Filtered)
                };
            }
        });

        let mut candidates = candidates.iter();
        let add = |pass: &mut FilterPass<'_>, &colliders: &[u32; 2]| match candidates.next() {
            Some(Candidate::Filtered(pair)) => pass.pairs.insert_filtered(pair),
            Some(&Candidate::Deferred(result)) => pass.add_pair(colliders, result),
            Some(Candidate::Skip) | None => {}
        };
        for_each_fetched(
            pass,
            overlaps,
            |_, _| {},
            |pass, &colliders| pass.pairs.prefetch_for_insertion(colliders),
            add,
        );
        bounds.requeried.clear();
        Ok(overlaps.len())
    }
}

fn limit_for([base, each]: [usize; 2], scene: Scene<'_>) -> usize {
    base.saturating_add(scene.colliders.slots.count().saturating_mul(each))
}

/// `old` is how many pairs there are already.
fn search(
    (executor, simd): (&dyn Executor, SimdLevel),
    finder: &mut PairFinder,
    (old, scene): (usize, Scene<'_>),
    overlaps: &mut Vec<[u32; 2]>,
) -> Result<(), ModelError> {
    let limit = limit_for(MAX_OVERLAPS, scene);
    let is_within = finder.search(executor, simd, overlaps, limit.saturating_sub(old));
    is_within.then_some(()).ok_or(ModelError::TooManyPairs { limit })
}

#[inline(always)]
fn is_skipped(colliders @ [a, b]: [u32; 2], requeried: &DenseSet, pairs: &PairTable, scene: Scene<'_>) -> bool {
    let exists = (requeried.contains(a) || requeried.contains(b)) && pairs.find(colliders).is_some();
    exists || scene.body_of(a) == scene.body_of(b) || scene.never_meet(colliders)
}

/// Refuses new pairs that could get a manifold, if those and the manifolds that there are would be more than `limit`, or if the system
/// has no memory for them.
fn check_solid_pairs(
    overlaps: &[[u32; 2]],
    limit: usize,
    requeried: &DenseSet,
    pass: &FilterPass<'_>,
) -> Result<(), ModelError> {
    let room = limit.saturating_sub(pass.pairs.contacts.edges.len());
    if overlaps.len() <= room.min(FEW_NEW_PAIRS) {
        return Ok(());
    }
    let is_solid = |&&colliders: &&[u32; 2]| {
        !is_skipped(colliders, requeried, pass.pairs, pass.scene)
            && pass.filter.run_shader(colliders, pass.scene).is_solid()
    };
    let pairs = overlaps.iter().filter(is_solid).take(room + 1).count();
    if pairs > room {
        return Err(ModelError::TooManyPairs { limit });
    }
    check::has_memory_for(pairs.saturating_mul(BYTES_PER_SOLID_PAIR))
        .then_some(())
        .ok_or(ModelError::NoMemory { pairs })
}

/// Appends the pairs whose boxes have parted, among some whose indices start at `first`.
///
/// Whether a pair has a moved box cannot be predicted, so those pairs are first picked out without a branch.
fn scan_for_parted(finder: &PairFinder, first: u32, pairs: &[[u32; 2]], parted: &mut Vec<(u64, u32)>) {
    for (first, block) in (first..).step_by(32).zip(pairs.chunks(32)) {
        let has_moved = |&[a, b]: &[u32; 2]| finder.has_moved(a) | finder.has_moved(b);
        let mut moved = block.iter().rev().fold(0, |bits, pair| bits << 1 | u32::from(has_moved(pair)));
        while moved != 0 {
            let offset = moved.trailing_zeros();
            moved &= moved - 1;
            let [a, b] = block[offset as usize];
            if !finder.overlap(a, b) {
                parted.push((Pair::key([a, b]), first + offset));
            }
        }
    }
}

//! Turns a broad phase's candidates into exactly the new pairs.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use carom_bvh::{BoxDistance, BoxLanes};
use carom_core::TrackedVec;
use carom_core::{BoxedStage, DenseSet};
use carom_math::{Aabb, Real};
use carom_simd::{LANES, SimdLevel};
use carom_tasks::{Executor, PerWorker, Serial, for_each, reserve_total};

use crate::candidates::{Candidates, ProxyState, VACANT};
use crate::stage::{BroadPhase, Proxy};
use crate::two_trees::TreeBroadPhase;

/// Moved proxies in a block of the search: some microseconds of work.
const GRAIN: usize = 16;

/// Keeps boxes by id, and finds the pairs that have begun to overlap. Its cost follows the boxes that were placed.
pub struct PairFinder {
    stage: BoxedStage<dyn BroadPhase>,
    records: TrackedVec<ProxyState>,
    moved: DenseSet,
    searched: Vec<Proxy>,
    found: PerWorker<Vec<[u32; 2]>>,
}

carom_core::clone_reusing_memory!(PairFinder { stage, records, moved } scratch { searched, found });

impl Default for PairFinder {
    fn default() -> Self {
        Self::new(Box::new(TreeBroadPhase::default()))
    }
}

impl PairFinder {
    /// A finder with no boxes, on a broad phase that has none.
    pub fn new(stage: Box<dyn BroadPhase>) -> Self {
        Self {
            stage: BoxedStage(stage),
            records: TrackedVec::default(),
            moved: DenseSet::default(),
            searched: Vec::new(),
            found: PerWorker::default(),
        }
    }

    /// Adds these proxies, or replaces those with the same ids. One with an empty box meets nothing.
    /// [Renew](Self::renew) one that ceases to be static, to learn of the static boxes that it already overlaps.
    pub fn place(&mut self, proxies: &[Proxy]) {
        self.place_many(&Serial, proxies);
    }

    /// Adds or replaces proxies as [`place`](Self::place) does, and shares the work among the executor's threads.
    pub fn place_many(&mut self, executor: &dyn Executor, proxies: &[Proxy]) {
        for run in proxies.chunk_by(|a, b| a.bounds.is_empty() == b.bounds.is_empty()) {
            for &Proxy { id, bounds, is_static } in run {
                self.records.grow_for(id, VACANT);
                let record = &mut self.records[id as usize];
                if bounds.is_empty() && !record.bounds.is_empty() {
                    self.stage.remove(id);
                }
                (record.bounds, record.is_static) = (bounds, is_static);
                self.moved.insert(id);
            }
            if !run[0].bounds.is_empty() {
                self.stage.place_many(executor, run);
            }
        }
    }

    /// Makes the next search report all of a proxy's overlaps, as if it were new.
    pub fn renew(&mut self, id: u32) {
        if let Some(record) = self.records.get_mut(id as usize).filter(|record| !record.bounds.is_empty()) {
            record.previous = Aabb::EMPTY;
            self.moved.insert(id);
        }
    }

    /// Forgets a proxy, if it is there.
    pub fn remove(&mut self, id: u32) {
        self.moved.remove(id);
        if self.records.get_mut(id as usize).is_some_and(|record| !std::mem::replace(record, VACANT).bounds.is_empty())
        {
            self.stage.remove(id);
        }
    }

    /// The box of a proxy, or an empty one.
    #[inline]
    pub fn bounds(&self, id: u32) -> &Aabb {
        self.records.get(id as usize).map_or(&Aabb::EMPTY, |record| &record.bounds)
    }

    /// Whether two proxies overlap now.
    #[inline]
    pub fn overlap(&self, a: u32, b: u32) -> bool {
        self.bounds(a).overlaps(self.bounds(b))
    }

    /// Visits the proxies that are within a finite `limit` by `metric`. `visit` returns the limit from then on, and a
    /// negative one ends the walk. Under any broad phase but the [tree](TreeBroadPhase), it tests every box.
    #[inline]
    #[doc(hidden)]
    pub fn visit_nearest_first(&self, metric: &impl BoxDistance, mut limit: Real, mut visit: impl FnMut(u32) -> Real) {
        if let Some(stage) = self.stage.downcast::<TreeBroadPhase>() {
            for tree in stage.trees() {
                limit = tree.visit_nearest_first(metric, limit, &mut visit);
            }
            return;
        }
        for (first, records) in (0..).step_by(LANES).zip(self.records.chunks(LANES)) {
            let mut boxes = BoxLanes::EMPTY;
            records.iter().enumerate().for_each(|(lane, record)| boxes.set(lane, &record.bounds));
            for (id, distance) in (first..).zip(metric.distances(&boxes).store().0) {
                if distance <= limit {
                    limit = visit(id);
                }
            }
        }
    }

    /// The proxies that were placed since the last search.
    #[inline]
    pub fn moved(&self) -> &[u32] {
        self.moved.members()
    }

    /// Whether a proxy was placed since the last search.
    #[inline(always)]
    pub fn has_moved(&self, id: u32) -> bool {
        self.moved.contains(id)
    }

    /// Replaces `pairs` with those that overlap now and did not at the last search, sorted, the lower id first.
    pub fn find_new_pairs(&mut self, executor: &dyn Executor, pairs: &mut Vec<[u32; 2]>) {
        self.search(executor, SimdLevel::best(), pairs, usize::MAX);
        self.accept_search();
    }

    /// Finds those pairs, and returns whether there are at most `limit`. If not, it gives up early and the list is useless. The next
    /// search finds them again, unless this one is [accepted](Self::accept_search).
    #[doc(hidden)]
    pub fn search(
        &mut self,
        executor: &dyn Executor,
        simd: SimdLevel,
        pairs: &mut Vec<[u32; 2]>,
        limit: usize,
    ) -> bool {
        let Self { stage, records, moved, searched, found } = self;
        pairs.clear();
        searched.clear();
        searched.extend(
            moved
                .members()
                .iter()
                .map(|&id| {
                    let ProxyState { bounds, is_static, .. } = records[id as usize];
                    Proxy { id, bounds, is_static }
                })
                .filter(|proxy| !proxy.bounds.is_empty()),
        );
        if !searched.is_empty() {
            stage.prepare();
        }
        found.grow_for(executor);
        // A pair is found from one side or from both.
        let (count, most_found) = (AtomicUsize::new(0), limit.saturating_mul(2));
        for_each(executor, &searched[..], GRAIN, |worker, block| {
            let list = &mut *found.get(worker);
            // With one thread, a block is all of the work.
            for part in block.chunks(4 * GRAIN).take_while(|_| count.load(Ordering::Relaxed) <= most_found) {
                let before = list.len();
                stage.find_candidates(part, &mut Candidates { simd, records, pairs: list });
                if list.len() > before {
                    count.fetch_add(list.len() - before, Ordering::Relaxed);
                }
            }
        });
        if count.into_inner() > most_found {
            *found = PerWorker::default();
            return false;
        }
        found.gather(|list| list, pairs);
        pairs.sort_unstable_by_key(|&[a, b]| (u64::from(a) << 32) | u64::from(b));
        pairs.dedup();
        // Room for both sides makes allocation follow the count of pairs alone.
        let (is_within, room) = (pairs.len() <= limit, 2 * pairs.len());
        found.iter_mut().chain([pairs]).filter(|_| is_within).for_each(|list| reserve_total(list, room));
        is_within
    }

    /// Makes the pairs of the last search old. No proxy may have been placed since.
    #[doc(hidden)]
    pub fn accept_search(&mut self) {
        while let Some(id) = self.moved.pop() {
            self.records[id as usize].previous = self.records[id as usize].bounds;
        }
    }
}

impl fmt::Debug for PairFinder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("PairFinder").field("moved", &self.moved.members().len()).finish_non_exhaustive()
    }
}

//! Runs the narrow phase over the active pairs, in parallel.
//!
//! A manifold gets its new points in one of two ways:
//!
//! - A touching pair that can have only one manifold has its cache beside that manifold, so the worker that tests it
//!   rewrites the manifold in place. Nearly every contact of a pile is such a pair, and it costs no copy, no lookup and
//!   no serial work.
//! - For any other pair the worker only records the new geometry, which is [committed](super::commit) afterwards.

use carom_core::BoxedStage;
use carom_geometry::Search;
use carom_simd::SimdLevel;
use carom_tasks::{Executor, PerWorker, for_each, reserve_total};

use super::commit;
use super::counts::Counts;
use super::foresight::{Foresight, Lookout};
use super::streams::StreamFinder;
use super::worker::{NarrowPhaseWorker, PairChange, TestContext};
use crate::colliders::Scene;
use crate::pairs::{BLOCK, PairTable};
use crate::stages::NarrowPhase;

/// Pairs in a task, in a loop over so many. Most are skipped, so a few stay on one thread. But a whole block against a mesh would
/// keep the other threads waiting for a tenth of a millisecond.
fn grain(pairs: usize) -> usize {
    if pairs < 2 * BLOCK { BLOCK } else { BLOCK / 8 }
}

/// The narrow-phase stage, and the workers that call it.
pub(crate) struct NarrowPhaseRunner {
    pub(crate) stage: BoxedStage<dyn NarrowPhase>,
    /// How many levels of a mesh's tree are used.
    pub(crate) tree_depth: u32,
    pub(crate) simd: SimdLevel,
    pub(super) workers: PerWorker<NarrowPhaseWorker>,
    pub(super) streams: Box<StreamFinder>,
    /// The changes of all the workers, sorted by their pairs' keys.
    changes: Vec<PairChange>,
}

carom_core::clone_reusing_memory!(NarrowPhaseRunner { stage, tree_depth, simd } scratch { workers, streams, changes });

impl NarrowPhaseRunner {
    pub(super) fn new(stage: Box<dyn NarrowPhase>, tree_depth: u32) -> Self {
        let (workers, streams, changes) = Default::default();
        Self { stage: BoxedStage(stage), tree_depth, simd: SimdLevel::best(), workers, streams, changes }
    }

    pub(super) fn run(
        &mut self,
        executor: &dyn Executor,
        pairs: &mut PairTable,
        (scene, foresight): (Scene<'_>, Foresight),
        counts: &mut Counts,
    ) {
        self.workers.grow_for(executor);
        for (number, worker) in (0..).zip(self.workers.iter_mut()) {
            worker.begin(number, Search::Tree(self.tree_depth));
            worker.tester.workspace.preallocate_for(scene.colliders.slots.count());
        }
        self.streams.find(executor, pairs, scene, if foresight.sweeps_all { foresight.duration } else { 0.0 });
        let PairTable { records, detached_caches, contacts, .. } = pairs;
        let context = TestContext {
            stage: &*self.stage,
            simd: self.simd,
            scene,
            lookout: Lookout::new(scene.bodies, foresight),
            records,
            streams: &self.streams,
        };
        let active = contacts.active();
        let attached =
            (&mut contacts.caches[..active], &mut contacts.manifolds[..active], &mut contacts.edges[..active]);
        for_each(executor, attached, grain(active), |worker, (caches, manifolds, edges)| {
            self.workers.get(worker).update_in_place(context, caches, manifolds, edges);
        });
        let grain = grain(detached_caches.len());
        for_each(executor, &mut detached_caches[..], grain, |worker, caches| {
            self.workers.get(worker).test_detached(context, caches, contacts);
        });

        self.changes.clear();
        self.workers.gather(|worker| &mut worker.changes, &mut self.changes);
        self.changes.sort_unstable_by_key(|change| change.key);
        self.count_and_reserve(counts);
        let fast = self.workers.iter_mut().map(|worker| worker.tester.fast.len()).sum();
        for worker in self.workers.iter_mut() {
            worker.tester.fast.drain(..).for_each(|index| pairs.list_for_sweep(index, false));
            reserve_total(&mut worker.tester.fast, fast);
        }
        commit::commit(executor, &mut self.workers, &self.changes, pairs, scene);
    }

    fn count_and_reserve(&mut self, counts: &mut Counts) {
        counts.changed_pairs = self.changes.len();
        for worker in self.workers.iter_mut() {
            counts.tested_pairs += worker.tester.tested;
            counts.rebuilt_manifolds += worker.geometries.len();
            counts.mesh_scratch = counts.mesh_scratch.max(worker.tester.workspace.capacity());
        }
        // In the next step any one worker may be given all of this work, and must not have to allocate for it.
        for worker in self.workers.iter_mut() {
            reserve_total(&mut worker.geometries, counts.rebuilt_manifolds);
            reserve_total(&mut worker.continued, counts.rebuilt_manifolds);
            reserve_total(&mut worker.positions, counts.rebuilt_manifolds);
            worker.tester.workspace.reserve(counts.mesh_scratch);
        }
    }
}

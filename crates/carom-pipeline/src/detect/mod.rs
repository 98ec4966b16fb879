//! Discrete collision detection: the broad phase finds which pairs there are, and the narrow phase which of them touch.
//!
//! Both do their tests in parallel and only read the pair table meanwhile. **Pairs, manifolds and touches are then
//! added and removed on one thread, in the order of the pairs' keys**, so no result depends on the number of threads.

mod broad;
mod collider_pair;
mod commit;
mod counts;
pub(crate) mod foresight;
mod narrow;
mod outlines;
mod seams;
mod streams;
mod worker;

use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_simd::SimdLevel;
use carom_tasks::Executor;
use tracing::debug_span;

use self::broad::PairUpdater;
pub use self::counts::Counts;
pub use self::foresight::Foresight;
use self::narrow::NarrowPhaseRunner;
pub use self::outlines::PatchOutlines;
use self::seams::SeamFinder;
use crate::colliders::{ColliderBounds, ColliderSet, Scene};
use crate::error::ModelError;
use crate::filter::FilterPass;
use crate::pairs::PairTable;
use crate::stages::NarrowPhase;

/// Runs the broad phase and the narrow phase, and counts their work.
pub struct Detector {
    broad: Box<PairUpdater>,
    pub(crate) seams: Box<SeamFinder>,
    pub(crate) narrow: NarrowPhaseRunner,
    pub(crate) counts: Counts,
    /// Of the last detection.
    pub(crate) foresight: Foresight,
}

carom_core::clone_reusing_memory!(Detector { narrow, counts, foresight } scratch { broad, seams });

impl Detector {
    pub(crate) fn new(narrow_phase: Box<dyn NarrowPhase>, tree_depth: u32) -> Self {
        let narrow = NarrowPhaseRunner::new(narrow_phase, tree_depth);
        Self {
            broad: Box::default(),
            seams: Box::default(),
            narrow,
            counts: Counts::default(),
            foresight: Foresight::default(),
        }
    }

    /// How much work detection has done since the step began.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// The bodies of dense streams that are landing in this step, once for each such shape, in no order.
    pub fn landing(&self) -> &[u32] {
        &self.narrow.streams.bodies
    }

    /// The [active contacts](PairTable::active_contacts), with their outlines.
    pub fn outlined_contacts<'a>(
        &'a self,
        pairs: &'a mut PairTable,
        colliders: &'a ColliderSet,
    ) -> (&'a mut [ConstraintEdge], &'a mut [Manifold], PatchOutlines<'a>) {
        let (active, PairTable { records, contacts, .. }) = (pairs.contacts.active(), pairs);
        let (stage, workers) = (&*self.narrow.stage, &self.narrow.workers);
        let outlines = PatchOutlines { stage, workers, colliders, records, caches: &contacts.caches };
        (&mut contacts.edges[..active], &mut contacts.manifolds[..active], outlines)
    }

    /// Chooses the instruction set.
    pub fn set_simd(&mut self, level: SimdLevel) {
        self.narrow.simd = level;
    }

    /// Removes the pairs whose boxes have parted, filters edited pairs again, and adds the pairs whose boxes have met.
    pub(crate) fn broad_phase(
        &mut self,
        executor: &dyn Executor,
        bounds: &mut ColliderBounds,
        pass: &mut FilterPass<'_>,
    ) -> Result<(), ModelError> {
        let _span = debug_span!("broad_phase").entered();
        self.counts.moved_boxes = bounds.finder.moved().len();
        let mut searched = None;
        if self.counts.moved_boxes > 0 {
            let threads = (executor, self.narrow.simd);
            let (parted, found) =
                self.broad.remove_parted_and_search(threads, &mut bounds.finder, pass.pairs, pass.scene);
            (self.counts.parted_pairs, searched) = (parted, Some(found));
        }
        pass.refilter_changed();
        if searched.transpose()?.is_some() {
            self.counts.new_pairs += self.broad.add_found(executor, bounds, pass)?;
        }
        self.counts.pairs = pass.pairs.pool.in_use();
        Ok(())
    }

    /// Adds and filters the pairs whose boxes have met since the last call.
    pub(crate) fn add_new_pairs(
        &mut self,
        executor: &dyn Executor,
        bounds: &mut ColliderBounds,
        pass: &mut FilterPass<'_>,
    ) -> Result<(), ModelError> {
        if !bounds.finder.moved().is_empty() {
            self.broad.search((executor, self.narrow.simd), &mut bounds.finder, pass)?;
            self.counts.new_pairs += self.broad.add_found(executor, bounds, pass)?;
        }
        self.counts.pairs = pass.pairs.pool.in_use();
        Ok(())
    }

    /// Tests the active pairs that have moved enough, and updates their manifolds and touches.
    pub(crate) fn narrow_phase(&mut self, executor: &dyn Executor, pairs: &mut PairTable, scene: Scene<'_>) {
        let _span = debug_span!("narrow_phase").entered();
        pairs.contacts.peak_count = pairs.contacts.edges.len();
        self.narrow.run(executor, pairs, (scene, self.foresight), &mut self.counts);
        self.counts.manifolds = pairs.contacts.peak_count;
        pairs.clear_dirty(scene);
    }
}

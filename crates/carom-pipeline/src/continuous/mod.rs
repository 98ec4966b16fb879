//! The pipeline's side of continuous collision detection: which bodies and pairs to sweep, the response of an impact,
//! and the touches that it begins and ends. The sweeps themselves are in `carom-ccd`.
//!
//! Boxes only grow here, so **a pair's index holds from the step's detection to its report**.

mod impact;
mod pair;
mod select;

use carom_filter::PairFlags;
use carom_narrowphase::{Patch, Workspace};
use carom_tasks::Executor;

pub use self::pair::CcdPair;
use crate::colliders::{BodyPath, ColliderBounds, Scene};
use crate::detect::Detector;
use crate::filter::{FilterPass, PairFilter};
use crate::pairs::{Pair, PairTable};
use crate::respond::Responder;
use crate::warnings::Warnings;

/// Memory that continuous collision detection reuses from step to step.
#[derive(Debug, Default)]
pub(crate) struct CcdScratch {
    /// The paths that are not fast for their own shapes' size, but may be for a neighbour's.
    slow_paths: Vec<BodyPath>,
    /// For each path, whether the last call of `test_paths` found it fast.
    passed: Vec<bool>,
    /// The keys and indices of the other touching pairs of two bodies that have collided.
    other_pairs: Vec<(u64, u32)>,
    /// For testing whether those still touch.
    workspace: Workspace,
    patches: Vec<Patch>,
}

/// A pipeline and its bodies, while the fast bodies are swept.
pub struct CcdContext<'a> {
    pub(crate) scene: Scene<'a>,
    pub(crate) bounds: &'a mut ColliderBounds,
    pub(crate) pairs: &'a mut PairTable,
    pub(crate) filter: &'a mut PairFilter,
    pub(crate) detector: &'a mut Detector,
    pub(crate) responder: &'a mut Responder,
    pub(crate) warnings: &'a mut Warnings,
    pub(crate) scratch: &'a mut CcdScratch,
}

impl CcdContext<'_> {
    /// Grows the boxes of some bodies to hold their paths, and adds and filters the pairs that this makes. A path is a
    /// body, its motion, and how long that lasts in seconds.
    pub fn cover_paths(&mut self, executor: &dyn Executor, paths: &[BodyPath]) {
        let Self { scene, bounds, pairs, filter, detector, warnings, .. } = self;
        bounds.widen(executor, scene.colliders, paths);
        if !bounds.finder.moved().is_empty() {
            detector.add_new_pairs(executor, bounds, &mut FilterPass { filter, pairs, warnings, scene: *scene });
        }
    }

    /// The pairs of a body that are to be swept: those with `DETECT_CCD_CONTACT` and a moving body that has CCD on.
    #[inline]
    pub fn pairs_of(&self, body: u32) -> impl Iterator<Item = CcdPair<'_>> {
        self.pairs.of_body(body, self.scene.colliders).map(|index| self.pair(index)).filter(|pair| {
            let Pair { flags, colliders, .. } = pair.record;
            flags.contains(PairFlags::DETECT_CCD_CONTACT)
                && colliders.iter().any(|&collider| self.scene.parent(collider).is_swept())
        })
    }

    /// A pair that is to be swept, by its index.
    #[inline]
    pub fn pair(&self, index: u32) -> CcdPair<'_> {
        CcdPair { scene: self.scene, record: &self.pairs.records[index as usize], index }
    }
}

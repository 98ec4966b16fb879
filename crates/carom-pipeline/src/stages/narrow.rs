//! Finding the points of contact.

use carom_core::Stage;
use carom_geometry::Search;
use carom_math::Real;
use carom_narrowphase::{Cache, Outlook, Patch, Query, Workspace};

/// One pair for a [`NarrowPhase`] to test, with fields for the result.
#[derive(Debug)]
#[non_exhaustive]
pub struct PairTest<'a> {
    /// The shapes.
    pub query: Query<'a>,
    /// Whether one is a trigger. Then no patch is wanted, and a negative gap says that their volumes overlap.
    pub overlap_only: bool,
    /// How the shapes are about to move, if that can matter. It does not to a pair that is not solved, or that has a
    /// given contact offset.
    pub outlook: Option<Outlook>,
    /// What the pair's last test left, to start from and to update.
    pub cache: Cache,
    /// How many patches the narrow phase appended for this pair.
    pub patches: usize,
    /// If there are no patches, a lower bound on the shapes' distance, in metres, along the cache's axis if that is not
    /// zero. The pair is not tested again until the bodies could have moved that far.
    pub gap: Real,
}

impl PairTest<'_> {
    #[inline(always)]
    pub(crate) fn touches(&self) -> bool {
        self.patches > 0 || self.overlap_only && self.gap < 0.0
    }
}

/// Finds the points of contact.
pub trait NarrowPhase: Stage {
    /// Runs each test, appending its patches in turn. It is called from several threads at once, and also during the solve, to
    /// find the outline of a contact.
    ///
    /// A pair of convex shapes, or of one and a plane, keeps only its first patch.
    fn collide(&self, workspace: &mut Workspace, tests: &mut [PairTest<'_>], patches: &mut Vec<Patch>);

    /// Whether meshes must have trees below their outer boxes.
    fn needs_deep_trees(&self) -> bool {
        true
    }
}

/// Carom's own contact generation, which finds a mesh's triangles through its tree. This is the default.
#[derive(Clone, Copy, Debug, Default)]
pub struct TreeNarrowPhase;

impl NarrowPhase for TreeNarrowPhase {
    fn collide(&self, workspace: &mut Workspace, tests: &mut [PairTest<'_>], patches: &mut Vec<Patch>) {
        for test in tests {
            let before = patches.len();
            test.gap = if test.overlap_only {
                workspace.gap(&test.query, &mut test.cache).unwrap_or(Real::MIN)
            } else {
                workspace.collide_ahead(&test.query, test.outlook.as_ref(), &mut test.cache, patches)
            };
            test.patches = patches.len() - before;
        }
    }
}

/// Gives the same contacts as [`TreeNarrowPhase`], but finds a mesh's triangles among their boxes, sorted along one
/// axis.
#[derive(Clone, Copy, Debug, Default)]
pub struct SweepAndPruneNarrowPhase;

impl NarrowPhase for SweepAndPruneNarrowPhase {
    fn collide(&self, workspace: &mut Workspace, tests: &mut [PairTest<'_>], patches: &mut Vec<Patch>) {
        workspace.set_search(Search::Sweep);
        TreeNarrowPhase.collide(workspace, tests, patches);
    }

    fn needs_deep_trees(&self) -> bool {
        false
    }
}

//! The list of the pairs that may report, sorted by bodies and then by shapes.
//!
//! Writing a report costs little but the memory that it passes through. So a pair that only persists gets a *standing*
//! report, which stays in the events from step to step and has only its points rewritten. The other pairs' reports are
//! *transient*, and are written anew in each step. Standing reports cannot be inserted one by one, so from time to time
//! they are all rebuilt.

use carom_core::NONE;
use carom_events::Section;

use super::cached::{CachedReport, ReportKey};
use crate::colliders::Scene;
use crate::pairs::{PairTable, ReportRequest};

/// Rebuilding a standing report costs about as much as writing this many transient ones. The standing reports are
/// rebuilt once the work that this would have saved comes to as much.
const REBUILD_COST: usize = 2;

#[derive(Debug, Default)]
pub(super) struct ReportList {
    /// One for each standing report. One whose pair has changed is vacant, and has `NONE` for its manifold.
    pub(super) standing: Vec<ReportKey>,
    /// How many of those are vacant.
    pub(super) vacant: usize,
    pub(super) transient: Vec<CachedReport>,
    /// A second buffer for `transient`, which is rebuilt by merging.
    pub(super) spare: Vec<CachedReport>,
    /// Since the last rebuild, the transient reports that could have been standing, plus the vacant ones passed over.
    pub(super) wasted: usize,
}

carom_core::clone_reusing_memory!(ReportList { standing, vacant, transient, wasted } scratch { spare });

impl ReportList {
    pub(super) fn len(&self) -> usize {
        self.standing.len() - self.vacant + self.transient.len()
    }

    /// The requests of all its pairs, in no order, whether or not they are still current.
    pub(super) fn requests(&self) -> impl Iterator<Item = ReportRequest> {
        let standing = self.standing.iter().filter(|key| key.manifold != NONE);
        standing.chain(self.transient.iter().map(|report| &report.key)).map(ReportKey::request)
    }

    pub(super) fn make_all_transient(&mut self, pairs: &PairTable, scene: Scene<'_>) {
        let mut transient = self.transient.drain(..).peekable();
        self.spare.clear();
        for key in self.standing.drain(..).filter(|key| key.manifold != NONE && pairs.is_current(&key.request())) {
            self.spare.extend(std::iter::from_fn(|| transient.next_if(|report| report.key.bodies < key.bodies)));
            self.spare.push(CachedReport::of(key.pair, pairs, scene));
        }
        self.spare.extend(transient);
        std::mem::swap(&mut self.transient, &mut self.spare);
        self.vacant = 0;
    }

    /// Rebuilds the standing reports if that will pay. The section must hold no other reports.
    pub(super) fn rebuild_standing_if_due(&mut self, pairs: &PairTable, scene: Scene<'_>, section: &mut Section) {
        if self.wasted <= REBUILD_COST * (self.standing.len() - self.vacant) {
            return;
        }
        self.make_all_transient(pairs, scene);
        let steady = self.transient.extract_if(.., |report| report.has_one_patch && report.key.is_valid(pairs));
        section.set_standing(steady.map(|report| {
            self.standing.push(report.key);
            (report.bodies, report.shapes, report.materials)
        }));
        self.wasted = 0;
    }
}

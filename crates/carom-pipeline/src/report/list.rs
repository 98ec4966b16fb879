//! The list of the pairs that may report, sorted by bodies and then by shapes.
//!
//! Writing a report costs little but the memory that it passes through. So a pair whose only event is
//! `TOUCH_PERSISTS` may get a *persistent* report, which stays in its [`ReportBuffer`] from step to step and has only
//! its points rewritten. The other pairs' reports are *transient*, and are written anew in each step. Persistent
//! reports cannot be inserted one by one, so from time to time they are all rebuilt.

use carom_core::NONE;
use carom_events::ReportBuffer;

use super::cached::{CachedReport, ReportKey};
use crate::colliders::Scene;
use crate::pairs::{PairTable, ReportRequest};

/// Rebuilding a persistent report costs about as much as writing this many transient ones. The persistent reports are
/// rebuilt once the [wasted](ReportList::wasted) work is more than a rebuild would cost.
const REBUILD_COST: usize = 2;

#[derive(Debug, Default)]
pub(super) struct ReportList {
    /// One for each persistent report. One whose pair has changed is vacant, and has `NONE` for its manifold.
    pub(super) persistent: Vec<ReportKey>,
    /// How many of those are vacant.
    pub(super) vacant: usize,
    pub(super) transient: Vec<CachedReport>,
    /// A second buffer for `transient`, which is rebuilt by merging.
    pub(super) spare: Vec<CachedReport>,
    /// Counts, over all steps since the last rebuild, the transient reports that could have been persistent and the
    /// vacant persistent reports that were skipped.
    pub(super) wasted: usize,
}

carom_core::clone_reusing_memory!(ReportList { persistent, vacant, transient, wasted } scratch { spare });

impl ReportList {
    pub(super) fn len(&self) -> usize {
        self.persistent.len() - self.vacant + self.transient.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.persistent.is_empty() && self.transient.is_empty()
    }

    /// The requests of all its pairs, in no order, whether or not they are still current.
    pub(super) fn requests(&self) -> impl Iterator<Item = ReportRequest> {
        let persistent = self.persistent.iter().filter(|key| key.manifold != NONE);
        persistent.chain(self.transient.iter().map(|report| &report.key)).map(ReportKey::request)
    }

    pub(super) fn make_all_transient(&mut self, pairs: &PairTable, scene: Scene<'_>) {
        let mut transient = self.transient.drain(..).peekable();
        self.spare.clear();
        for key in self.persistent.drain(..).filter(|key| key.manifold != NONE && pairs.is_current(&key.request())) {
            self.spare.extend(std::iter::from_fn(|| transient.next_if(|report| report.key.bodies < key.bodies)));
            self.spare.push(CachedReport::of(key.pair, pairs, scene));
        }
        self.spare.extend(transient);
        std::mem::swap(&mut self.transient, &mut self.spare);
        self.vacant = 0;
    }

    /// Rebuilds the persistent reports if that will pay. The buffer must hold no other reports.
    pub(super) fn rebuild_persistent_if_due(&mut self, pairs: &PairTable, scene: Scene<'_>, buffer: &mut ReportBuffer) {
        if self.wasted <= REBUILD_COST * (self.persistent.len() - self.vacant) {
            return;
        }
        self.make_all_transient(pairs, scene);
        let lasting = self.transient.extract_if(.., |report| report.can_be_persistent && report.key.is_valid(pairs));
        buffer.set_persistent(lasting.map(|report| {
            self.persistent.push(report.key);
            (report.bodies, report.shapes, report.materials)
        }));
        self.wasted = 0;
    }
}

//! Whether a *foreseen* pair touches.
//!
//! Such a pair has a manifold before its shapes meet, so having one is no touch. It touches once it has pushed or its gap
//! has closed, and until it has done neither and has opened by more than a graze. That is known only after the solve.
//!
//! Most pairs of a pile ask for no event, so nothing follows their touch, and it is worked out if someone asks. The others
//! are *watched* in each step.

use carom_core::NONE;
use carom_filter::PairFlags;
use carom_math::Real;
use carom_simd::prefetch;
use carom_tasks::Executor;

use super::{LossCause, Pair, PairTable};
use crate::colliders::Scene;
use crate::tolerances::MEETING_GAP;

/// Watched pairs in one task.
const GRAIN: usize = 128;

impl Pair {
    /// Whether an event depends on its touch: its own, or which of its bodies' touches is the first.
    #[inline]
    pub(crate) fn is_watched(&self, scene: Scene<'_>) -> bool {
        let has_events = self.flags.intersects(PairFlags::EVENTS | PairFlags::MODIFY_CONTACTS);
        self.is_foreseen && (self.touch.touching || has_events || !scene.are_only_colliders(self.colliders))
    }
}

impl PairTable {
    /// Whether a pair touched in the last step in which it was awake.
    #[inline]
    pub(crate) fn touches(&self, pair: &Pair, scene: Scene<'_>) -> bool {
        let is_unknown = pair.is_foreseen && pair.manifold != NONE && !pair.is_watched(scene);
        pair.touch.touching || is_unknown && (self.has_pushed(pair) || self.is_within(pair, MEETING_GAP, scene))
    }

    #[inline]
    fn has_pushed(&self, pair: &Pair) -> bool {
        self.contacts.manifolds_from(pair.effective_manifold()).any(|manifold| manifold.normal_impulse() > 0.0)
    }

    /// Whether a pair has a point with a gap of less than this many grazes.
    fn is_within(&self, pair: &Pair, grazes: Real, scene: Scene<'_>) -> bool {
        let [first, second] = pair.colliders.map(|collider| scene.parent_placement(collider));
        let gap = grazes * scene.graze(pair.colliders);
        self.contacts
            .manifolds_from(pair.manifold)
            .any(|manifold| (0..manifold.point_count()).any(|index| manifold.world_point(index, first, second).1 < gap))
    }

    /// After the solve, begins and ends the touches of the watched pairs.
    pub(crate) fn update_watched(&mut self, executor: &dyn Executor, scene: Scene<'_>) {
        if self.watched.members().is_empty() {
            return;
        }
        let (mut collector, mut changed) = std::mem::take(&mut self.watch_scratch);
        collector.reserve(executor, self.watched.members().len());
        carom_tasks::reserve_total(&mut changed, self.watched.members().len());
        collector.collect(executor, self.watched.members(), GRAIN, &mut changed, |indices, changed| {
            // Each pair is three waits for memory, one after another, which this overlaps with those of the others.
            for &index in indices {
                let first = self.records[index as usize].manifold;
                prefetch(&self.contacts.manifolds[self.contacts.position(first)].normal_load);
            }
            changed.extend(indices.iter().filter(|&&index| {
                let pair = &self.records[index as usize];
                match pair.touch.touching {
                    true => !self.has_pushed(pair) && !self.is_within(pair, 1.0, scene),
                    // If a sweep is to find the blow, the touch begins with that.
                    false if pair.bounces_in(self.journal.step) => self.has_pushed(pair),
                    false => self.has_pushed(pair) || self.is_within(pair, MEETING_GAP, scene),
                }
            }));
        });
        for &index in &changed {
            if self.records[index as usize].touch.touching {
                self.end_touch(index, LossCause::Separation, scene);
                self.update_lists(index, scene);
            } else {
                self.begin_touch(index, scene);
            }
        }
        self.watch_scratch = (collector, changed);
    }
}

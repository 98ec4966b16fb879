//! Touches that begin and end within a step, at swept impacts.
//!
//! The step's discrete events have yet to be reported when the impacts come, so **a pair's touch state is left alone
//! until the report has been written**. Until then, what the impacts have done is kept in its [`SweptState`].

use carom_core::NONE;
use carom_events::{ContactEvents, EntryFlags};
use carom_filter::PairFlags;
use carom_math::Real;
use carom_simd::for_each_fetched;

use super::{PairTable, SweptEvent, SweptImpact, SweptState, TouchState};
use crate::colliders::Scene;

impl PairTable {
    /// Records a swept impact of a pair, or with `None` the loss of its touch. `is_only_touch` says that no other
    /// shapes of the two bodies touch, which makes this the bodies' first touch or the loss of their last.
    pub(crate) fn record_swept(
        &mut self,
        index: u32,
        impact: Option<&SweptImpact>,
        is_only_touch: bool,
        scene: Scene<'_>,
    ) {
        let pair = &self.records[index as usize];
        let found = |state| (ContactEvents::TOUCH_FOUND, EntryFlags::ACTOR_PAIR_HAS_FIRST_TOUCH, state);
        // Without CCD there is no event for an impact, so one more in a touch is reported as the touch going on.
        let persists = !pair.has_ccd(scene) && (pair.touch.persists || !pair.touch.touching);
        let again = |state| {
            (if persists { ContactEvents::TOUCH_PERSISTS } else { ContactEvents::empty() }, EntryFlags::empty(), state)
        };
        let (events, flag, state) = match (impact, pair.touch.swept) {
            (None, _) => (ContactEvents::TOUCH_LOST, EntryFlags::ACTOR_PAIR_LOST_TOUCH, SweptState::Lost),
            (_, SweptState::Lost) => found(SweptState::Regained),
            (_, SweptState::Unchanged) if !pair.touch.touching => found(SweptState::Hit),
            (_, SweptState::Unchanged) => again(SweptState::Hit),
            (_, already) => again(already),
        };
        self.set_swept_state(index, state);
        let pair = &self.records[index as usize];
        if pair.trigger != NONE {
            // A trigger has no event for a touch that goes on.
            if (events - ContactEvents::TOUCH_PERSISTS).intersects(pair.flags.into()) {
                self.record_trigger_change(index, impact.is_some(), scene);
            }
        } else if pair.flags.intersects(PairFlags::EVENTS) {
            let journal = &mut self.journal;
            journal.swept.push(SweptEvent {
                bodies: scene.body_ids(pair.colliders),
                order: journal.swept.len() as u32,
                pair: index,
                events,
                flags: if is_only_touch { flag } else { EntryFlags::empty() },
                impact: impact.map_or(NONE, |_| journal.impacts.len() as u32),
            });
            journal.impacts.extend(impact);
        }
    }

    #[inline]
    pub(crate) fn set_swept_state(&mut self, index: u32, state: SweptState) {
        if std::mem::replace(&mut self.records[index as usize].touch.swept, state) == SweptState::Unchanged {
            self.journal.swept_pairs.push(index);
        }
    }

    /// After the report, gives each pair the touch state that the swept impacts left it with.
    pub(crate) fn commit_swept_touches(&mut self, scene: Scene<'_>, duration: Real) {
        self.journal.swept.clear();
        for (position, impulse, friction) in self.journal.swept_loads.drain(..) {
            self.contacts.manifolds[position as usize].add_blow(impulse, friction, duration);
        }
        self.journal.impacts.clear();
        let mut swept = std::mem::take(&mut self.journal.swept_pairs);
        for_each_fetched(
            self,
            &swept,
            |pairs, &index| pairs.prefetch_record(index),
            |pairs, &index| pairs.prefetch_contact(index),
            |pairs, &index| pairs.commit_swept_touch(index, scene),
        );
        swept.clear();
        self.journal.swept_pairs = swept;
    }

    #[inline]
    fn commit_swept_touch(&mut self, index: u32, scene: Scene<'_>) {
        let pair = &mut self.records[index as usize];
        let (state, old) = (std::mem::take(&mut pair.touch.swept), pair.touch);
        if state == SweptState::Hit && old.touching {
            return;
        }
        let touching = state != SweptState::Lost;
        let persists = touching && pair.flags.contains(PairFlags::NOTIFY_TOUCH_PERSISTS);
        let above_threshold = touching && old.above_threshold;
        pair.touch = TouchState { touching, persists, above_threshold, ..TouchState::default() };
        if let Some(cache) = self.detached_caches.get_mut(pair.detached_cache as usize) {
            *cache = cache.cleared();
            // Such a pair is on no list but that of the detached caches, and stays there.
            if pair.manifold == NONE && pair.modified == NONE && !pair.reports_each_step() && pair.has_awake_body(scene)
            {
                return;
            }
        }
        self.invalidate_report(index);
        // A foreseen pair's manifold holds the blow for those who ask after the step, and is rewritten in the next.
        if self.records[index as usize].is_foreseen {
            self.invalidate_cache(index, scene);
        } else {
            self.drop_manifolds(index);
        }
        self.mark_dirty(index, scene);
    }
}

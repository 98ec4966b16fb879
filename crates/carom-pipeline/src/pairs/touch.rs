//! Beginning and ending touches.
//!
//! **Apart from swept impacts, a touch begins and ends only here.** That is why a pair's found and lost events
//! alternate, whatever edits are made.

use carom_core::NONE;
use carom_events::ContactEvents;
use carom_filter::PairFlags;

use super::{LossCause, LostTouch, Pair, PairTable, ReportRequest, TouchState, TriggerChange};
use crate::colliders::Scene;

impl PairTable {
    /// Lets every present touch report that it persists, as if its pair had asked for that since the touch began. Each
    /// pair must be filtered again in the next step, which turns this off for those that do not ask.
    pub fn let_touches_persist(&mut self) {
        self.records[..].iter_mut().for_each(|pair| pair.touch.persists = pair.is_near());
    }

    /// Begins a touch, unless the pair touches already.
    #[inline]
    pub(crate) fn begin_touch(&mut self, index: u32, scene: Scene<'_>) {
        let pair = &mut self.records[index as usize];
        if pair.touch.touching {
            return;
        }
        let persists = pair.flags.contains(PairFlags::NOTIFY_TOUCH_PERSISTS);
        pair.touch = TouchState { found_step: self.journal.step, touching: true, persists, ..TouchState::default() };
        let (flags, is_trigger) = (pair.flags, pair.trigger != NONE);
        self.request_wake_if_solved(index, scene);
        // Most pairs ask for no event and no modification, and so go on no list.
        if flags == PairFlags::CONTACT_DEFAULT {
            return;
        }
        if flags.contains(PairFlags::NOTIFY_TOUCH_FOUND) {
            if is_trigger { self.record_trigger_change(index, true, scene) } else { self.request_report(index, scene) }
        }
        self.update_lists(index, scene);
    }

    /// Ends a touch, if there is one, with the events that the pair's flags ask for now.
    #[inline]
    pub(crate) fn end_touch(&mut self, index: u32, cause: LossCause, scene: Scene<'_>) {
        let touch = std::mem::take(&mut self.records[index as usize].touch);
        if !touch.touching {
            return;
        }
        self.invalidate_report(index);
        self.request_wake_if_solved(index, scene);

        let pair = &self.records[index as usize];
        let mut happened = ContactEvents::TOUCH_LOST;
        happened.set(ContactEvents::THRESHOLD_FORCE_LOST, touch.above_threshold);
        let events = happened & pair.flags.into();
        if pair.trigger != NONE {
            if !events.is_empty() {
                self.record_trigger_change(index, false, scene);
            }
        } else if !events.is_empty() || cause == LossCause::Separation && !scene.are_only_colliders(pair.colliders) {
            let (bodies, shapes) = scene.tags(scene.in_report_order(pair.colliders));
            self.journal.losses.push(LostTouch { bodies, shapes, cause, events });
        }
    }

    /// Puts a pair on the contact modifier's list, the watched list and the report list, as its state calls for.
    #[inline]
    pub(crate) fn update_lists(&mut self, index: u32, scene: Scene<'_>) {
        let pair = &self.records[index as usize];
        let awake = pair.trigger == NONE && pair.has_awake_body(scene);
        let has_contact = awake && pair.manifold != NONE;
        for (list, belongs) in
            [(&mut self.modifiable, pair.is_modifiable()), (&mut self.watched, pair.is_watched(scene))]
        {
            if has_contact && belongs {
                list.insert(index);
            } else {
                list.remove(index);
            }
        }
        // The reporter takes a pair off the report list itself, once the pair has nothing more to report.
        if awake && pair.touch.touching && pair.reports_each_step() {
            self.request_report(index, scene);
        }
    }

    /// Discards the pair's cached report. It must be called after any change to what a report says of the pair.
    #[inline(always)]
    pub(crate) fn invalidate_report(&mut self, index: u32) {
        self.contacts.set_report_stamp(self.records[index as usize].manifold, 0);
    }

    /// Whether a request is still valid: its touch has not ended, and the pair has more to report.
    #[inline(always)]
    pub(crate) fn is_current(&self, request: &ReportRequest) -> bool {
        self.records[request.pair as usize].touch.report_stamp == request.report_stamp
    }

    fn request_report(&mut self, index: u32, scene: Scene<'_>) {
        let pair = &mut self.records[index as usize];
        if pair.touch.report_stamp == 0 {
            pair.touch.report_stamp = self.journal.request_report(index, scene.body_ids(pair.colliders));
        }
    }

    pub(super) fn record_trigger_change(&mut self, index: u32, found: bool, scene: Scene<'_>) {
        let Pair { colliders: [a, b], trigger, .. } = self.records[index as usize];
        let (bodies, shapes) = scene.tags([trigger, a ^ b ^ trigger]);
        let order = self.journal.trigger_changes.len() as u32;
        self.journal.trigger_changes.push(TriggerChange { bodies, shapes, found, order });
    }
}

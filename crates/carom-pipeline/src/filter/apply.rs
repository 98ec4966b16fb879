//! The serial part of filtering: asking the callback, raising warnings, and applying verdicts to the pair table.

use carom_core::NONE;
use carom_filter::{FilterFlags, FilterPair, PairFlags, PairId, Verdict, Warning, WarningKind};

use super::{PairFilter, ShaderResult, is_tracked};
use crate::colliders::Scene;
use crate::pairs::{LossCause, Pair, PairStatus, PairTable};
use crate::warnings::Warnings;

/// The flags that decide which manifolds a pair has.
const MANIFOLD_FLAGS: PairFlags = PairFlags::CONTACT_DEFAULT.union(PairFlags::MODIFY_CONTACTS);

/// The filter, with all that it reads and changes while it filters pairs.
pub(crate) struct FilterPass<'a> {
    pub(crate) filter: &'a mut PairFilter,
    pub(crate) pairs: &'a mut PairTable,
    pub(crate) warnings: &'a mut Warnings,
    pub(crate) scene: Scene<'a>,
}

impl FilterPass<'_> {
    /// Adds a pair that [`PairFilter::prepare`] could not finish.
    pub(crate) fn add_pair(&mut self, colliders: [u32; 2], result: ShaderResult) {
        let index = self.pairs.insert(Pair::new(colliders));
        let verdict = self.ask_callback(index, result);
        let (status, flags) = self.resolve(index, verdict, result.trigger);
        let pair = &mut self.pairs.records[index as usize];
        (pair.status, pair.flags, pair.trigger) = (status, flags, result.trigger);
        self.pairs.rebuild(index, self.scene);
    }

    /// Applies the callback's status changes, and then filters each pair of an edited collider again.
    pub(crate) fn refilter_changed(&mut self) {
        self.notify_lost();
        for position in 0..self.filter.status_changes.len() {
            let (id, verdict) = self.filter.status_changes[position];
            if is_tracked(self.pairs, id) {
                self.change_verdict(id.index(), verdict, self.pairs.records[id.index() as usize].trigger);
                if !verdict.filter_flags().contains(FilterFlags::NOTIFY) {
                    self.pairs.tracked[id.index() as usize] = None;
                }
            }
        }
        self.filter.status_changes.clear();

        let (PairFilter { changed, refilter_killed, queue, .. }, pairs) = (&mut *self.filter, &*self.pairs);
        while let Some(collider) = changed.pop() {
            let includes_killed = refilter_killed.remove(collider);
            let own = pairs.of(collider).map(|index| (&pairs.records[index as usize], index));
            let own = own.filter(|(pair, _)| includes_killed || pair.status != PairStatus::Killed);
            queue.extend(own.map(|(pair, index)| (Pair::key(pair.colliders), index)));
        }
        queue.sort_unstable_by(|a, b| b.cmp(a));
        queue.dedup();
        while let Some((_, index)) = self.filter.queue.pop() {
            self.pairs.untrack(index);
            self.notify_lost();
            let result = self.filter.run_shader(self.pairs.collider_indices[index as usize], self.scene);
            let verdict = self.ask_callback(index, result);
            self.change_verdict(index, verdict, result.trigger);
        }
    }

    /// Calls the callback's `pair_lost` for the tracked pairs that have gone.
    #[inline]
    fn notify_lost(&mut self) {
        let Some(callback) = &mut self.filter.callback else { return };
        for pair in self.pairs.lost_tracked.drain(..) {
            callback.pair_lost(&pair, pair.shapes().iter().any(|shape| self.scene.colliders.is_removed(shape.id())));
        }
    }

    /// The final verdict on a pair in the table: the callback's if the shader handed the pair on, else the shader's.
    fn ask_callback(&mut self, index: u32, ShaderResult { verdict, has_unused_ccd, .. }: ShaderResult) -> Verdict {
        let Self { filter, pairs, warnings, scene } = self;
        let colliders = pairs.collider_indices[index as usize];
        let mut warn = |kind| {
            warnings.raise(Warning::new(kind, PairFlags::empty(), colliders.map(|collider| scene.record(collider).id)));
        };
        if has_unused_ccd {
            warn(WarningKind::BodyNotSwept);
        }
        if !verdict.filter_flags().contains(FilterFlags::CALLBACK) {
            return verdict;
        }
        let Some(callback) = &mut filter.callback else {
            warn(WarningKind::NoCallback);
            return verdict;
        };

        filter.last_serial += 1;
        let (bodies, shapes) = scene.tags(colliders);
        let objects = colliders.map(|collider| scene.filter_object(collider));
        let pair = FilterPair::new(PairId::from_parts(index, filter.last_serial), bodies, shapes, objects);
        let verdict = callback.pair_found(&pair, verdict.pair_flags());
        if verdict.filter_flags().contains(FilterFlags::NOTIFY) {
            pairs.tracked.resize(pairs.tracked.len().max(index as usize + 1), None);
            pairs.tracked[index as usize] = Some(pair);
        }
        verdict
    }

    /// Turns a verdict into a pair's status and flags, with a warning for each part that cannot work.
    fn resolve(&mut self, index: u32, verdict: Verdict, trigger: u32) -> (PairStatus, PairFlags) {
        let shapes = || self.pairs.collider_indices[index as usize].map(|collider| self.scene.record(collider).id);
        let warn = |kind, flags| self.warnings.raise(Warning::new(kind, flags, shapes()));
        let (status, flags) = self.filter.capabilities.resolve_flags(verdict, trigger != NONE, warn);
        if status == PairStatus::Killed {
            self.pairs.untrack(index);
            self.notify_lost();
        }
        (status, flags)
    }

    /// Gives a pair that has been filtered before a new verdict.
    fn change_verdict(&mut self, index: u32, verdict: Verdict, trigger: u32) {
        let (old, (status, flags)) = (self.pairs.records[index as usize], self.resolve(index, verdict, trigger));
        let (pairs, scene, switched) = (&mut *self.pairs, self.scene, flags ^ old.flags);
        let changes_solving = switched.intersects(MANIFOLD_FLAGS) || trigger != old.trigger;
        if (status == PairStatus::Kept) != (old.status == PairStatus::Kept) || old.is_near() && changes_solving {
            pairs.request_wake(index, scene);
        }
        // A contact's touch cannot go on as a trigger's: in each stream of events, found and lost must alternate.
        if !flags.intersects(PairFlags::DETECTION) || trigger != old.trigger {
            pairs.end_touch(index, LossCause::Edit, scene);
        }

        // A touch that nothing has followed so far must not be reported as new.
        let touching = pairs.touches(&pairs.records[index as usize], scene);
        let pair = &mut pairs.records[index as usize];
        pair.touch.touching = touching && flags.intersects(PairFlags::DETECTION) && trigger == old.trigger;
        (pair.status, pair.flags, pair.trigger) = (status, flags, trigger);
        pair.touch.persists &= flags.contains(PairFlags::NOTIFY_TOUCH_PERSISTS);
        pair.touch.above_threshold &= flags.intersects(PairFlags::THRESHOLDS);
        if !old.flags.intersects(PairFlags::NOTIFY_THRESHOLD_FORCE_FOUND | PairFlags::NOTIFY_THRESHOLD_FORCE_PERSISTS) {
            pair.touch.thresholds_on_step = pairs.journal.step;
        }
        if switched.intersects(MANIFOLD_FLAGS) || trigger != old.trigger {
            pairs.rebuild(index, scene);
        } else {
            pairs.update_activity(index, scene);
        }
    }
}

//! Gets each pair's verdict from the fixed rules, the shader and the callback, and applies it to the pair table.

use std::collections::HashMap;
use std::sync::Arc;

use carom_core::{BodyKind, BoxedStage, DenseSet, NONE};
use carom_filter::{
    FilterCallback, FilterFlags, FilterObject, FilterPair, PairFiltering, PairFlags, PairId, Shader, StatusChanges,
    Verdict, Warning, WarningKind,
};

use crate::colliders::Colliders;
use crate::pairs::{Fate, Newcomer, Pair, Pairs, Phase};
use crate::stages::Code;
use crate::verdicts::Means;
use crate::warnings::Warnings;
use crate::{Decider, Stages};

/// The flags that decide what manifolds a pair has.
const SHAPING: PairFlags = PairFlags::CONTACT_DEFAULT.union(PairFlags::MODIFY_CONTACTS);

pub(crate) struct Filtering {
    pub(crate) shader: Arc<dyn Shader>,
    /// Whether a user gave the shader.
    pub(crate) has_own_shader: bool,
    pub(crate) callback: Option<BoxedStage<dyn FilterCallback>>,
    /// For a kinematic body against a static one, and against another kinematic one.
    pub(crate) kinematic: [PairFiltering; 2],
    /// How many joints keep each pair of bodies from colliding, the lower index first. Only looked up, never walked.
    pub(crate) jointed: HashMap<[u32; 2], u32>,
    pub(crate) means: Means,
    pub(crate) warnings: Warnings,
    /// Colliders whose kept and suppressed pairs must be filtered again.
    pub(crate) changed: DenseSet,
    /// Those of them whose killed pairs must be too.
    pub(crate) revived: DenseSet,
    status_changes: Vec<(PairId, Verdict)>,
    last_serial: u64,
    queue: Vec<(u64, u32)>,
}

carom_core::clone_reusing_memory!(Filtering {
    shader, has_own_shader, callback, kinematic, jointed, means,
 warnings, changed, revived,
    status_changes, last_serial
} scratch {
    queue
});

/// What the fixed rules and the shader say of a pair. They are pure, so any thread may ask them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Screening {
    verdict: Verdict,
    /// The collider that is a trigger, or `NONE`.
    trigger: u32,
    /// Whether a body asks for sweeps that there will not be.
    unswept: bool,
}

fn is_tracked(pairs: &Pairs, id: PairId) -> bool {
    matches!(pairs.tracked.get(id.index() as usize), Some(Some(pair)) if pair.id() == id)
}

impl Filtering {
    pub(crate) fn new(stages: &mut Stages) -> Self {
        Self {
            shader: Arc::clone(&stages.shader),
            has_own_shader: stages.given.contains(Code::SHADER),
            callback: stages.filter_callback.take().map(BoxedStage),
            kinematic: stages.kinematic,
            jointed: HashMap::new(),
            means: Means { has_modifier: stages.modifier.is_some(), sweeps: false },
            warnings: Warnings::default(),
            changed: DenseSet::default(),
            revived: DenseSet::default(),
            status_changes: Vec::new(),
            last_serial: 0,
            queue: Vec::new(),
        }
    }

    /// The pair as it is to be added, unless it needs the callback or a warning, or its bodies sleep.
    #[inline]
    pub(crate) fn newcomer(&self, ends: [u32; 2], screening: Screening, colliders: &Colliders) -> Option<Newcomer> {
        let Screening { verdict, trigger, unswept } = screening;
        let mut is_plain = !unswept && !verdict.filter_flags().contains(FilterFlags::CALLBACK);
        let judgement = self.means.judge(verdict, trigger != NONE, |_, _| is_plain = false);
        Newcomer::new(ends, judgement, trigger, colliders).filter(|_| is_plain)
    }

    /// Adds any pair.
    pub(crate) fn add(&mut self, pairs: &mut Pairs, ends: [u32; 2], screening: Screening, colliders: &Colliders) {
        let index = pairs.insert(Pair::new(ends));
        let (verdict, trigger) = (self.consult(pairs, index, screening, colliders), screening.trigger);
        let (fate, flags) = self.settle(pairs, index, verdict, trigger, colliders);
        let pair = &mut pairs.records[index as usize];
        (pair.fate, pair.flags, pair.trigger) = (fate, flags, trigger);
        pairs.rebuild(index, colliders);
    }

    /// Applies the callback's status changes, then filters again each pair of an edited collider (rules F11 and F14).
    pub(crate) fn filter_edited(&mut self, pairs: &mut Pairs, colliders: &Colliders) {
        self.tell_lost(pairs, colliders);
        for place in 0..self.status_changes.len() {
            let (id, verdict) = self.status_changes[place];
            if is_tracked(pairs, id) {
                self.change(pairs, id.index(), verdict, pairs.records[id.index() as usize].trigger, colliders);
                if !verdict.filter_flags().contains(FilterFlags::NOTIFY) {
                    pairs.tracked[id.index() as usize] = None;
                }
            }
        }
        self.status_changes.clear();

        while let Some(collider) = self.changed.pop() {
            let revived = self.revived.remove(collider);
            let open =
                pairs.of(collider).filter(|&index| revived || pairs.records[index as usize].fate != Fate::Killed);
            self.queue.extend(open.map(|index| (Pair::key(pairs.records[index as usize].colliders), index)));
        }
        self.queue.sort_unstable_by(|a, b| b.cmp(a));
        self.queue.dedup();
        while let Some((_, index)) = self.queue.pop() {
            pairs.untrack(index);
            self.tell_lost(pairs, colliders);
            let screening = self.screen(pairs.ends[index as usize], colliders);
            let verdict = self.consult(pairs, index, screening, colliders);
            self.change(pairs, index, verdict, screening.trigger, colliders);
        }
    }

    /// Tells the callback of the tracked pairs that have gone (rule F10).
    #[inline]
    pub(crate) fn tell_lost(&mut self, pairs: &mut Pairs, colliders: &Colliders) {
        let Some(callback) = &mut self.callback else { return };
        for pair in pairs.untracked.drain(..) {
            callback.pair_lost(&pair, pair.shapes().iter().any(|shape| colliders.is_gone(shape.id())));
        }
    }

    pub(crate) fn collect_status_changes(&mut self, pairs: &Pairs) {
        if let Some(callback) = &mut self.callback {
            callback.status_change(&mut StatusChanges::new(&|id| is_tracked(pairs, id), &mut self.status_changes));
        }
    }

    /// The verdict of a rule that comes before the shader, if one applies.
    #[inline]
    pub(crate) fn fixed_verdict(
        &self,
        ends: [u32; 2],
        [a, b]: &[FilterObject; 2],
        colliders: &Colliders,
    ) -> Option<(Decider, Verdict)> {
        if a.is_trigger() || b.is_trigger() {
            return (a.is_trigger() && b.is_trigger()).then_some((Decider::BothTriggers, Verdict::suppress()));
        }
        let bodies = || colliders.by_body(ends).map(|end| colliders.body_of(end));
        if ends.iter().all(|&end| colliders.owner_of(end).joints > 0) && self.jointed.contains_key(&bodies()) {
            return Some((Decider::Joint, Verdict::suppress()));
        }
        let (first, second) = (a.attributes().kind(), b.attributes().kind());
        match self.kinematic[usize::from(first == second)] {
            _ if first.max(second) != BodyKind::Kinematic => None,
            PairFiltering::Suppress => Some((Decider::KinematicPairs, Verdict::suppress())),
            PairFiltering::Kill => Some((Decider::KinematicPairs, Verdict::kill())),
            _ => None,
        }
    }

    /// The lower index is first.
    #[inline]
    pub(crate) fn screen(&self, ends: [u32; 2], colliders: &Colliders) -> Screening {
        let objects = ends.map(|collider| colliders.filter_object(collider));
        if let Some((_, verdict)) = self.fixed_verdict(ends, &objects, colliders) {
            return Screening { verdict, trigger: NONE, unswept: false };
        }
        Screening {
            verdict: self.shader.filter(&objects[0], &objects[1]),
            trigger: objects.iter().position(FilterObject::is_trigger).map_or(NONE, |side| ends[side]),
            unswept: !self.means.sweeps && objects.iter().any(|object| object.has_ccd()),
        }
    }

    /// The verdict on a pair in the table, once the callback has had its say.
    fn consult(&mut self, pairs: &mut Pairs, index: u32, screening: Screening, colliders: &Colliders) -> Verdict {
        let (ends, Screening { verdict, unswept, .. }) = (pairs.ends[index as usize], screening);
        if unswept {
            let shapes = ends.map(|end| colliders.entry(end).id);
            self.warnings.raise(Warning::new(WarningKind::BodyNotSwept, PairFlags::empty(), shapes));
        }
        if !verdict.filter_flags().contains(FilterFlags::CALLBACK) {
            return verdict;
        }

        let (bodies, shapes) = colliders.tags(ends);
        let Some(callback) = &mut self.callback else {
            self.warnings.raise(Warning::new(
                WarningKind::NoCallback,
                PairFlags::empty(),
                shapes.map(|shape| shape.id()),
            ));
            return verdict;
        };
        self.last_serial += 1;
        let objects = ends.map(|collider| colliders.filter_object(collider));
        let pair = FilterPair::new(PairId::from_parts(index, self.last_serial), bodies, shapes, objects);
        let verdict = callback.pair_found(&pair, verdict.pair_flags());
        if verdict.filter_flags().contains(FilterFlags::NOTIFY) {
            pairs.tracked.resize(pairs.tracked.len().max(index as usize + 1), None);
            pairs.tracked[index as usize] = Some(pair);
        }
        verdict
    }

    /// What a verdict comes to for a pair in the table.
    fn settle(
        &mut self,
        pairs: &mut Pairs,
        index: u32,
        verdict: Verdict,
        trigger: u32,
        colliders: &Colliders,
    ) -> (Fate, PairFlags) {
        let [a, b] = pairs.records[index as usize].colliders;
        let warn = |kind, flags| {
            self.warnings.raise(Warning::new(kind, flags, [a.min(b), a.max(b)].map(|end| colliders.entry(end).id)))
        };
        let (fate, flags) = self.means.judge(verdict, trigger != NONE, warn);
        if fate == Fate::Killed {
            pairs.untrack(index);
            self.tell_lost(pairs, colliders);
        }
        (fate, flags)
    }

    /// Gives a pair that has been filtered before its new verdict.
    fn change(&mut self, pairs: &mut Pairs, index: u32, verdict: Verdict, trigger: u32, colliders: &Colliders) {
        let (old, (fate, flags)) =
            (pairs.records[index as usize], self.settle(pairs, index, verdict, trigger, colliders));
        let switched = flags ^ old.flags;
        let pushes_otherwise = switched.intersects(PairFlags::CONTACT_DEFAULT) || trigger != old.trigger;
        if (fate == Fate::Kept) != (old.fate == Fate::Kept) || old.touch.touching && pushes_otherwise {
            pairs.disturb(index, colliders);
        }
        // A contact's touch cannot go on as a trigger's: each stream must see its own found and lost alternate.
        if !flags.intersects(PairFlags::DETECTION) || trigger != old.trigger {
            pairs.end_touch(index, Phase::Edit, colliders);
        }

        let pair = &mut pairs.records[index as usize];
        (pair.fate, pair.flags, pair.trigger) = (fate, flags, trigger);
        pair.touch.persists &= flags.contains(PairFlags::NOTIFY_TOUCH_PERSISTS);
        pair.touch.above &= flags.intersects(PairFlags::THRESHOLDS);
        if !old.flags.intersects(PairFlags::NOTIFY_THRESHOLD_FORCE_FOUND | PairFlags::NOTIFY_THRESHOLD_FORCE_PERSISTS) {
            pair.touch.muted_in = pairs.journal.step;
        }
        if switched.intersects(SHAPING) || trigger != old.trigger {
            pairs.rebuild(index, colliders);
        } else {
            pairs.update_activity(index, colliders);
        }
    }
}

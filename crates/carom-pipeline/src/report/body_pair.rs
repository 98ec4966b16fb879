//! The report of one pair of bodies: which events their shapes have in this step, and the discrete entries.
//!
//! The entries come in a fixed order: touches that edits ended, touches that began or go on, touches that ended by
//! separation, and then the [swept impacts](super::swept).

use carom_core::{BodyId, BodyKind, Handle, NONE, Velocity};
use carom_events::{ContactEvents, EntryFlags, ExtraItem, Poses, ReportBuffer, ReportBuilder, ReportFlags, Velocities};
use carom_filter::PairFlags;
use carom_math::{Pose, Real, min};

use super::cached::CachedReport;
use super::contact::Contact;
use super::patches::PatchWriter;
use super::sources::ReportSources;
use crate::pairs::{LossCause, LostTouch, Pair, PairTable, SweptEvent, TouchState};

/// A pair's touch state for the next step. It is applied once every thread has finished reading the pair table.
#[derive(Clone, Copy, Debug)]
pub(super) struct TouchUpdate {
    pub(super) pair: u32,
    pub(super) touch: TouchState,
    /// The manifold to stamp, if the pair's cached report can be reused. Otherwise `NONE`.
    pub(super) stamped_manifold: u32,
}

impl TouchUpdate {
    #[inline]
    pub(super) fn apply(self, pairs: &mut PairTable) {
        pairs.records[self.pair as usize].touch = self.touch;
        pairs.invalidate_report(self.pair);
        pairs.contacts.set_report_stamp(self.stamped_manifold, self.touch.report_stamp);
    }
}

/// The events that a touching pair of shapes has in this step, and asks for.
#[derive(Clone, Copy, Debug)]
pub(super) struct PairEvents {
    pair: u32,
    /// Its position in [`BodyPair::touching`].
    position: usize,
    events: ContactEvents,
}

/// All that may be reported of two bodies, the lower handle first.
pub(super) struct BodyPair<'a> {
    pub(super) bodies: [BodyId; 2],
    /// Their touching pairs that are on the report list, sorted by shapes.
    pub(super) touching: &'a [CachedReport],
    /// Those caused by edits come first.
    pub(super) losses: &'a [LostTouch],
    /// In the order of time.
    pub(super) swept: &'a [SweptEvent],
    pub(super) sources: &'a ReportSources<'a>,
}

/// Whether any shapes of two bodies touch, reported or not. It decides which entry is the bodies' first touch, and
/// which is the loss of their last.
#[derive(Clone, Copy, Default)]
struct AnyTouch {
    /// After the edits, and before this step's detection.
    before: bool,
    after: bool,
}

impl BodyPair<'_> {
    /// Replaces `found` with the events of the touching pairs, and appends each pair's next state to `updates`.
    #[inline(always)]
    pub(super) fn find_events(&self, found: &mut Vec<PairEvents>, updates: &mut Vec<TouchUpdate>) {
        found.clear();
        let pairs = self.sources.pairs;
        let (step, mut above) = (pairs.journal.step, None);
        for (position, cached) in self.touching.iter().enumerate() {
            let pair = &pairs.records[cached.key.pair as usize];
            let (mut touch, awake) = (pair.touch, pair.has_awake_body(self.sources.scene));
            let mut events = ContactEvents::empty();
            events.set(ContactEvents::TOUCH_FOUND, touch.found_step == step);
            events.set(ContactEvents::TOUCH_PERSISTS, touch.found_step != step && touch.persists && awake);
            if awake && pair.flags.intersects(PairFlags::THRESHOLDS) {
                let [without_sweeps, with_sweeps] = *above.get_or_insert_with(|| {
                    let discrete = self.discrete_impulse();
                    [discrete, discrete + self.total_swept_impulse()].map(|impulse| self.is_above_threshold(impulse))
                });
                // A swept impact that lifts the force above the threshold carries that event in its own entry.
                let now = if touch.above_threshold { with_sweeps } else { without_sweeps };
                events |= match (std::mem::replace(&mut touch.above_threshold, now), now) {
                    (false, true) => ContactEvents::THRESHOLD_FORCE_FOUND,
                    (true, true) if touch.thresholds_on_step != step => ContactEvents::THRESHOLD_FORCE_PERSISTS,
                    (true, false) => ContactEvents::THRESHOLD_FORCE_LOST,
                    _ => ContactEvents::empty(),
                };
            }
            // A pair with nothing more to report leaves the list.
            if !(awake && pair.reports_each_step()) {
                touch.report_stamp = 0;
            }
            events &= pair.flags.into();
            if !events.is_empty() {
                found.push(PairEvents { pair: cached.key.pair, position, events });
            }
            let is_reusable = self.touching.len() == 1 && cached.is_reusable(pairs);
            let stamped_manifold = if is_reusable { cached.key.manifold } else { NONE };
            updates.push(TouchUpdate { pair: cached.key.pair, touch, stamped_manifold });
        }
    }

    /// Which of the two bodies is static, if one is.
    fn static_side(&self) -> Option<usize> {
        self.bodies.iter().position(|body| self.sources.scene.bodies.info(body.index()).kind == BodyKind::Static)
    }

    /// What a swept event adds towards a force threshold, in N·s.
    pub(super) fn swept_impulse(&self, event: &SweptEvent) -> Real {
        self.sources.pairs.journal.threshold_impulse(event, &self.sources.pairs.records)
    }

    fn total_swept_impulse(&self) -> Real {
        self.swept.iter().map(|event| self.swept_impulse(event)).sum()
    }

    /// The normal impulse that counts towards the bodies' force threshold, in N·s, without their own swept impacts. It
    /// is summed over their pairs with a threshold flag, or over all static bodies if those are pooled.
    pub(super) fn discrete_impulse(&self) -> Real {
        let ReportSources { pairs, scene, static_impulses, .. } = *self.sources;
        if let Some((side, pooled)) = self.static_side().zip(static_impulses) {
            return pooled[self.bodies[1 - side].index() as usize] as Real - self.total_swept_impulse();
        }
        let touching = self.touching.iter().map(|cached| &pairs.records[cached.key.pair as usize]);
        let counted = touching.filter(|pair| pair.flags.intersects(PairFlags::THRESHOLDS));
        counted.map(|pair| Contact::new(pair, self.bodies[0].index(), &pairs.contacts, scene).normal_impulse()).sum()
    }

    /// Whether an impulse over this step is a force above the lesser of the bodies' thresholds. A static body has none.
    pub(super) fn is_above_threshold(&self, impulse: Real) -> bool {
        let thresholds = self.bodies.map(|body| self.sources.scene.bodies.info(body.index()).force_threshold);
        impulse / self.sources.duration
            > self.static_side().map_or(min(thresholds[0], thresholds[1]), |side| thresholds[1 - side])
    }

    /// Begins the report and writes its discrete entries, unless the bodies have nothing to report.
    #[inline(always)]
    pub(super) fn write_discrete<'s>(
        &self,
        found: &[PairEvents],
        patches: &mut PatchWriter,
        buffer: &'s mut ReportBuffer,
    ) -> Option<ReportBuilder<'s>> {
        let (pairs, table) = (self.sources.pairs, self.sources.scene.bodies);
        let (bodies, flags) = match self.losses.last() {
            None if found.is_empty() && self.swept.is_empty() => return None,
            None => (self.bodies.map(|body| table.info(body.index()).tag), ReportFlags::empty()),
            // A body that still exists is shown as it is now, and a removed one as it was when the touch was lost.
            Some(loss) => {
                let now = self.bodies.map(|body| table.live_tag(body));
                let removed = u8::from(now[0].is_none()) | u8::from(now[1].is_none()) << 1;
                let tags = [now[0].unwrap_or(loss.bodies[0]), now[1].unwrap_or(loss.bodies[1])];
                (tags, ReportFlags::from_bits_retain(removed))
            }
        };
        let (by_edit, by_separation) =
            self.losses.split_at(self.losses.partition_point(|loss| loss.cause == LossCause::Edit));
        let any_begins = found.iter().any(|pair| pair.events.contains(ContactEvents::TOUCH_FOUND));
        let needs_flags = (any_begins || !self.losses.is_empty()) && flags.is_empty();
        let mut any_touch = if needs_flags { self.any_touch() } else { AnyTouch::default() };
        any_touch.before |= !by_separation.is_empty();

        let mut report = buffer.begin_report(bodies, flags);
        self.write_losses(by_edit, !any_touch.before, &mut report);
        let (mut is_first_touch, mut has_extra_data) = (!any_touch.before, false);
        for &PairEvents { pair, position, events } in found {
            let pair = &pairs.records[pair as usize];
            if pair.flags.intersects(PairFlags::EXTRA_DATA) && !std::mem::replace(&mut has_extra_data, true) {
                let wanted = found.iter().map(|other| pairs.records[other.pair as usize].flags).collect();
                self.write_discrete_extra_data(wanted, &mut report);
            }
            let is_first = events.contains(ContactEvents::TOUCH_FOUND) && std::mem::take(&mut is_first_touch);
            let flags = if is_first { EntryFlags::ACTOR_PAIR_HAS_FIRST_TOUCH } else { EntryFlags::empty() };
            report.entry(self.touching[position].shapes, events, flags);
            if events != ContactEvents::THRESHOLD_FORCE_LOST {
                patches.queue(&self.touching[position], self.sources, &mut report);
            }
        }
        self.write_losses(by_separation, !any_touch.after, &mut report);
        Some(report)
    }

    /// Writes lost touches. If they leave the bodies with no touch, the last of them is flagged so.
    #[inline(always)]
    fn write_losses(&self, losses: &[LostTouch], leaves_no_touch: bool, report: &mut ReportBuilder<'_>) {
        let last = losses.iter().rposition(|loss| loss.events.contains(ContactEvents::TOUCH_LOST));
        for (position, loss) in losses.iter().enumerate().filter(|(_, loss)| !loss.events.is_empty()) {
            let mut flags = EntryFlags::from_bits_retain(self.sources.scene.colliders.removed_bits(loss.shapes));
            flags.set(EntryFlags::ACTOR_PAIR_LOST_TOUCH, leaves_no_touch && Some(position) == last);
            report.entry(loss.shapes, loss.events, flags);
        }
    }

    /// Writes the extra data that all the discrete entries share: the poses and velocities with which the step began,
    /// and the velocities after the solver.
    fn write_discrete_extra_data(&self, wanted: PairFlags, report: &mut ReportBuilder<'_>) {
        let (ReportSources { details, scene, .. }, bodies) = (self.sources, self.bodies.map(Handle::index));
        let before = bodies.map(|body| scene.bodies.velocities[body as usize]);
        let after = bodies.map(|body| details.solved_velocity(body));
        write_extra_data(wanted, (0, 0.0), [before, after], bodies.map(|body| details.pose(body)), report);
    }

    fn any_touch(&self) -> AnyTouch {
        let (ReportSources { pairs, scene, .. }, bodies) = (self.sources, self.bodies.map(Handle::index));
        let mut any = AnyTouch::default();
        let mut include = |pair: &Pair| {
            any.after = true;
            any.before |= pair.touch.found_step != pairs.journal.step;
        };
        // Two bodies of one shape each have one pair, which is either on the list or lost, so there is nothing to
        // search.
        if bodies.iter().all(|&body| scene.colliders.by_body.count(body) == 1)
            && self.losses.iter().all(|loss| loss.cause == LossCause::Separation)
        {
            self.touching.iter().for_each(|cached| include(&pairs.records[cached.key.pair as usize]));
            return any;
        }
        let between = pairs.between(bodies, scene.colliders).map(|index| &pairs.records[index as usize]);
        between.filter(|pair| pair.touch.touching && pair.trigger == NONE).for_each(include);
        any
    }
}

/// Opens a set of extra data for the entries that follow, with those of its items that are `wanted`. The set is marked
/// with a CCD pass, which is 0 for discrete entries, and with the time since the step began.
pub(super) fn write_extra_data(
    wanted: PairFlags,
    (pass, time): (u32, Real),
    velocities: [[Velocity; 2]; 2],
    poses: [Pose; 2],
    report: &mut ReportBuilder<'_>,
) {
    let [before, after] =
        velocities.map(|both| Velocities::new(both.map(|one| one.linear), both.map(|one| one.angular)));
    let items = [
        (PairFlags::PRE_SOLVER_VELOCITY, ExtraItem::PreSolverVelocity(before)),
        (PairFlags::POST_SOLVER_VELOCITY, ExtraItem::PostSolverVelocity(after)),
        (PairFlags::CONTACT_EVENT_POSE, ExtraItem::Pose(Poses::new(poses))),
    ];
    report.open_set(pass, time, items.into_iter().filter(|(flag, _)| wanted.contains(*flag)).map(|(_, item)| item));
}

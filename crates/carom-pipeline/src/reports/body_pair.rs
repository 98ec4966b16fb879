//! The report of one pair of bodies.

use carom_core::{BodyId, BodyKind, Handle, NONE, Velocity};
use carom_events::{ContactEvents, EntryFlags, ExtraItem, Poses, ReportBuilder, ReportFlags, Section, Velocities};
use carom_filter::PairFlags;
use carom_math::{Pose, Real, min};

use super::brief::Brief;
use super::readings::Readings;
use super::{Contact, Sources};
use crate::pairs::{Loss, Pair, Pairs, Phase, SweptEntry, Touch};

/// A pair's state for the next step. It waits until every thread has done reading.
#[derive(Clone, Copy, Debug)]
pub(super) struct Update {
    pub(super) pair: u32,
    pub(super) touch: Touch,
    /// The manifold that vouches for its brief, or `NONE`.
    pub(super) voucher: u32,
}

impl Update {
    #[inline]
    pub(super) fn apply(self, pairs: &mut Pairs) {
        pairs.records[self.pair as usize].touch = self.touch;
        pairs.unsettle(self.pair);
        pairs.contacts.vouch(self.voucher, self.touch.ticket);
    }
}

/// The events of a pair of shapes that touch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Happening {
    pair: u32,
    /// Among the listings of its bodies.
    place: usize,
    events: ContactEvents,
}

/// All that may be reported of two bodies, the lower handle first.
pub(super) struct BodyPair<'a> {
    pub(super) bodies: [BodyId; 2],
    pub(super) briefs: &'a [Brief],
    /// Those caused by edits first.
    pub(super) losses: &'a [Loss],
    /// In the order of time.
    pub(super) swept: &'a [SweptEntry],
    pub(super) sources: &'a Sources<'a>,
}

/// Whether any shapes of the two bodies touched, reported or not (rule R3).
#[derive(Clone, Copy, Default)]
struct Touched {
    after_edits: bool,
    now: bool,
}

impl BodyPair<'_> {
    /// Moves each listed pair's state on by a step, and replaces `happenings` with the events that were asked for.
    #[inline(always)]
    pub(super) fn decide(&self, happenings: &mut Vec<Happening>, updates: &mut Vec<Update>) {
        happenings.clear();
        let pairs = self.sources.pairs;
        let (step, mut above) = (pairs.journal.step, None);
        for (place, brief) in self.briefs.iter().enumerate() {
            let pair = &pairs.records[brief.gist.pair as usize];
            let (mut touch, awake) = (pair.touch, pair.has_awake_body(self.sources.colliders));
            let mut events = ContactEvents::empty();
            events.set(ContactEvents::TOUCH_FOUND, touch.found_in == step);
            events.set(ContactEvents::TOUCH_PERSISTS, touch.found_in != step && touch.persists && awake);
            if awake && pair.flags.intersects(PairFlags::THRESHOLDS) {
                let [before_sweeps, in_all] = *above.get_or_insert_with(|| {
                    let (load, swept) = (self.discrete_load(), self.swept.iter().map(|entry| self.swept_load(entry)));
                    [load, load + swept.sum::<Real>()].map(|load| self.is_above_threshold(load))
                });
                // An impact that lifts the force above carries that event itself (rule R22).
                let now = if touch.above { in_all } else { before_sweeps };
                events |= match (std::mem::replace(&mut touch.above, now), now) {
                    (false, true) => ContactEvents::THRESHOLD_FORCE_FOUND,
                    (true, true) if touch.muted_in != step => ContactEvents::THRESHOLD_FORCE_PERSISTS,
                    (true, false) => ContactEvents::THRESHOLD_FORCE_LOST,
                    _ => ContactEvents::empty(),
                };
            }
            if !(awake && pair.reports_each_step()) {
                touch.ticket = 0;
            }
            events &= pair.flags.into();
            if !events.is_empty() {
                happenings.push(Happening { pair: brief.gist.pair, place, events });
            }
            let holds = self.briefs.len() == 1 && brief.may_hold(pairs);
            updates.push(Update {
                pair: brief.gist.pair,
                touch,
                voucher: if holds { brief.gist.manifold } else { NONE },
            });
        }
    }

    /// Which of the bodies is static, if one is.
    fn fixed_side(&self) -> Option<usize> {
        self.bodies
            .iter()
            .position(|body| self.sources.colliders.owners[body.index() as usize].kind == BodyKind::Static)
    }

    /// The sum of rules R17 and R18, without these bodies' own impacts.
    pub(super) fn discrete_load(&self) -> Real {
        let Sources { pairs, colliders, motion, static_loads, .. } = *self.sources;
        if let Some((side, loads)) = self.fixed_side().zip(static_loads) {
            return loads[self.bodies[1 - side].index() as usize] as Real
                - self.swept.iter().map(|entry| self.swept_load(entry)).sum::<Real>();
        }
        let listed = self.briefs.iter().map(|brief| &pairs.records[brief.gist.pair as usize]);
        let summed = listed.filter(|pair| pair.flags.intersects(PairFlags::THRESHOLDS));
        summed
            .map(|pair| {
                Contact::new(pair, self.bodies[0].index(), &pairs.contacts, colliders, motion.placements).load()
            })
            .sum()
    }

    /// Rules R16 and R19.
    pub(super) fn is_above_threshold(&self, load: Real) -> bool {
        let thresholds = self.bodies.map(|body| self.sources.colliders.owners[body.index() as usize].force_threshold);
        load / self.sources.motion.duration
            > self.fixed_side().map_or(min(thresholds[0], thresholds[1]), |side| thresholds[1 - side])
    }

    /// Writes the discrete entries, and returns the report unless the bodies have nothing to say.
    #[inline(always)]
    pub(super) fn write<'s>(
        &self,
        happenings: &[Happening],
        readings: &mut Readings,
        section: &'s mut Section,
    ) -> Option<ReportBuilder<'s>> {
        let pairs = self.sources.pairs;
        let owners = &self.sources.colliders.owners;
        let (bodies, flags) = match self.losses.last() {
            None if happenings.is_empty() && self.swept.is_empty() => return None,
            None => (self.bodies.map(|body| owners[body.index() as usize].tag), ReportFlags::empty()),
            // A body that is still there is shown as it is now.
            Some(loss) => {
                let now = self.bodies.map(|body| self.sources.colliders.live_owner(body).map(|owner| owner.tag));
                let gone = u8::from(now[0].is_none()) | u8::from(now[1].is_none()) << 1;
                (
                    [now[0].unwrap_or(loss.bodies[0]), now[1].unwrap_or(loss.bodies[1])],
                    ReportFlags::from_bits_retain(gone),
                )
            }
        };
        let (by_edits, by_motion) = self.losses.split_at(self.losses.partition_point(|loss| loss.phase == Phase::Edit));
        let finds = happenings.iter().any(|happening| happening.events.contains(ContactEvents::TOUCH_FOUND));
        let mut touched = if (finds || !self.losses.is_empty()) && flags.is_empty() {
            self.touched(pairs)
        } else {
            Touched::default()
        };
        touched.after_edits |= !by_motion.is_empty();

        let mut report = section.begin_report(bodies, flags);
        self.write_losses(by_edits, !touched.after_edits, &mut report);
        let (mut first_touch, mut has_set) = (!touched.after_edits, false);
        for &Happening { pair, place, events } in happenings {
            let pair = &pairs.records[pair as usize];
            if pair.flags.intersects(PairFlags::EXTRA_DATA) && !std::mem::replace(&mut has_set, true) {
                let wanted = happenings.iter().map(|happening| pairs.records[happening.pair as usize].flags).collect();
                self.open_discrete_set(wanted, &mut report);
            }
            let is_first = events.contains(ContactEvents::TOUCH_FOUND) && std::mem::take(&mut first_touch);
            report.entry(
                self.briefs[place].shapes,
                events,
                if is_first { EntryFlags::ACTOR_PAIR_HAS_FIRST_TOUCH } else { EntryFlags::empty() },
            );
            if events != ContactEvents::THRESHOLD_FORCE_LOST {
                readings.order(&self.briefs[place], self.sources, &mut report);
            }
        }
        self.write_losses(by_motion, !touched.now, &mut report);
        Some(report)
    }

    #[inline(always)]
    fn write_losses(&self, losses: &[Loss], leaves_none: bool, report: &mut ReportBuilder<'_>) {
        let last =
            losses.iter().rposition(|loss| loss.events.contains(ContactEvents::TOUCH_LOST)).filter(|_| leaves_none);
        for (place, loss) in losses.iter().enumerate().filter(|(_, loss)| !loss.events.is_empty()) {
            let mut flags = EntryFlags::from_bits_retain(self.sources.colliders.gone_bits(loss.shapes));
            flags.set(EntryFlags::ACTOR_PAIR_LOST_TOUCH, Some(place) == last);
            report.entry(loss.shapes, loss.events, flags);
        }
    }

    /// Rule R33.
    fn open_discrete_set(&self, wanted: PairFlags, report: &mut ReportBuilder<'_>) {
        let (Sources { details, motion, .. }, bodies) = (self.sources, self.bodies.map(Handle::index));
        let velocities =
            [bodies.map(|body| motion.velocities[body as usize]), bodies.map(|body| details.solved_velocity(body))];
        open_set(wanted, (0, 0.0), velocities, bodies.map(|body| details.pose(body)), report);
    }

    fn touched(&self, pairs: &Pairs) -> Touched {
        let (of_body, bodies) = (&self.sources.colliders.of_body, self.bodies.map(Handle::index));
        let mut touched = Touched::default();
        let mut note = |pair: &Pair| {
            touched.now = true;
            touched.after_edits |= pair.touch.found_in != pairs.journal.step;
        };
        // Two lone shapes have one pair, which is either listed or lost.
        if bodies.iter().all(|&body| of_body.count(body) == 1)
            && self.losses.iter().all(|loss| loss.phase == Phase::Discrete)
        {
            self.briefs.iter().for_each(|brief| note(&pairs.records[brief.gist.pair as usize]));
            return touched;
        }
        let between = pairs.between(bodies, self.sources.colliders).map(|index| &pairs.records[index as usize]);
        between.filter(|pair| pair.touch.touching && pair.trigger == NONE).for_each(note);
        touched
    }
}

/// Opens a set, for a pass and a time, with the items that are `wanted` (rules R27, R28 and R31).
pub(super) fn open_set(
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

//! What a page shows of one step's events. A force is the mean over the step, in newtons.

use std::collections::BTreeMap;

use carom_core::{BodyId, JointId};
use carom_events::{ContactEvents, Events, JointEnding};
use carom_math::{Real, Vec3};

/// The most contact points that are kept of a step: the strongest.
pub(crate) const MAX_POINTS: usize = 1000;

/// The timeline's kinds of event, in the words of `carom events`. The first word is what its `--kind` takes.
pub(crate) const EVENT_LABELS: [&str; 9] = [
    "found",
    "lost",
    "ccd",
    "force-found",
    "force-lost",
    "trigger found",
    "trigger lost",
    "joint broke",
    "joint went with its body",
];
/// The first five.
const CONTACT_KINDS: [ContactEvents; 5] = [
    ContactEvents::TOUCH_FOUND,
    ContactEvents::TOUCH_LOST,
    ContactEvents::TOUCH_CCD,
    ContactEvents::THRESHOLD_FORCE_FOUND,
    ContactEvents::THRESHOLD_FORCE_LOST,
];
const TRIGGER_FOUND: u32 = 5;
const TRIGGER_LOST: u32 = 6;
const JOINT_BROKE: u32 = 7;
const JOINT_WENT: u32 = 8;

/// One row of the list. It has all that one entry reports, so an impact that begins a touch is there once.
pub(crate) struct TimelineEvent {
    /// One bit for each of [`EVENT_LABELS`].
    pub(crate) kinds: u32,
    pub(crate) bodies: [BodyId; 2],
    pub(crate) force: Option<Real>,
    /// Of a swept impact, in seconds since the step began.
    pub(crate) time: Option<Real>,
    pub(crate) place: Option<Vec3>,
    pub(crate) joint: Option<JointId>,
}

impl TimelineEvent {
    fn new(kinds: u32, bodies: [BodyId; 2]) -> Self {
        Self { kinds, bodies, force: None, time: None, place: None, joint: None }
    }
}

/// What two bodies do to each other.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PairForce {
    /// On the first, with friction.
    pub(crate) net: Vec3,
    /// The sum of the sizes of the points' forces, so that the two sides of a clamp do not cancel.
    pub(crate) normal: Real,
    pub(crate) friction: Real,
}

pub(crate) struct DrawnPoint {
    pub(crate) position: Vec3,
    pub(crate) normal: Vec3,
    pub(crate) force: Real,
}

#[derive(Default)]
pub(crate) struct StepEvents {
    pub(crate) timeline: Vec<TimelineEvent>,
    pub(crate) points: Vec<DrawnPoint>,
    /// Of each pair of bodies that reported points.
    pub(crate) forces: BTreeMap<[BodyId; 2], PairForce>,
    /// Those pairs that reported a touch going on.
    pub(crate) persisting: Vec<[BodyId; 2]>,
    /// For each body, the time of each swept impact and where the body then was, earliest first.
    pub(crate) impacts: BTreeMap<BodyId, Vec<(Real, Vec3)>>,
    pub(crate) has_all_points: bool,
}

impl StepEvents {
    pub(crate) fn new(events: &Events, timestep: Real) -> Self {
        let mut step = Self::default();
        for (time, report, index) in events.entries_in_time_order() {
            let (entry, bodies) = (report.entry(index), report.bodies().map(|body| body.id()));
            let reported = (0..).zip(CONTACT_KINDS).filter(|&(_, event)| entry.events().contains(event));
            let kinds = reported.fold(0, |bits, (kind, _)| bits | 1 << kind);
            let force = (entry.points().len() > 0).then(|| entry.normal_impulse().norm() / timestep);
            if kinds != 0 {
                step.timeline.push(TimelineEvent {
                    force,
                    time,
                    place: entry.centre(),
                    ..TimelineEvent::new(kinds, bodies)
                });
            }
            if force.is_some() {
                let sum = step.forces.entry(bodies).or_default();
                sum.net += (entry.normal_impulse() + entry.friction_impulse()) / timestep;
                sum.friction += entry.friction_impulse().norm() / timestep;
                for point in entry.points() {
                    let force = point.impulse().norm() / timestep;
                    sum.normal += force;
                    step.points.push(DrawnPoint { position: point.position(), normal: point.normal(), force });
                }
                step.persisting.extend(entry.events().contains(ContactEvents::TOUCH_PERSISTS).then_some(bodies));
            }
        }
        for report in events.contacts() {
            let bodies = report.bodies().map(|body| body.id());
            for set in report.item_sets().filter(|set| set.pass() > 0) {
                for (body, pose) in bodies.into_iter().zip(set.pose().into_iter().flatten()) {
                    step.impacts.entry(body).or_default().push((set.time(), pose.translation.vector));
                }
            }
        }
        for event in events.triggers() {
            let kind = if event.is_found() { TRIGGER_FOUND } else { TRIGGER_LOST };
            step.timeline.push(TimelineEvent::new(1 << kind, [event.other_body().id(), event.trigger_body().id()]));
        }
        for event in events.joints() {
            let kind = if event.ending() == JointEnding::Broke { JOINT_BROKE } else { JOINT_WENT };
            let plain = TimelineEvent::new(1 << kind, event.bodies().map(|body| body.id()));
            step.timeline.push(TimelineEvent {
                force: Some(event.force().norm()),
                joint: Some(event.joint().id()),
                ..plain
            });
        }
        step.impacts.values_mut().for_each(|impacts| impacts.sort_by(|a, b| a.0.total_cmp(&b.0)));
        step.has_all_points = step.points.len() <= MAX_POINTS;
        if !step.has_all_points {
            step.points.select_nth_unstable_by(MAX_POINTS, |a, b| b.force.total_cmp(&a.force));
            step.points.truncate(MAX_POINTS);
        }
        step
    }
}

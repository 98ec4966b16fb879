//! What a page shows of one step's events. A force is the mean over the step, in newtons.

use std::collections::BTreeMap;

use carom_core::BodyId;
use carom_events::{ContactEvents, Events};
use carom_math::{Real, Vec3};

/// The most contact points that are kept of a step: the strongest.
pub(crate) const MAX_POINTS: usize = 1000;

/// The labels of the timeline's kinds of event. A kind is an index into these.
pub(crate) const EVENT_LABELS: [&str; 8] =
    ["found", "lost", "ricochet", "force found", "force lost", "enter", "leave", "joint"];
/// The first five kinds.
const CONTACT_KINDS: [ContactEvents; 5] = [
    ContactEvents::TOUCH_FOUND,
    ContactEvents::TOUCH_LOST,
    ContactEvents::TOUCH_CCD,
    ContactEvents::THRESHOLD_FORCE_FOUND,
    ContactEvents::THRESHOLD_FORCE_LOST,
];
const ENTER: u32 = 5;
const LEAVE: u32 = 6;
const JOINT: u32 = 7;

pub(crate) struct TimelineEvent {
    pub(crate) kind: u32,
    pub(crate) bodies: [BodyId; 2],
    pub(crate) force: Real,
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
    /// The force on the first of each pair of bodies that reported.
    pub(crate) forces: BTreeMap<[BodyId; 2], Vec3>,
    /// For each body, the time of each swept impact and where the body then was, earliest first.
    pub(crate) impacts: BTreeMap<BodyId, Vec<(Real, Vec3)>>,
    pub(crate) has_all_points: bool,
}

impl StepEvents {
    pub(crate) fn new(events: &Events, timestep: Real) -> Self {
        let mut step = Self::default();
        for report in events.contacts() {
            let bodies = report.bodies().map(|body| body.id());
            step.forces.insert(bodies, report.total_impulse() / timestep);
            for entry in report.entries() {
                for (kind, _) in (0..).zip(CONTACT_KINDS).filter(|&(_, event)| entry.events().contains(event)) {
                    step.timeline.push(TimelineEvent { kind, bodies, force: entry.normal_impulse().norm() / timestep });
                }
                step.points.extend(entry.points().map(|point| DrawnPoint {
                    position: point.position(),
                    normal: point.normal(),
                    force: point.impulse().norm() / timestep,
                }));
            }
            for set in report.item_sets().filter(|set| set.pass() > 0) {
                for (body, pose) in bodies.into_iter().zip(set.pose().into_iter().flatten()) {
                    step.impacts.entry(body).or_default().push((set.time(), pose.translation.vector));
                }
            }
        }
        step.timeline.extend(events.triggers().iter().map(|event| TimelineEvent {
            kind: if event.is_found() { ENTER } else { LEAVE },
            bodies: [event.other_body().id(), event.trigger_body().id()],
            force: 0.0,
        }));
        step.timeline.extend(events.joints().iter().map(|event| TimelineEvent {
            kind: JOINT,
            bodies: event.bodies().map(|body| body.id()),
            force: event.force().norm(),
        }));
        step.impacts.values_mut().for_each(|impacts| impacts.sort_by(|a, b| a.0.total_cmp(&b.0)));
        step.has_all_points = step.points.len() <= MAX_POINTS;
        if !step.has_all_points {
            step.points.select_nth_unstable_by(MAX_POINTS, |a, b| b.force.total_cmp(&a.force));
            step.points.truncate(MAX_POINTS);
        }
        step
    }
}

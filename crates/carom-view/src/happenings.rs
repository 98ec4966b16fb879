//! What a page shows of one step's events.

use std::collections::BTreeMap;

use carom_core::BodyId;
use carom_events::{ContactEvents, Events};
use carom_math::{Real, Vec3};

/// The most contact points that are kept of a step: the strongest.
pub(crate) const MAX_POINTS: usize = 1000;

/// The kinds on the timeline, in the order of their numbers.
pub(crate) const KINDS: [&str; 8] =
    ["found", "lost", "ricochet", "force found", "force lost", "enter", "leave", "joint"];
const OF_CONTACTS: [ContactEvents; 5] = [
    ContactEvents::TOUCH_FOUND,
    ContactEvents::TOUCH_LOST,
    ContactEvents::TOUCH_CCD,
    ContactEvents::THRESHOLD_FORCE_FOUND,
    ContactEvents::THRESHOLD_FORCE_LOST,
];
const ENTER: usize = 5;
const JOINT: usize = 7;

#[derive(Default)]
pub(crate) struct Happenings {
    /// Each one's kind, its bodies, and its mean force in newtons.
    pub(crate) listed: Vec<(usize, [BodyId; 2], Real)>,
    /// Each point's position, its normal and its mean force.
    pub(crate) points: Vec<(Vec3, Vec3, Real)>,
    /// The mean force on the first of each pair of bodies that reported.
    pub(crate) forces: BTreeMap<[BodyId; 2], Vec3>,
    /// For each body, the time of each swept impact and where the body then was.
    pub(crate) turns: BTreeMap<BodyId, Vec<(Real, Vec3)>>,
    pub(crate) has_all_points: bool,
}

impl Happenings {
    pub(crate) fn of(events: &Events, timestep: Real) -> Self {
        let mut all = Self::default();
        for report in events.contacts() {
            let bodies = report.bodies().map(|body| body.id());
            all.forces.insert(bodies, report.total_impulse() / timestep);
            for entry in report.entries() {
                let kinds = (0..OF_CONTACTS.len()).filter(|&kind| entry.events().contains(OF_CONTACTS[kind]));
                all.listed.extend(kinds.map(|kind| (kind, bodies, entry.normal_impulse().norm() / timestep)));
                all.points.extend(
                    entry.points().map(|point| (point.position(), point.normal(), point.impulse().norm() / timestep)),
                );
            }
            for set in report.item_sets().filter(|set| set.pass() > 0) {
                for (body, pose) in bodies.into_iter().zip(set.pose().into_iter().flatten()) {
                    all.turns.entry(body).or_default().push((set.time(), pose.translation.vector));
                }
            }
        }
        for event in events.triggers() {
            all.listed.push((
                ENTER + usize::from(!event.is_found()),
                [event.other_body().id(), event.trigger_body().id()],
                0.0,
            ));
        }
        all.listed.extend(
            events.joints().iter().map(|event| (JOINT, event.bodies().map(|body| body.id()), event.force().norm())),
        );
        all.turns.values_mut().for_each(|turns| turns.sort_by(|a, b| a.0.total_cmp(&b.0)));
        all.has_all_points = all.points.len() <= MAX_POINTS;
        if !all.has_all_points {
            all.points.select_nth_unstable_by(MAX_POINTS, |a, b| b.2.total_cmp(&a.2));
            all.points.truncate(MAX_POINTS);
        }
        all
    }
}

//! The response to a hit. It is worked out apart from the history, so that any thread can do it ahead of its turn.

use std::cell::RefCell;

use carom_core::Velocity;
use carom_math::{Real, Vec3, max};
use carom_narrowphase::Spot;

use crate::course::{Course, HeldImpact, Law, Mobility, Rules};
use crate::history::{Rooms, StoredImpact, StoredSegment};
use crate::hit::{ContactRegion, Hit};
use crate::impact::{Impact, impact_without_impulse};
use crate::impulse::BodyPair;
use crate::paths::Paths;
use crate::queue::Progress;
use crate::segment::Segment;
use crate::stop::stop_one;

/// The segments along which two bodies go on, and their impact unless one of them was stopped short of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    segments: [Segment; 2],
    pub(crate) impact: Option<Impact>,
    /// The side of the one that was stopped.
    stopped: Option<u8>,
}

/// What one worker's impacts have done through joints and resting contacts.
#[derive(Debug, Default)]
pub(crate) struct Carried {
    worker: usize,
    velocities: Vec<(u32, Velocity)>,
    /// The new segments of the other bodies that they moved.
    pub(crate) segments: Vec<(u32, Segment)>,
    /// The bodies whose paths they went by.
    pub(crate) read: Vec<u32>,
}

impl Carried {
    pub(crate) fn begin(&mut self, worker: usize) {
        self.worker = worker;
        self.segments.clear();
        self.read.clear();
    }
}

/// Where and how two bodies meet.
struct Strike<'a> {
    bodies: BodyPair,
    spot: Spot,
    points: &'a [Vec3],
    law: Law,
}

impl Outcome {
    /// The two bodies at the time of the hit, with no impulse yet.
    #[inline(always)]
    fn before_impulse(course: &impl Course, hit: &Hit, [first, second]: [&Segment; 2]) -> Self {
        let segments = [
            first.precessed(hit.time, course, hit.pair.bodies[0]),
            second.precessed(hit.time, course, hit.pair.bodies[1]),
        ];
        Self { impact: Some(impact_without_impulse(hit, &segments)), segments, stopped: None }
    }

    /// For bodies that nothing holds, with parameters that do not depend on the hit point.
    #[inline]
    pub(crate) fn with_known_law(
        rules: &Rules,
        course: &impl Course,
        hit: &Hit,
        segments: [&Segment; 2],
        law: &Law,
    ) -> Self {
        let mut outcome = Self::before_impulse(course, hit, segments);
        if let Some((region, bodies)) = outcome.body_pair(rules, course, hit)
            && let Some((segments, impact)) = outcome.if_passes_are_left(rules, course, hit)
        {
            rules.collide(bodies, &region.points, region.spot(region.points[0]), law, segments, impact);
        }
        outcome
    }

    /// For bodies that something may hold, with parameters that do not depend on the hit point.
    pub(crate) fn with_holds(course: &impl Course, paths: Paths<'_>, hit: &Hit, carried: &mut Carried) -> Self {
        let mut outcome = Self::on_paths(course, paths, hit);
        if let Some((region, bodies)) = outcome.body_pair(&paths.chains.rules, course, hit)
            && let Some(law) = hit.known_law(course)
        {
            let strike = Strike { bodies, spot: region.spot(region.points[0]), points: &region.points, law };
            outcome.strike(course, (paths, hit), strike, carried);
        }
        outcome
    }

    /// For any hit, with the parameters that the course gives once it has seen the hit point.
    pub(crate) fn with_course(course: &mut impl Course, paths: Paths<'_>, hit: &Hit, carried: &mut Carried) -> Self {
        let mut outcome = Self::on_paths(course, paths, hit);
        let Some((region, bodies)) = outcome.body_pair(&paths.chains.rules, course, hit) else { return outcome };
        let (mut spot, mut points) = (region.spot(region.points[0]), region.points.clone());
        let law = hit.known_law(course).or_else(|| {
            let offered = region.spot(bodies.centre_of_pressure(&points, region.normal));
            spot = offered;
            let law = course.law(hit.pair.id, outcome.impact?.poses, &mut spot);
            if spot != offered {
                points = [spot.position].into_iter().collect();
            }
            law
        });
        match law {
            Some(law) => outcome.strike(course, (paths, hit), Strike { bodies, spot, points: &points, law }, carried),
            None => outcome.segments[0].passing_through = hit.pair.id,
        }
        outcome
    }

    fn on_paths(course: &impl Course, paths: Paths<'_>, hit: &Hit) -> Self {
        let spares = &mut [None, None];
        Self::before_impulse(
            course,
            hit,
            paths.of_pair(hit.pair.bodies, course, spares).map(|path| path.segment_at(hit.time).0),
        )
    }

    /// Applies the impulse, through whatever holds the bodies.
    fn strike(
        &mut self,
        course: &impl Course,
        (paths, hit): (Paths<'_>, &Hit),
        Strike { mut bodies, spot, points, law }: Strike<'_>,
        carried: &mut Carried,
    ) {
        let (rules, before) = (&paths.chains.rules, |body: u32| paths.segment_at(body, hit.time, course));
        let Some((segments, impact)) = self.if_passes_are_left(rules, course, hit) else { return };
        let (left, normal) = (rules.duration - hit.time, spot.normal);
        let approach = points.iter().fold(0.0, |most, &point| max(-bodies.velocity_at(point).dot(&normal), most));
        let restitution = if approach > rules.least_bounce(segments, normal, &law) { law.restitution() } else { 0.0 };
        let friction = bodies.friction(points[0], normal, &law);
        let read = RefCell::new(&mut carried.read);
        let state = |body: u32| {
            read.borrow_mut().push(body);
            let segment = before(body);
            let (pose, velocity) = segment.state(hit.time);
            let side = hit.pair.bodies.iter().position(|&own| own == body);
            (pose, side.map_or(velocity, |side| impact.before[side]), segment.yields)
        };
        carried.velocities.clear();
        let held = HeldImpact { pair: hit.pair, left, points, normal, friction, restitution };
        let may_transmit = law.is_plain() && course.is_held(&hit.pair);
        let Some((impulse, ticket)) =
            may_transmit.then(|| course.transmit(carried.worker, &held, state, &mut carried.velocities)).flatten()
        else {
            return rules.collide(bodies, points, spot, &law, segments, impact);
        };
        for &(body, velocity) in &carried.velocities {
            if let Some(side) = hit.pair.bodies.iter().position(|&own| own == body) {
                bodies.velocities[side] = velocity;
            } else {
                let segment = before(body).continued(hit.time);
                let mut pushed = segment.pushed(rules, velocity, (Vec3::zeros(), 0.0, false), || None, impact.pass);
                if let Some(stop) = segment.stop {
                    // It takes its share of the blow and stays stopped, so it leaves no support.
                    pushed = pushed.stopped(segment.glide, stop);
                    pushed.lost_support = segment.lost_support;
                }
                carried.segments.push((body, pushed));
            }
        }
        impact.ticket = Some(ticket);
        rules.part(&bodies, (impulse, spot), None, segments, impact);
    }

    /// Stores it, if there is room.
    #[inline(always)]
    pub(crate) fn store(&self, hit: &Hit, (segment_room, impact_room): &mut Rooms<'_>) -> Option<Progress> {
        let mut segments = [None; 2];
        for (stored, (body, segment)) in segments.iter_mut().zip(self.new_segments(hit.pair.bodies)) {
            *stored = Some(StoredSegment::new(body, segment_room.push(segment)?, segment));
        }
        let impact = match &self.impact {
            Some(impact) => Some(StoredImpact { index: impact_room.push(impact)?, pass: impact.pass }),
            None => None,
        };
        Some(Progress::Stored { segments, impact })
    }

    /// The new segments of a pair's bodies. A body that another has only stopped short of goes on as it was, so that
    /// however many stop at it, its own path is not swept again.
    #[inline]
    pub(crate) fn new_segments(&self, bodies: [u32; 2]) -> impl Iterator<Item = (u32, &Segment)> {
        let is_changed = |side: u8, segment: &Segment| {
            self.impact.is_some() || self.stopped == Some(side) || segment.passing_through != carom_core::NONE
        };
        let sides = (0..).zip(bodies.into_iter().zip(&self.segments));
        sides.filter(move |&(side, (_, segment))| segment.yields && is_changed(side, segment)).map(|(_, own)| own)
    }

    /// The contact points and the bodies' state. If the sweep gave up, one body is stopped and there is none. A body that has sunk
    /// into something fixed is given its [lift](ContactRegion::lift).
    #[inline(always)]
    fn body_pair<'a>(
        &mut self,
        rules: &Rules,
        course: &impl Course,
        hit: &'a Hit,
    ) -> Option<(&'a ContactRegion, BodyPair)> {
        let (Some(region), Some(impact)) = (&hit.region, &self.impact) else {
            self.stop_short(rules, course, hit);
            return None;
        };
        let mobility = |side: usize| match self.segments[side].yields {
            true => course.mobility(hit.pair.bodies[side], impact.poses[side].rotation),
            false => Mobility::default(),
        };
        let centres = impact.poses.map(|pose| pose.translation.vector);
        let mobilities = [0, 1].map(mobility);
        let bodies = BodyPair { centres, mobilities, velocities: impact.before };
        let is_rigid = || hit.known_law(course).is_some_and(|law| law.response.stiffness == 0.0);
        if region.lift > 0.0 && hit.pair.solved && !self.segments[1].yields && is_rigid() {
            let free = mobilities[0].inverse_mass.map(|part| Real::from(part > 0.0));
            self.segments[0].glide.start.translation.vector += free.component_mul(&region.normal) * region.lift;
        }
        Some((region, bodies))
    }

    /// The segments and the impact, to fill in. If the bodies may take no more impacts, one is stopped instead.
    #[inline(always)]
    fn if_passes_are_left(
        &mut self,
        rules: &Rules,
        course: &impl Course,
        hit: &Hit,
    ) -> Option<(&mut [Segment; 2], &mut Impact)> {
        let Impact { pair, pass, .. } = *self.impact.as_ref()?;
        if pass > course.passes(pair).unwrap_or(rules.passes)
            || self.segments.iter().any(|segment| segment.stop.is_some())
        {
            self.stop_short(rules, course, hit);
        }
        Some((&mut self.segments, self.impact.as_mut()?))
    }

    #[inline(never)]
    fn stop_short(&mut self, rules: &Rules, course: &impl Course, hit: &Hit) {
        let rotations = self.segments.each_ref().map(|own| own.glide.start.rotation);
        let mobility = |side: usize| course.mobility(hit.pair.bodies[side], rotations[side]);
        let pair = (hit.pair.bodies, &mut self.segments);
        let side = stop_one(pair, rules.duration - hit.time, hit.region.as_ref(), mobility);
        (self.impact, self.stopped) = (None, side.map(|side| side as u8));
        if self.stopped.is_none() {
            self.segments[0].passing_through = hit.pair.id;
        }
    }
}

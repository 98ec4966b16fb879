//! The response to a hit. It is worked out apart from the history, so that any thread can do it ahead of its turn.

use carom_math::Vec3;
use carom_narrowphase::Spot;

use crate::course::{Course, Law, Mobility, Rules};
use crate::hit::{ContactRegion, Hit};
use crate::impact::{Impact, impact_without_impulse, stop_faster_body};
use crate::impulse::BodyPair;
use crate::segment::Segment;

/// The segments along which two bodies go on, and their impact unless one of them was stopped short of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    pub(crate) segments: [Segment; 2],
    pub(crate) impact: Option<Impact>,
}

impl Outcome {
    /// The two bodies at the time of the hit, with no impulse yet.
    #[inline(always)]
    fn before_impulse(hit: &Hit, [first, second]: [&Segment; 2]) -> Self {
        let segments = [first.continued(hit.time), second.continued(hit.time)];
        Self { impact: Some(impact_without_impulse(hit, &segments)), segments }
    }

    /// With parameters that do not depend on the hit point.
    #[inline]
    pub(crate) fn with_known_law(
        rules: &Rules,
        course: &impl Course,
        hit: &Hit,
        segments: [&Segment; 2],
        law: &Law,
    ) -> Self {
        let mut outcome = Self::before_impulse(hit, segments);
        if let Some((region, bodies)) = outcome.body_pair(course, hit) {
            outcome.apply_impulse(rules, bodies, &region.points, region.spot(region.points[0]), law);
        }
        outcome
    }

    /// With the parameters that the course gives once it has seen the hit point.
    pub(crate) fn with_law_from_course(
        rules: &Rules,
        course: &mut impl Course,
        hit: &Hit,
        segments: [&Segment; 2],
    ) -> Self {
        let mut outcome = Self::before_impulse(hit, segments);
        let Some((region, bodies)) = outcome.body_pair(course, hit) else { return outcome };
        let offered = region.spot(bodies.centre_of_pressure(&region.points, region.normal));
        let mut spot = offered;
        match course.law(hit.pair.id, outcome.segments.map(|segment| segment.glide.start), &mut spot) {
            None => outcome.segments[0].passing_through = hit.pair.id,
            Some(law) if spot == offered => outcome.apply_impulse(rules, bodies, &region.points, spot, &law),
            Some(law) => outcome.apply_impulse(rules, bodies, &[spot.position], spot, &law),
        }
        outcome
    }

    /// The contact points and the bodies' state. If the sweep gave up, one body is stopped and there is none.
    #[inline(always)]
    fn body_pair<'a>(&mut self, course: &impl Course, hit: &'a Hit) -> Option<(&'a ContactRegion, BodyPair)> {
        let (Some(region), Some(impact)) = (&hit.region, &self.impact) else {
            self.stop_short(hit.pair.id);
            return None;
        };
        let mobility = |side: usize| match self.segments[side].yields {
            true => course.mobility(hit.pair.bodies[side], impact.poses[side].rotation),
            false => Mobility::default(),
        };
        let centres = impact.poses.map(|pose| pose.translation.vector);
        Some((region, BodyPair { centres, mobilities: [0, 1].map(mobility), velocities: impact.before }))
    }

    #[inline(always)]
    fn apply_impulse(&mut self, rules: &Rules, bodies: BodyPair, points: &[Vec3], spot: Spot, law: &Law) {
        let Some(impact) = &mut self.impact else { return };
        if impact.pass <= rules.passes && self.segments.iter().all(|segment| segment.stopped_at.is_none()) {
            rules.collide(bodies, points, spot, law, &mut self.segments, impact);
        } else {
            let pair = impact.pair;
            self.stop_short(pair);
        }
    }

    fn stop_short(&mut self, pair: u32) {
        *self = Self { segments: stop_faster_body(self.segments, pair), impact: None };
    }
}

//! What comes of a hit. It is worked out apart from the history, so that any thread can do it ahead of its turn.

use carom_math::Vec3;

use crate::impact::{halted, untouched};
use crate::impulse::Encounter;
use crate::leg::Leg;
use crate::search::{Hit, Region};
use crate::{Course, Impact, Law, Mobility, Rules, Spot};

/// The legs along which two bodies go on, and their impact unless one of them was stopped short of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    pub(crate) legs: [Leg; 2],
    pub(crate) impact: Option<Impact>,
}

impl Outcome {
    /// Two bodies that have come to a hit along these legs, and feel nothing yet.
    #[inline(always)]
    fn begun(hit: &Hit, [first, second]: [&Leg; 2]) -> Self {
        let legs = [first.continued(hit.time), second.continued(hit.time)];
        Self { impact: Some(untouched(hit, &legs)), legs }
    }

    /// Under a law that does not depend on the spot.
    #[inline]
    pub(crate) fn by_law(rules: &Rules, course: &impl Course, hit: &Hit, legs: [&Leg; 2], law: &Law) -> Self {
        let mut outcome = Self::begun(hit, legs);
        if let Some((region, bodies)) = outcome.encounter(course, hit) {
            outcome.strike(rules, bodies, &region.points, region.spot(region.points[0]), law);
        }
        outcome
    }

    /// Under the law that the course gives once it has seen the spot.
    pub(crate) fn by_asking(rules: &Rules, course: &mut impl Course, hit: &Hit, legs: [&Leg; 2]) -> Self {
        let mut outcome = Self::begun(hit, legs);
        let Some((region, bodies)) = outcome.encounter(course, hit) else { return outcome };
        let offered = region.spot(bodies.centre_of_pressure(&region.points, region.normal));
        let mut spot = offered;
        match course.law(hit.pair.id, outcome.legs.map(|leg| leg.glide.start), &mut spot) {
            None => outcome.legs[0].through = hit.pair.id,
            Some(law) if spot == offered => outcome.strike(rules, bodies, &region.points, spot, &law),
            Some(law) => outcome.strike(rules, bodies, &[spot.position], spot, &law),
        }
        outcome
    }

    /// Where and how the bodies meet. If the sweep could not tell, one is stopped.
    #[inline(always)]
    fn encounter<'a>(&mut self, course: &impl Course, hit: &'a Hit) -> Option<(&'a Region, Encounter)> {
        let (Some(region), Some(impact)) = (&hit.region, &self.impact) else {
            self.halt(hit.pair.id);
            return None;
        };
        let mobility = |side: usize| match self.legs[side].yields {
            true => course.mobility(hit.pair.bodies[side], impact.poses[side].rotation),
            false => Mobility::default(),
        };
        let centres = impact.poses.map(|pose| pose.translation.vector);
        Some((region, Encounter { centres, mobilities: [0, 1].map(mobility), velocities: impact.before }))
    }

    #[inline(always)]
    fn strike(&mut self, rules: &Rules, bodies: Encounter, points: &[Vec3], spot: Spot, law: &Law) {
        let Some(impact) = &mut self.impact else { return };
        if impact.pass <= rules.passes && self.legs.iter().all(|leg| leg.stopped_at.is_none()) {
            rules.collide(bodies, points, spot, law, &mut self.legs, impact);
        } else {
            let pair = impact.pair;
            self.halt(pair);
        }
    }

    fn halt(&mut self, pair: u32) {
        *self = Self { legs: halted(self.legs, pair), impact: None };
    }
}

//! One impact, and the segments that follow it.

use carom_core::{NONE, Velocity};
use carom_math::{Pose, Real, Vec3, max, min};
use carom_narrowphase::Spot;

use crate::course::{Impulse, Law, Rules, SweptPair};
use crate::hit::Hit;
use crate::impulse::BodyPair;
use crate::segment::Segment;

/// A meeting of two shapes within a step. Each array of two is in the pair's order.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Impact {
    /// The pair's [`id`](crate::SweptPair::id).
    pub pair: u32,
    /// Its bodies.
    pub bodies: [u32; 2],
    /// In seconds since the step began.
    pub time: Real,
    /// One more than the most impacts that had pushed either body before it.
    pub pass: u32,
    /// The poses of the bodies' centres of mass. They and the hit point are measured from the first body's
    /// [origin](crate::Course::origin).
    pub poses: [Pose; 2],
    /// The bodies' velocities just before it.
    pub before: [Velocity; 2],
    /// The bodies' velocities just after it.
    pub after: [Velocity; 2],
    /// The hit point, unless the shapes were let pass through each other.
    pub spot: Option<Spot>,
    /// On the first body, in N·s.
    pub normal_impulse: Real,
    /// On the first body, in N·s.
    pub friction_impulse: Vec3,
    /// What [`Course::transmit`](crate::Course::transmit) returned for it, if it did.
    pub ticket: Option<u32>,
    pub(crate) key: u64,
}

impl Impact {
    /// One to fill a list with.
    pub(crate) fn blank() -> Self {
        let pair = SweptPair { id: NONE, key: 0, bodies: [NONE; 2], solved: false };
        let hit = Hit { pair, time: 0.0, moment: 0.0, region: None };
        impact_without_impulse(&hit, &[Segment::still(Pose::identity(), Vec3::zeros()); 2])
    }
}

/// An impact that does nothing, between bodies at the starts of these segments.
#[inline(always)]
pub(crate) fn impact_without_impulse(Hit { pair, time, .. }: &Hit, segments: &[Segment; 2]) -> Impact {
    let states = segments.each_ref().map(|segment| segment.state(*time));
    let velocities = states.map(|(_, velocity)| velocity);
    Impact {
        pair: pair.id,
        bodies: pair.bodies,
        time: *time,
        pass: segments[0].passes.max(segments[1].passes) + 1,
        poses: [states[0].0, segments[1].seen_from(&segments[0], states[1].0)],
        before: velocities,
        after: velocities,
        spot: None,
        normal_impulse: 0.0,
        friction_impulse: Vec3::zeros(),
        ticket: None,
        key: pair.key,
    }
}

impl Rules {
    /// The approach speed below which an impact between bodies on these segments does not bounce, in m/s.
    pub(crate) fn least_bounce(&self, segments: &[Segment; 2], normal: Vec3, law: &Law) -> Real {
        let pressing = (segments[1].acceleration - segments[0].acceleration).dot(&normal);
        let by_default = || max(pressing, 0.0) * self.duration / max(law.restitution(), Real::EPSILON);
        self.bounce_threshold.unwrap_or_else(by_default)
    }

    /// A bounce comes from the speed at the moment of the touch, which differs a little from that of the segments. This is
    /// the velocity that the second surface would need to make up for it.
    fn unseen_approach(
        &self,
        [first, second]: &[Segment; 2],
        (normal, approach): (Vec3, Real),
        restitution: Real,
    ) -> Vec3 {
        let to_come = if second.yields { 0.0 } else { first.speed_squared_to_come(normal) };
        let gain = (approach * approach + max(to_come, 0.0)).sqrt() - approach;
        second.lag(self) - first.lag(self) + normal * (gain * restitution / (1.0 + restitution))
    }

    /// Fills in an impact, and turns the segments into those that follow it.
    pub(crate) fn collide(
        &self,
        mut bodies: BodyPair,
        points: &[Vec3],
        spot: Spot,
        law: &Law,
        segments: &mut [Segment; 2],
        impact: &mut Impact,
    ) {
        for (side, mobility) in bodies.mobilities.iter_mut().enumerate() {
            mobility.inverse_mass *= law.scales[0][side];
            mobility.inverse_inertia *= law.scales[1][side];
        }
        let least_bounce = self.least_bounce(segments, spot.normal, law);
        let approach = points.iter().fold(0.0, |most, &point| max(-bodies.velocity_at(point).dot(&spot.normal), most));
        let mut law = *law;
        if law.restitution() > 0.0 && approach > least_bounce {
            law.target_velocity += self.unseen_approach(segments, (spot.normal, approach), law.restitution());
        }
        let mut impulse = bodies.impulse(points, spot.normal, &law, least_bounce);
        if impulse.normal > law.max_impulse {
            (impulse, segments[0].passing_through) = (impulse.scaled(law.max_impulse / impulse.normal), impact.pair);
        }
        bodies.apply_impulse(impulse.position, spot.normal * impulse.normal + impulse.friction);
        self.part(&bodies, (impulse, spot), Some(points), segments, impact);
    }

    /// Fills in an impact that has left the bodies as they are, and turns the segments into those that follow it.
    /// `points` are where the shapes touch, unless something else holds the bodies too.
    #[inline]
    pub(crate) fn part(
        &self,
        bodies: &BodyPair,
        (impulse, spot): (Impulse, Spot),
        points: Option<&[Vec3]>,
        segments: &mut [Segment; 2],
        impact: &mut Impact,
    ) {
        (impact.after, impact.spot) = (bodies.velocities, Some(Spot { position: impulse.position, ..spot }));
        (impact.normal_impulse, impact.friction_impulse) = (impulse.normal, impulse.friction);
        let parting = bodies.velocity_at(impulse.position).dot(&spot.normal);
        let (is_fixed, old_acceleration) = (!segments[1].yields, segments[0].acceleration);
        let surfaces = [(spot.normal, parting, is_fixed), (-spot.normal, parting, false)];
        for (side, segment) in segments.iter_mut().enumerate().filter(|(_, segment)| segment.yields) {
            let support = || points.filter(|_| is_fixed).map(|points| bodies.support(points, spot.normal));
            *segment = segment.pushed(self, bodies.velocities[side], surfaces[side], support, impact.pass);
        }
        // A body that stays on the surface is held up by it for the rest of the step, and one that leaves it no longer is.
        let support = (segments[0].acceleration - old_acceleration).dot(&spot.normal) * (self.duration - impact.time);
        let inverse_mass = bodies.mobilities[0].inverse_mass.dot(&spot.normal.component_mul(&spot.normal));
        if is_fixed && inverse_mass > 0.0 {
            // A body that is knocked off the surface and back, again and again, must not be owed its support each time.
            let regained = max(min(support, segments[0].lost_support.dot(&spot.normal)), 0.0);
            let total = impact.normal_impulse + (support - regained) / inverse_mass;
            impact.normal_impulse = max(total, 0.0);
            segments[0].lost_support += spot.normal * (max(-total, 0.0) * inverse_mass - regained);
        }
    }
}

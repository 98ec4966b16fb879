//! One impact, and the segments that follow it.

use carom_core::Velocity;
use carom_math::{Pose, Real, Vec3};
use carom_narrowphase::Spot;

use crate::course::{Law, Rules};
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
    /// The poses of the bodies' centres of mass.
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
    pub(crate) key: u64,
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
        poses: states.map(|(pose, _)| pose),
        before: velocities,
        after: velocities,
        spot: None,
        normal_impulse: 0.0,
        friction_impulse: Vec3::zeros(),
        key: pair.key,
    }
}

/// Stops the faster of two bodies that still move and can be stopped. If there is none, nothing can keep them apart.
pub(crate) fn stop_faster_body(mut segments: [Segment; 2], pair: u32) -> [Segment; 2] {
    let movers = segments.iter_mut().filter(|segment| segment.yields && segment.stopped_at.is_none());
    match movers.max_by_key(|segment| segment.glide.linear.norm_squared().to_bits()) {
        Some(faster) => *faster = faster.stopped(),
        None => segments[0].passing_through = pair,
    }
    segments
}

impl Rules {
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
        let mut impulse = bodies.impulse(points, spot.normal, law, self.bounce_threshold);
        if impulse.normal > law.max_impulse {
            (impulse, segments[0].passing_through) = (impulse.scaled(law.max_impulse / impulse.normal), impact.pair);
        }
        bodies.apply_impulse(impulse.position, spot.normal * impulse.normal + impulse.friction);
        (impact.after, impact.spot) = (bodies.velocities, Some(Spot { position: impulse.position, ..spot }));
        (impact.normal_impulse, impact.friction_impulse) = (impulse.normal, impulse.friction);
        let (left, parting) = (self.duration - impact.time, bodies.velocity_at(impulse.position).dot(&spot.normal));
        let surfaces = [(spot.normal, parting), (-spot.normal, parting)];
        for (side, segment) in segments.iter_mut().enumerate().filter(|(_, segment)| segment.yields) {
            *segment = segment.pushed(bodies.velocities[side], left, surfaces[side], impact.pass);
        }
    }
}

//! One impact, and the legs that follow it.

use carom_core::Velocity;
use carom_math::{Pose, Real, Vec3};

use crate::impulse::Encounter;
use crate::leg::Leg;
use crate::search::{Hit, Region};
use crate::{Law, Rules, Spot};

/// Two shapes met within a step. Each list of two is in the pair's order.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Impact {
    /// The course's number for the pair.
    pub pair: u32,
    /// Its bodies.
    pub bodies: [u32; 2],
    /// In seconds since the step began.
    pub time: Real,
    /// One more than the most impacts that had pushed either body before it.
    pub pass: u32,
    /// Of the bodies' centres of mass.
    pub poses: [Pose; 2],
    /// Just before it.
    pub before: [Velocity; 2],
    /// Just after it.
    pub after: [Velocity; 2],
    /// Where it acted, unless it was let pass.
    pub spot: Option<Spot>,
    /// On the first body, in N·s.
    pub normal_impulse: Real,
    /// On the first body, in N·s.
    pub friction_impulse: Vec3,
    pub(crate) key: u64,
}

impl Region {
    pub(crate) fn spot(&self, position: Vec3) -> Spot {
        Spot { position, normal: self.normal, triangle: self.triangle }
    }
}

/// An impact that does nothing, between bodies at the starts of these legs.
#[inline(always)]
pub(crate) fn untouched(Hit { pair, time, .. }: &Hit, legs: &[Leg; 2]) -> Impact {
    let states = legs.each_ref().map(|leg| leg.state(*time));
    let velocities = states.map(|(_, velocity)| velocity);
    Impact {
        pair: pair.id,
        bodies: pair.bodies,
        time: *time,
        pass: legs[0].passes.max(legs[1].passes) + 1,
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
pub(crate) fn halted(mut legs: [Leg; 2], pair: u32) -> [Leg; 2] {
    let movers = legs.iter_mut().filter(|leg| leg.yields && leg.stopped_at.is_none());
    match movers.max_by_key(|leg| leg.glide.linear.norm_squared().to_bits()) {
        Some(faster) => *faster = faster.stopped(),
        None => legs[0].through = pair,
    }
    legs
}

impl Rules {
    /// Fills in an impact, and turns the legs into those that follow it.
    pub(crate) fn collide(
        &self,
        mut bodies: Encounter,
        points: &[Vec3],
        spot: Spot,
        law: &Law,
        legs: &mut [Leg; 2],
        impact: &mut Impact,
    ) {
        for (side, mobility) in bodies.mobilities.iter_mut().enumerate() {
            mobility.inverse_mass *= law.scales[0][side];
            mobility.inverse_inertia *= law.scales[1][side];
        }
        let mut blow = bodies.blow(points, spot.normal, law, self.bounce_threshold);
        if blow.normal > law.max_impulse {
            (blow, legs[0].through) = (blow.scaled(law.max_impulse / blow.normal), impact.pair);
        }
        bodies.strike(blow.position, spot.normal * blow.normal + blow.friction);
        (impact.after, impact.spot) = (bodies.velocities, Some(Spot { position: blow.position, ..spot }));
        (impact.normal_impulse, impact.friction_impulse) = (blow.normal, blow.friction);
        let (left, parting) = (self.duration - impact.time, bodies.velocity_at(blow.position).dot(&spot.normal));
        let surfaces = [(spot.normal, parting), (-spot.normal, parting)];
        for (side, leg) in legs.iter_mut().enumerate().filter(|(_, leg)| leg.yields) {
            *leg = leg.pushed(bodies.velocities[side], left, surfaces[side], impact.pass);
        }
    }
}

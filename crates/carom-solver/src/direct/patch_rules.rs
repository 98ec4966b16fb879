//! The rules that every contact of the direct solver follows, however it is solved: its friction, and what a step leaves in its
//! manifold.

use carom_core::manifold::{ANCHOR_PERIOD, MAX_POINTS, Manifold};
use carom_core::{MaterialFlags, Response};
use carom_math::Real;

use super::spatial::{Vector3, single, single_vector};
use crate::step::Step;
use crate::tuning::{BLOW_MARGIN, FRICTION_LIMIT_TOLERANCES, GRIP_RECOVERY, KEPT_BLOW, ROUNDING, SLOP};

/// The greatest friction of one of `anchors` anchors, for a unit of the patch's normal impulse.
#[inline]
pub(super) fn friction_coefficient(response: &Response, is_sliding: bool, anchors: usize) -> f64 {
    let coefficient = f64::from(if is_sliding { response.dynamic_friction } else { response.static_friction });
    if anchors == 2 && response.flags.contains(MaterialFlags::IMPROVED_PATCH_FRICTION) {
        0.5 * coefficient
    } else {
        coefficient
    }
}

/// The bias that draws back an anchor on a link, which has drifted this far along a row.
#[inline]
pub(super) fn grip_speed(drift: f64, slop: f64, duration: f64) -> f64 {
    (drift - drift.clamp(-slop, slop)) * (GRIP_RECOVERY / duration)
}

/// Whether an anchor has held in a kick: its impulse is short of its limit, or it has hardly slipped.
#[inline]
pub(super) fn is_gripping(impulse: f64, limit: f64, slip: f64, slop: f64) -> bool {
    impulse < (1.0 - FRICTION_LIMIT_TOLERANCES[0]) * limit || slip < slop
}

/// The impulses of a patch in its last substep and in the whole step. Its cones are its two anchors and its rolling resistance.
#[derive(Debug, Default)]
pub(super) struct PatchLoads {
    pub(super) last_points: [f64; MAX_POINTS],
    pub(super) total_points: [f64; MAX_POINTS],
    pub(super) last_cones: [Vector3; 3],
    pub(super) total_cones: [Vector3; 3],
    /// Whether its anchors may be kept.
    pub(super) held: bool,
    /// The impulse that would stop its bodies, at the speed of the fastest point that arrives in the step.
    pub(super) blow: f64,
    pub(super) overlap: f64,
    pub(super) slop: f64,
}

impl PatchLoads {
    #[inline]
    pub(super) fn write(&self, step: &Step, manifold: &mut Manifold) {
        let is_blow = self.last_points.iter().sum::<f64>() < f64::from(BLOW_MARGIN) * self.blow;
        let lasting = if is_blow { KEPT_BLOW.into() } else { 1.0 };
        let (to_force, per_second) = (lasting / f64::from(step.h), 1.0 / f64::from(step.duration));
        let load = &mut manifold.normal_load;
        for number in 0..MAX_POINTS {
            (load.forces[number], load.impulses[number]) =
                (single(self.last_points[number] * to_force), single(self.total_points[number]));
        }
        let force = |cone: usize| single_vector(self.last_cones[cone] * to_force);
        manifold.friction_force.at_anchors = [force(0), force(1)];
        manifold.friction_force.held = Real::from(self.held);
        // Nothing sinks in here, so an overlap that is left was there to begin with.
        manifold.friction_force.initial_overlap =
            if self.overlap > 2.0 * self.slop { single(self.overlap) } else { 0.0 };
        manifold.friction_impulse.at_anchors = [single_vector(self.total_cones[0]), single_vector(self.total_cones[1])];
        manifold.friction_impulse.per_second = 1.0 / step.duration;
        (manifold.rolling_torque.last, manifold.rolling_torque.mean) =
            (force(2), single_vector(self.total_cones[2] * per_second));
    }
}

/// An anchor's drift, less the whole periods by which its copy on a static body may be off.
#[inline(always)]
pub(super) fn true_drift(drift: Vector3) -> Vector3 {
    let large = 1.5 * f64::from(ANCHOR_PERIOD) / f64::EPSILON;
    drift.map(|part| part - ((part + large) - large))
}

/// The gap that is rounding, between bodies of which the thinner has this size and the longer this reach.
#[inline(always)]
pub(super) fn slop_between(size: f64, reach: f64) -> f64 {
    SLOP * size + ROUNDING * reach
}

/// That for a patch, whose bodies are this far apart. A gap's rounding grows with the terms that it is the sum of.
#[inline(always)]
pub(super) fn patch_slop(between: f64, manifold: &Manifold, offset: Vector3, normal: Vector3) -> f64 {
    between + ROUNDING * (offset.abs().dot(&normal.abs()) + f64::from(manifold.points[0].rest_height.abs()))
}

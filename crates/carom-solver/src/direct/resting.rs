//! Takes a system that is at rest through its step in one substep.
//!
//! While nothing moves, each substep finds the same forces as the last. So a system that begins at rest tries one long substep,
//! and that stands if no body has moved in it.

use carom_core::manifold::Manifold;

use super::body::{Pose, spatial};
use super::spatial::{Vector6, angular, join, linear, max};
use super::system::{Members, System};
use crate::inputs::Inputs;
use crate::joint::Joint;
use crate::step::Step;
use crate::tuning::RESTING_SPEED;

impl System {
    /// Loads a whole island and takes it through a step, if it stays at rest. Returns the step as it was taken.
    pub(super) fn step_at_rest(
        &mut self,
        inputs: &Inputs<'_>,
        members: Members<'_>,
        manifolds: &mut [Manifold],
        joints: &[Joint],
    ) -> Option<Step> {
        // A spring's damping depends on the substep.
        if !begins_at_rest(inputs, members) || manifolds.iter().any(|manifold| manifold.response().stiffness != 0.0) {
            return None;
        }
        let step = inputs.step.in_one_substep();
        self.load(&Inputs { step: &step, ..*inputs }, members, manifolds, joints);
        // The error in velocity that is left must be no greater for the longer kick.
        self.precision.newton /= f64::from(inputs.step.settings.substeps);
        self.bodies.iter_mut().for_each(|body| body.turns_steadily = true);
        self.step(&step);
        let has_stayed =
            members.bodies.iter().zip(&self.poses).zip(&self.problem.velocities).all(|((&body, end), velocity)| {
                let start = Pose::from(&inputs.placements[body as usize]);
                let shift = join(end.position - start.position, 2.0 * (end.rotation * start.rotation.inverse()).imag());
                is_slow(inputs, body, 1.0, velocity) && is_slow(inputs, body, 1.0 / f64::from(step.duration), &shift)
            });
        (has_stayed && !self.is_capped).then_some(step)
    }
}

/// Whether a system has nothing that drives it, and all its bodies are at rest.
pub(super) fn begins_at_rest(inputs: &Inputs<'_>, members: Members<'_>) -> bool {
    // Half the limit keeps a system that is near it from trying in vain in every step.
    let is_at_rest = |&body: &u32| is_slow(inputs, body, 2.0, &spatial(&inputs.velocities[body as usize]));
    members.articulations.is_empty()
        && members.bodies.iter().all(is_at_rest)
        && members.joints.iter().all(|&joint| !inputs.joint_edges[joint as usize].is_driven)
}

/// Whether a body would be at rest with a multiple of this velocity.
fn is_slow(inputs: &Inputs<'_>, body: u32, factor: f64, velocity: &Vector6) -> bool {
    let motion = &inputs.masses[body as usize].motion;
    let (size, most) = (f64::from(motion.size), f64::from(RESTING_SPEED * motion.size) / factor);
    let reach = max(motion.reach.into(), 0.5 * size);
    linear(velocity).norm_squared() + angular(velocity).norm_squared() * (reach * reach) < most * most
}

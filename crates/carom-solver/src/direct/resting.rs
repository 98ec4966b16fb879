//! Takes a system that is at rest through its step in one substep.
//!
//! While nothing moves, each substep finds the same forces as the last. So a system that begins at rest tries one long substep,
//! and that stands if no body has moved in it.

use carom_core::manifold::Manifold;

use super::body::Pose;
use super::members::Members;
use super::spatial::join;
use super::statics::{begins_at_rest, is_slow};
use super::system::System;
use crate::inputs::Inputs;
use crate::joint::Joint;
use crate::step::Step;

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

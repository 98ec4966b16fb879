//! Cuts the substeps of a mechanism shorter, where they are too long for how fast its links turn.
//!
//! A whole island shares nothing with the rest of the world, so it can have its own number of substeps. That is chosen from
//! how the step begins. A chain that snaps taut gives no such warning, so its step is taken again, more finely.

use carom_core::manifold::Manifold;
use carom_math::{Real, max};

use super::members::{Members, Results};
use super::system::System;
use super::tree::lone::LoneTree;
use crate::graph::accuracy::Errors;
use crate::inputs::Inputs;
use crate::joint::Joint;
use crate::step::Step;
use crate::tuning::{
    MAX_ENERGY_GAIN, MAX_ENERGY_LOSS, MAX_JOINT_TRAVEL, MAX_REFINEMENT, MAX_SUBSTEP_SWING, MAX_SUBSTEP_WHIRL,
    MAX_TREE_REFINEMENT, RETRY_REFINEMENT,
};

impl System {
    /// Takes a whole island through a step in the cheapest way that holds, and writes its results.
    pub(super) fn solve_cheaply(
        &mut self,
        inputs: &Inputs<'_>,
        members: Members<'_>,
        joints: &[Joint],
        mut results: Results<'_>,
    ) -> Errors {
        let shortcut = self.statics.hold(inputs, members, joints, &mut results);
        shortcut.or_else(|| self.lone_tree.try_step(inputs, members, &mut results)).unwrap_or_else(|| {
            let step = self.step_finely_enough(inputs, members, results.manifolds, joints);
            self.store(&Inputs { step: &step, ..*inputs }, members, results)
        })
    }

    /// Loads a whole island and takes it through a step. Returns the step as it was taken.
    fn step_finely_enough(
        &mut self,
        inputs: &Inputs<'_>,
        members: Members<'_>,
        manifolds: &mut [Manifold],
        joints: &[Joint],
    ) -> Step {
        if let Some(step) = self.step_at_rest(inputs, members, manifolds, joints) {
            return step;
        }
        let mut step = refine(inputs, members, joints);
        for attempt in 0.. {
            self.load(&Inputs { step: &step, ..*inputs }, members, manifolds, joints);
            self.step(&step);
            let (leak, scale) = (self.leaked_energy, self.energy_scale(&step));
            // A linkage that whips through a dead centre in every step would add up even a small gain.
            let has_gained = leak > MAX_ENERGY_GAIN * scale;
            let has_lost = self.has_cut_corners || -leak > MAX_ENERGY_LOSS * scale;
            if let Some(finer) = finer_for_whirl(&self.problem.forest.speeds, &step, inputs.step) {
                step = finer;
                continue;
            }
            let has_room = step.settings.substeps <= MAX_TREE_REFINEMENT * inputs.step.settings.substeps;
            if !(has_room && (has_gained && attempt < 2 || has_lost && attempt < 1)) {
                break;
            }
            step = step.refined(RETRY_REFINEMENT);
        }
        step
    }

    /// The kinetic energy, and what the links would gain by swinging down.
    fn energy_scale(&self, step: &Step) -> f64 {
        let swing = self.bodies.iter().map(|body| body.mass * body.longest_arm).sum::<f64>();
        0.5 * self.problem.twice_energy(&self.problem.velocities) + swing * f64::from(step.settings.gravity.norm())
    }
}

impl LoneTree {
    /// Takes a whole island through a step and writes its results, if it is a lone tree that this can solve.
    fn try_step(&mut self, inputs: &Inputs<'_>, members: Members<'_>, results: &mut Results<'_>) -> Option<Errors> {
        let ([], [], &[index]) = (members.bodies, members.joints, members.articulations) else { return None };
        let (own, mut step) = (&inputs.articulations[index], refine(inputs, members, &[]));
        if step.joint_travel > MAX_JOINT_TRAVEL[0] && inputs.caution.least_substeps == 0 {
            // Whole multiples change the substep less often, which keeps energy better. But this user has asked for speed.
            let needed = tree_parts(&own.state.velocities, &inputs.step.in_substeps(1));
            step = if needed < MAX_TREE_REFINEMENT {
                step.in_substeps(needed.max(inputs.step.settings.substeps))
            } else {
                step
            };
        }
        loop {
            let finely = &Inputs { step: &step, ..*inputs };
            self.step(finely, own, members.contacts, results.manifolds)?;
            match finer_for_whirl(self.speeds(), &step, inputs.step) {
                Some(finer) => step = finer,
                None => return Some(self.store(finely, own, results.manifolds, &mut results.trees[0])),
            }
        }
    }
}

/// A strong motor can set a light link whirling within a step. If the step that was `taken` ends so, this is the one to take.
fn finer_for_whirl(speeds: &[f64], taken: &Step, asked: &Step) -> Option<Step> {
    let (needed, room) =
        (tree_parts(speeds, taken), MAX_TREE_REFINEMENT * asked.settings.substeps / taken.settings.substeps);
    (needed > 2 && room > 1).then(|| taken.refined(needed.min(room)))
}

/// The step as it should be taken, by how it begins.
fn refine(inputs: &Inputs<'_>, members: Members<'_>, joints: &[Joint]) -> Step {
    let (mut length, mut whirl): (Real, Real) = (0.0, 0.0);
    for joint in members.joints.iter().map(|&index| &joints[index as usize]) {
        let ends = joint.bodies.into_iter().zip(&joint.frames);
        for (body, frame) in ends.filter(|(body, _)| members.bodies.binary_search(body).is_ok()) {
            let (arm, reach) = (frame.position.norm(), inputs.masses[body as usize].motion.reach);
            let spin = inputs.placements[body as usize].rotation.inverse() * inputs.velocities[body as usize].angular;
            // A wheel on its own axle may spin at any rate, since its anchor goes nowhere.
            whirl = max(spin.cross(&frame.position).norm() / (max(arm, reach) + Real::MIN_POSITIVE), whirl);
            length = max(2.0 * max(arm, reach), length);
        }
    }
    let step = inputs.step;
    let swing = if length > 0.0 { (step.settings.gravity.norm() / length).sqrt() } else { 0.0 };
    let parts = (step.h * max(swing / MAX_SUBSTEP_SWING, whirl / MAX_SUBSTEP_WHIRL)) as u32;
    let of_trees =
        members.articulations.iter().map(|&index| tree_parts(&inputs.articulations[index].state.velocities, step));
    let least = inputs.caution.least_substeps.div_ceil(step.settings.substeps);
    step.refined(of_trees.fold(parts.saturating_add(1).min(MAX_REFINEMENT).max(least), u32::max))
}

/// Into how many parts substeps must be cut for joints with these speeds.
fn tree_parts(speeds: &[f64], step: &Step) -> u32 {
    let top =
        speeds.iter().fold(0.0, |most: f64, speed| if speed.is_nan() { f64::INFINITY } else { most.max(speed.abs()) });
    ((top as Real * step.h / step.joint_travel) as u32).saturating_add(1).min(MAX_TREE_REFINEMENT)
}

//! Checks that a tree ends a step with the energy that it was given.
//!
//! Its inertial forces are explicit, so a chain that cracks like a whip, or snaps taut, can make energy out of nothing. What a kick
//! *supplies* is the work of everything but those forces and gravity. A step may be off by as much as was absorbed in it, so the
//! check leaves a robot alone whose dampers and contacts swallow its small errors.

use carom_math::Vec3;

use super::{DirectTree, TreeResult};
use crate::articulation::Articulation;
use crate::direct::spatial::{Vector3, max};
use crate::inputs::Inputs;

/// In joules.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Energy {
    /// What a step ended with, beyond what it began with and was supplied.
    pub(crate) gain: f64,
    /// How much of a gain or a loss is of no account.
    pub(crate) leeway: f64,
    /// To judge that by: the kinetic energy at the start, what was supplied, and what the links would gain by swinging down.
    pub(crate) scale: f64,
}

/// That of impulses on the joints, in a kick that takes their speeds from `start` to `end`.
#[inline(always)]
pub(super) fn work(impulses: &[f64], [start, end]: [&[f64]; 2]) -> f64 {
    0.5 * impulses.iter().zip(start).zip(end).map(|((impulse, old), now)| impulse * (old + now)).sum::<f64>()
}

impl DirectTree {
    /// After a kick between these speeds, in which contacts, plain joints, springs and the like did the work `of_rows`. What
    /// they took is absorbed, unless it `may_return`.
    #[inline(always)]
    pub(super) fn supply(&mut self, of_rows: f64, speeds: [&[f64]; 2], kick: f64, may_return: bool) {
        let supply = of_rows + kick * (work(&self.constant_forces, speeds) + self.pushed_power);
        self.supplied += supply;
        self.leeway += if may_return { 0.0 } else { max(-supply, 0.0) };
    }

    /// A correction that `scale`s these shifts lifts the links for free. This is a bound on what that gives, for a lone tree.
    #[inline]
    pub(super) fn allow_for_correction(&mut self, shifts: &[f64], scale: f64) {
        let each = self.bias.iter().zip(&self.constant_forces).zip(shifts);
        self.leeway += 2.0 * scale * each.map(|((bias, force), shift)| ((bias + force) * shift).abs()).sum::<f64>();
    }

    /// Once the rest of a step's result is stored.
    pub(super) fn measure_energy(&self, inputs: &Inputs<'_>, before: &Articulation, result: &TreeResult) -> Energy {
        let (tree, gravity) = (&*before.tree, inputs.step.settings.gravity.cast::<f64>());
        let (mut twice, mut fall, mut swing) = ([0.0; 2], 0.0, 0.0);
        for ((link, body), end) in before.moving_links().zip(&result.bodies) {
            let (mass, body) = (tree.description().links[link].inertia.mass(), body as usize);
            if mass > 0.0 {
                let roots = inputs.masses[body].inertia.inverse_sqrt_moments;
                let roots: Vector3 = roots.map(|part| if part > 0.0 { 1.0 / f64::from(part) } else { 0.0 });
                let (placement, velocity) = (&inputs.placements[body], &inputs.velocities[body]);
                let of = |linear: Vec3, spin: Vec3| {
                    mass * linear.cast::<f64>().norm_squared() + spin.cast().component_mul(&roots).norm_squared()
                };
                twice[0] += of(velocity.linear, placement.rotation.inverse_transform_vector(&velocity.angular));
                twice[1] += of(end.linear, end.placement.rotation.inverse_transform_vector(&end.angular));
                fall += mass * gravity.dot(&(end.placement.precise_position() - placement.precise_position()));
                swing += mass * f64::from(before.judged_mass(link, inputs.masses).motion.reach);
            }
        }
        for (node, (old, now)) in
            tree.nodes()[1..].iter().zip(before.state.velocities.iter().zip(&result.state.velocities))
        {
            twice = [twice[0] + node.armature * old * old, twice[1] + node.armature * now * now];
        }
        Energy {
            gain: 0.5 * (twice[1] - twice[0]) - fall - self.supplied,
            leeway: self.leeway,
            scale: 0.5 * twice[0] + max(self.supplied + self.leeway, 0.0) + swing * gravity.norm(),
        }
    }
}

//! Keeps a tree of light links stable under a heavy load, as [`crate::direct::tension`] does a chain of free bodies.
//!
//! A link that tension would make zigzag faster than the substeps can follow has its moments of inertia raised for the step. What is
//! added is of the order of h², and is tiny beside the load that calls for it. The tension is that of the last few steps, as the links'
//! changes of momentum show it. A step that turns out to have had much more is taken again.

use carom_articulation::{AddedMoment, LinkJointKind};

use super::forest::Forest;
use super::{DirectTree, TreeResult};
use crate::articulation::Articulation;
use crate::direct::spatial::{linear, max, min};
use crate::inputs::Inputs;
use crate::tuning::{LINK_TENSION_INERTIA, LINK_TENSION_MEMORY, MAX_LINK_STIFFNESS, SNAP_RATIO};

impl DirectTree {
    /// It may change the speeds that the step starts with.
    #[inline]
    pub(super) fn raise_moments(&mut self, inputs: &Inputs<'_>, own: &Articulation, forest: &mut Forest) {
        let (tree, scale, speeds) = (&*own.tree, inertia_per_stiffness(inputs), &mut forest.speeds[self.nodes()]);
        let Self { dynamics, added_moments, strands, bias: changes, .. } = self;
        let brake = inputs.caution.brake;
        added_moments.clear();
        for (index, joint) in tree.joints().iter().enumerate() {
            let (slenderness, kind) = (joint.slenderness(), joint.kind());
            let of_tension = scale * assumed_stiffness(inputs, own, index) - slenderness.inertia;
            let is_braked = brake > 0.0 && matches!(kind, LinkJointKind::Hinge | LinkJointKind::Ball);
            let of_brake = if is_braked { brake * slenderness.span.norm_squared() } else { 0.0 };
            let across = max(of_tension, of_brake);
            if across > 0.0 {
                // A link that twists freely would be set spinning by the least error in moments so much greater than its own.
                let along = if kind == LinkJointKind::Ball { across } else { of_brake };
                added_moments.push(AddedMoment { joint: index, across, along });
            }
        }
        if !added_moments.is_empty() {
            own.pose(dynamics);
            dynamics.add_moments(tree, added_moments);
            dynamics.join_moments(tree, added_moments, brake > 0.0, strands, changes);
            speeds.iter_mut().zip(changes).for_each(|(speed, change)| *speed += std::mem::take(change));
        }
    }

    /// Once the rest of a step's result is stored, adds the stiffness to start the next from, and any tension that was missed.
    pub(super) fn measure_tension(&mut self, inputs: &Inputs<'_>, before: &Articulation, result: &mut TreeResult) {
        let (tree, TreeResult { state, bodies, missed_tension, .. }) = (&*before.tree, result);
        let (gravity, duration) = (inputs.step.settings.gravity, inputs.step.duration);
        let pulls = before.moving_links().zip(&*bodies).map(|((link, body), end)| {
            let falling = gravity - (end.linear - inputs.velocities[body as usize].linear) / duration;
            let force = falling.cast() * tree.description().links[link].inertia.mass() + linear(&state.loads[link]);
            (tree.mounts()[link].frame - 1, force, end.placement.precise_position())
        });
        self.dynamics.find_tension(tree, pulls, &mut self.tensions);

        let (scale, fading) = (inertia_per_stiffness(inputs), 1.0 / (1.0 + f64::from(duration) / LINK_TENSION_MEMORY));
        let (first, mut missed) = (state.warm_start.len() - tree.joints().len(), 0.0);
        for (index, (joint, own)) in tree.joints().iter().zip(&self.tensions).enumerate() {
            let inertia = max(scale * assumed_stiffness(inputs, before, index), joint.slenderness().inertia);
            if scale * own.stiffness > SNAP_RATIO * inertia {
                missed = max(own.force.norm(), missed);
            }
            let remembered = before.state.warm_start[first + index] * fading;
            state.warm_start[first + index] = min(max(own.stiffness, remembered), MAX_LINK_STIFFNESS);
        }
        *missed_tension = missed;
    }
}

#[inline]
fn inertia_per_stiffness(inputs: &Inputs<'_>) -> f64 {
    LINK_TENSION_INERTIA * f64::from(inputs.step.h * inputs.step.h)
}

/// The geometric stiffness of a joint's frame that this step goes by, in N·m.
#[inline(always)]
fn assumed_stiffness(inputs: &Inputs<'_>, Articulation { tree, state, .. }: &Articulation, joint: usize) -> f64 {
    let remembered = state.warm_start[state.warm_start.len() - tree.joints().len() + joint];
    match inputs.caution.tension > 0.0 {
        true => max(inputs.caution.tension * tree.joints()[joint].slenderness().span.norm(), remembered),
        false => remembered,
    }
}

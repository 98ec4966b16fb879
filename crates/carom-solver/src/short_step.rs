//! Keeps a step that is much shorter than those before it from spoiling the warm start.
//!
//! A step starts from the forces of the last substep. In a very short one, taking out a small error in velocity needs a
//! great force, which the next step would apply for far longer. So a change in force is kept only in proportion to the
//! substep's length, which keeps the impulse that it stands for.

use carom_core::manifold::Manifold;
use carom_math::{Real, Vec3};

use crate::joint::Joint;
use crate::tuning::SHORT_STEP;

#[derive(Debug, Default)]
pub(crate) struct ShortStep {
    weight: Real,
    /// All the forces of the warm start, before the step. It is empty if the step is not short.
    forces: Vec<Real>,
}

impl ShortStep {
    /// `weight` is this step's substep over the recent ones.
    pub(crate) fn begin(&mut self, weight: Real, manifolds: &mut [Manifold], joints: &mut [Joint]) {
        self.weight = weight;
        self.forces.clear();
        if weight < SHORT_STEP {
            for_each_force(manifolds, joints, |force| self.forces.push(*force));
        }
    }

    pub(crate) fn end(&self, manifolds: &mut [Manifold], joints: &mut [Joint]) {
        let mut old = self.forces.iter();
        if self.weight < SHORT_STEP {
            for_each_force(manifolds, joints, |force| {
                *force = old.next().map_or(*force, |old| old + (*force - old) * self.weight);
            });
            // An anchor that the step has dropped hands what is left of its old force to the one that remains.
            for manifold in manifolds.iter_mut().filter(|manifold| manifold.anchors[1].present == 0.0) {
                let [first, second] = manifold.friction_force.at_anchors;
                let kept = if manifold.anchors[0].present > 0.0 { first + second } else { Vec3::zeros() };
                manifold.friction_force.at_anchors = [kept, Vec3::zeros()];
            }
        }
    }
}

fn for_each_force(manifolds: &mut [Manifold], joints: &mut [Joint], mut visit: impl FnMut(&mut Real)) {
    for manifold in manifolds {
        let normal = &mut manifold.normal_load.forces;
        let friction = manifold.friction_force.at_anchors.iter_mut().flatten();
        normal.iter_mut().chain(friction).chain(&mut manifold.rolling_torque.last).for_each(&mut visit);
    }
    for joint in joints {
        let axes = joint.axes.iter_mut().flat_map(|all| &mut **all).flat_map(|axis| &mut axis.last_forces.forces);
        joint.warm_start.forces.iter_mut().chain(axes).for_each(&mut visit);
    }
}

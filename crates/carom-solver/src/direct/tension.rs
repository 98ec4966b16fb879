//! Keeps a taut chain of light links stable.
//!
//! A force F at an arm r resists turning like a spring of stiffness F r. On a light link under a heavy load that spring
//! swings faster than the substeps can follow, and would blow up. So a moment of inertia is raised to a multiple of
//! h² F r, which slows just those swings. This is after Andrews, Teichmann and Kry, "Geometric Stiffness for Real-time
//! Constrained Multibody Dynamics" (2017).

use super::spatial::{Vector3, angular, join, linear, max, min};
use super::system::System;
use crate::tuning::{SNAP_RATIO, ZIGZAG_DRAG};

impl System {
    /// Works out the stiffness that the joints' present impulses give each body.
    pub(super) fn measure_tension(&mut self, h: f64) {
        let Self { problem, bodies, poses, joints, .. } = self;
        bodies.iter_mut().for_each(|body| body.needed_stiffness.fill(0.0));
        joints.iter().for_each(|joint| joint.add_geometric_stiffness(problem, poses, h, bodies));
    }

    /// Whether a solve has found much more tension than its inertias were made for.
    pub(super) fn has_snapped_taut(&mut self, h: f64) -> bool {
        self.measure_tension(h);
        let mut own = self.bodies.iter().filter(|body| !body.is_shared);
        own.any(|body| (body.needed_stiffness - body.raised_moments() * SNAP_RATIO).max() > 0.0)
    }

    /// Raises each body to the stiffness that was measured. It falls only between steps: the first substep bears half a load
    /// of whirling, and an inertia that followed that would brake the body.
    ///
    /// Inertia that is added to a turning body would bring energy with it. So a little, beside the body's mass at its
    /// longest arm, shares the body's turning, but a great deal starts at rest.
    pub(super) fn follow_tension(&mut self) {
        for (body, pose) in self.bodies.iter_mut().zip(&self.poses) {
            let old = body.raised_moments();
            body.geometric_stiffness = body.geometric_stiffness.zip_map(&body.needed_stiffness, max);
            let scale = body.mass * body.longest_arm * body.longest_arm + body.moments.max();
            let kept = old.zip_map(&body.raised_moments(), |old, new| {
                let added = max(new - old, 0.0);
                (old + added / (1.0 + (added / scale) * (added / scale))) / (old + added)
            });
            if kept.min() < 1.0 {
                let spin = pose.rotation.inverse_transform_vector(&angular(&body.start));
                body.start = join(linear(&body.start), pose.rotation * spin.component_mul(&kept));
            }
        }
    }

    /// After a solve, the energy that the added inertia has given up in it.
    pub(super) fn energy_from_added_inertia(&self) -> f64 {
        let given =
            self.bodies.iter().zip(&self.poses).zip(&self.problem.velocities).map(|((body, pose), velocity)| {
                let [before, after] =
                    [&body.start, velocity].map(|own| pose.rotation.inverse_transform_vector(&angular(own)));
                0.5 * (body.raised_moments() - body.moments).dot(&(before - after).component_mul(&(before + after)))
            });
        given.sum()
    }

    /// Neighbouring links that turn opposite ways set the tension swinging, which pumps up their own swing in turn. So
    /// the added inertia of two jointed links is dragged toward one speed. A chain that turns as a whole loses nothing.
    pub(super) fn damp_zigzags(&mut self) {
        for joint in &self.joints {
            let ends = self.problem.edges[joint.edge].bodies;
            let Ok(bodies) = self.bodies.get_disjoint_mut(ends) else { continue };
            let added = bodies.each_ref().map(|body| body.raised_moments() - body.moments);
            let drag = ZIGZAG_DRAG * min(added[0].max(), added[1].max());
            if drag > 0.0 {
                let slip = angular(&bodies[1].start) - angular(&bodies[0].start);
                for (end, (body, sign)) in bodies.into_iter().zip([1.0, -1.0]).enumerate() {
                    let rotation = self.poses[ends[end]].rotation;
                    let share = (added[end] * (drag / added[end].max())).component_div(&body.raised_moments());
                    let change: Vector3 = rotation * rotation.inverse_transform_vector(&slip).component_mul(&share);
                    body.start = join(linear(&body.start), angular(&body.start) + change * sign);
                }
            }
        }
    }
}

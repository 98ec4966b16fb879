//! Which bounces the solver leaves to a sweep.
//!
//! The solver takes all the blows of a substep at once, so a row of balls would move off as one. A sweep takes them in the
//! order of time, each at its own moment. That costs far more for each blow, so a large island keeps its bounces.
//! So does a link, whose whole articulation feels the blow.

use carom_core::BodyKind;
use carom_core::manifold::{ConstraintEdge, Limits, Manifold, RowFlags};
use carom_core::{NONE, Velocity};
use carom_math::{Real, Vec3, max};

use crate::articulation::Articulations;
use crate::graph::accuracy::Accuracy;
use crate::mass::Mass;
use crate::step::Step;
use crate::tuning::{MAX_FORESEEN_TUMBLE, MAX_SWEPT_OVERLAP, MIN_SWEPT_BOUNCE, ROUND_SWING};

/// The bodies of a step.
pub(crate) struct Bouncers<'a> {
    pub(crate) placements: &'a [carom_core::Placement],
    pub(crate) velocities: &'a [Velocity],
    pub(crate) masses: &'a [Mass],
    pub(crate) accuracy: &'a Accuracy,
    pub(crate) articulations: &'a Articulations,
}

impl Bouncers<'_> {
    /// Whether the manifold at a position is about to bounce, and is one that a sweep can take.
    #[inline]
    pub(crate) fn is_left_to_sweep(
        &self,
        step: &Step,
        (edges, manifolds): (&[ConstraintEdge], &[Manifold]),
        ends: &[[u32; 2]],
        position: usize,
    ) -> bool {
        let edge = &edges[position];
        edge.extras.contains(RowFlags::BOUNCY | RowFlags::FORESEEN)
            && ends[position][0] != NONE
            && !edge.bodies.into_iter().any(|body| self.articulations.is_moving_link(body))
            && {
                let allowance = self.accuracy.allowance(ends[position]);
                allowance.is_small() && self.will_bounce(step, edge, &manifolds[position], allowance.size)
            }
    }

    /// How fast the ends of a body may swing toward a surface, if it tumbles too far in a step for its present points, at these arms,
    /// to tell. A ball's turn brings nothing nearer, nor does that of a wheel or a rod about its axis.
    fn swinging_speed(&self, step: &Step, body: usize, normal: Vec3, mut arms: impl Iterator<Item = Vec3>) -> Real {
        let (motion, spin) = (&self.masses[body].motion, self.velocities[body].angular);
        let (least, rise) = (MAX_FORESEEN_TUMBLE / step.duration, spin.cross(&normal));
        if rise.norm_squared() <= least * least {
            return 0.0;
        }
        let speed = rise.norm() * motion.reach;
        // The moments of inertia cannot tell a cube from a ball, but its corners rise and fall.
        if arms.any(|arm| rise.dot(&arm).abs() > ROUND_SWING * speed) {
            return speed;
        }
        let axis = self.placements[body].rotation * Vec3::ith(motion.precession.iamax(), 1.0);
        let tumble = (spin - axis * axis.dot(&spin)).cross(&normal).norm();
        if tumble > least && motion.precession != Vec3::zeros() { tumble * motion.reach } else { 0.0 }
    }

    fn will_bounce(&self, step: &Step, edge: &ConstraintEdge, manifold: &Manifold, size: Real) -> bool {
        let response = manifold.response();
        let [first, second] = edge.bodies.map(|body| &self.placements[body as usize]);
        let normal = manifold.world_normal(second);
        let scale = |side: usize| self.masses[edge.bodies[side] as usize].inertia.gravity_scale;
        let weight = -step.settings.gravity.dot(&normal);
        let pressing = max(weight * scale(0), if edge.partner == BodyKind::Dynamic { -weight * scale(1) } else { 0.0 });
        let least = step.settings.bounce_threshold.unwrap_or(max(pressing, 0.0) * step.duration / response.restitution);
        let is_plain = response.stiffness == 0.0 && response.stick.is_none() && manifold.limits == Limits::NONE;
        let arrivals = (0..manifold.point_count()).map(|index| {
            let (arm, gap) = manifold.arm_along(normal, index, first, second);
            let velocity = |side: usize, arm: Vec3| {
                let Velocity { linear, angular, .. } = self.velocities[edge.bodies[side] as usize];
                linear + angular.cross(&arm)
            };
            let approach = (velocity(1, arm + first.offset_from(second)) - velocity(0, arm)).dot(&normal);
            if approach > 0.0 { (approach * approach + 2.0 * max(pressing * gap, 0.0)).sqrt() } else { 0.0 }
        });
        let swung = (0..1 + usize::from(edge.partner == BodyKind::Dynamic)).map(|side| {
            let offset = if side == 0 { Vec3::zeros() } else { first.offset_from(second) };
            let arms =
                (0..manifold.point_count()).map(|index| manifold.arm_along(normal, index, first, second).0 + offset);
            self.swinging_speed(step, edge.bodies[side] as usize, normal, arms)
        });
        // A sweep sees only what goes deeper than the shapes already are, and lifts nothing out.
        let gap = |index: usize| manifold.world_point_along(normal, index, first, second).1;
        let is_sunk = || (0..manifold.point_count()).any(|index| gap(index) < -MAX_SWEPT_OVERLAP * size);
        is_plain
            && !manifold.bears_load()
            && !is_sunk()
            && arrivals.chain(swung).fold(0.0, max) > max(least, MIN_SWEPT_BOUNCE * size / step.duration)
    }
}

//! One scalar constraint between two bodies, and the law that gives its impulse.
//!
//! Every law is λ = Π(λ₀ − ρ (J v + b + R λ)): Π is the nearest impulse that is allowed, λ₀ the last impulse, J the
//! Jacobian, b the bias, R the compliance and ρ the penalty. Once λ equals λ₀, the penalty has no effect, and the
//! constraint holds exactly. That is the method of the augmented Lagrangian.

use std::ops::Range;

use super::spatial::{Vector3, Vector6, dot, join, max, min};
use crate::tuning::SELF_STRESS_DECAY;

/// The most rows that share a cone.
pub(super) const MAX_CONE: usize = 3;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Row {
    /// For each body, the row's speed for a unit velocity, which is also the effect of a unit impulse.
    pub(super) jacobian: [Vector6; 2],
    /// Added to the row's speed.
    pub(super) bias: f64,
    /// The speed at which the row gives way, for each unit of impulse. Zero if it is rigid.
    pub(super) compliance: f64,
    /// The least and the greatest impulse. For a cone, the second is its radius.
    pub(super) limits: [f64; 2],
    /// The first guess, and then the result.
    pub(super) impulse: f64,
    /// The length that turns the row's speed into m/s: 1 for a linear row.
    pub(super) lever: f64,
    /// If above 1, this many rows from this one have their impulses limited together, in length, as friction's are.
    pub(super) cone: usize,
}

impl Row {
    /// The limits of a row that can push and pull.
    pub(super) const BILATERAL: [f64; 2] = [-f64::MAX, f64::MAX];
    /// The limits of a row that can only push.
    pub(super) const UNILATERAL: [f64; 2] = [0.0, f64::MAX];
    /// The limits of a row that does nothing.
    pub(super) const OFF: [f64; 2] = [0.0; 2];

    /// The Jacobian of the first body's speed relative to the second's, along a direction, at these arms.
    #[inline]
    pub(super) fn along(direction: Vector3, arms: &[Vector3; 2]) -> [Vector6; 2] {
        [join(direction, arms[0].cross(&direction)), join(-direction, direction.cross(&arms[1]))]
    }

    /// The Jacobian of the first body's angular velocity relative to the second's, about a direction.
    #[inline]
    pub(super) fn about(direction: Vector3) -> [Vector6; 2] {
        [join(Vector3::zeros(), direction), join(Vector3::zeros(), -direction)]
    }

    #[inline(always)]
    pub(super) fn speed(&self, velocities: [&Vector6; 2]) -> f64 {
        dot(&self.jacobian[0], velocities[0]) + dot(&self.jacobian[1], velocities[1])
    }
}

/// Solving a row's law for λ gives λ = Π(`memory` λ₀ − `gain` (J v + b)). These are those two, for a penalty in kg.
#[inline(always)]
pub(super) fn memory_and_gain(penalty: f64, lever: f64, compliance: f64) -> [f64; 2] {
    let penalty = penalty * lever * lever;
    // Most rows are rigid, and need no division.
    let softness = compliance * penalty;
    let memory = if softness > SELF_STRESS_DECAY { soft_memory(softness) } else { 1.0 / (1.0 + SELF_STRESS_DECAY) };
    [memory, memory * penalty]
}

#[cold]
fn soft_memory(softness: f64) -> f64 {
    1.0 / (1.0 + softness)
}

/// The rows of one manifold or one joint.
#[derive(Clone, Debug)]
pub(super) struct Edge {
    pub(super) bodies: [usize; 2],
    pub(super) rows: Range<usize>,
}

/// What a solve keeps for each row.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RowState {
    pub(super) limits: [f64; 2],
    pub(super) cone: usize,
    pub(super) gain: f64,
    /// The impulse before it is limited.
    pub(super) trial: f64,
    /// How much the trial impulse falls over a whole Newton step, and the row's speed along that step.
    pub(super) fall: f64,
    pub(super) step_speed: f64,
    pub(super) impulse: f64,
    /// Whether the impulse is within its limits.
    pub(super) is_free: bool,
    /// Whether it was when the matrix was last factored.
    pub(super) was_free: bool,
}

/// Limits the trial impulses of some rows, after a `fraction` of the Newton step. Returns the sum of each impulse times
/// its row's speed along the step, and the rate at which that sum falls as the fraction grows.
#[inline(always)]
pub(super) fn project(states: &mut [RowState], fraction: f64) -> [f64; 2] {
    let (mut power, mut stiffness, mut rest) = (0.0, 0.0, states);
    while let Some(&RowState { limits, cone, gain, .. }) = rest.first() {
        let own;
        (own, rest) = rest.split_at_mut(cone.max(1));
        if let [state] = own {
            let trial = state.trial - fraction * state.fall;
            (state.impulse, state.is_free) =
                (min(max(trial, limits[0]), limits[1]), trial > limits[0] && trial < limits[1]);
            power += state.impulse * state.step_speed;
            stiffness += if state.is_free { state.fall * state.step_speed } else { 0.0 };
            continue;
        }
        let (mut squared, mut along, mut speed_squared) = (0.0, 0.0, 0.0);
        for state in &mut *own {
            state.impulse = state.trial - fraction * state.fall;
            squared += state.impulse * state.impulse;
            along += state.impulse * state.step_speed;
            speed_squared += state.step_speed * state.step_speed;
        }
        let is_free = squared < limits[1] * limits[1];
        let scale = if is_free { 1.0 } else { limits[1] / (squared.sqrt() + f64::MIN_POSITIVE) };
        own.iter_mut().for_each(|state| (state.impulse, state.is_free) = (state.impulse * scale, is_free));
        power += along * scale;
        // On the rim of its cone, an impulse can still turn.
        let turning =
            if is_free { speed_squared } else { speed_squared - along * along / (squared + f64::MIN_POSITIVE) };
        stiffness += gain * scale * turning;
    }
    [power, stiffness]
}

/// Limits the trial impulses after a whole Newton step. With `may_stick`, a row that has gone from one of its limits to the
/// opposite one is left without any, since it most likely belongs between them.
#[inline(always)]
pub(super) fn project_boldly(states: &mut [RowState], may_stick: bool) {
    let mut rest = states;
    while let Some(&RowState { limits, cone, is_free: was_free, .. }) = rest.first() {
        let own;
        (own, rest) = rest.split_at_mut(cone.max(1));
        let along = own.iter().map(|state| state.impulse * (state.trial - state.fall)).sum::<f64>();
        project(own, 1.0);
        if may_stick && !was_free && along < 0.0 && (cone > 1 || limits[0] * limits[1] < 0.0) {
            own.iter_mut().for_each(|state| (state.impulse, state.is_free) = (state.trial - state.fall, true));
        }
    }
}

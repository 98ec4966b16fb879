//! Projected Gauss–Seidel on the rows of a blow.
//!
//! A blow starts from no impulses, and Newton's method takes an iteration for each few rows that it finds to push or to stick. A pass
//! over the rows costs a small part of one such iteration. Among bodies of like mass some passes are enough, and otherwise they
//! leave Newton's method little to find.

use carom_simd::{SimdLevel, dispatch};

use super::newton::Problem;
use super::row::{Edge, Row};
use super::spatial::{Vector6, add_scaled, max, min};
use crate::tuning::BLOW_PASSES;

/// What a unit of a row's impulse does.
#[derive(Clone, Copy, Debug)]
struct Response {
    /// To each body's velocity, and to the row's own speed.
    changes: [Vector6; 2],
    speed: f64,
    /// The inverse of that speed, or zero.
    mass: f64,
}

/// Scratch memory.
#[derive(Debug, Default)]
pub(super) struct GaussSeidel {
    responses: Vec<Response>,
}

impl GaussSeidel {
    /// Improves the velocities and the impulses, which must agree. Says whether the passes to come would change no row's speed by more
    /// than `speed`, in m/s, and no impulse by more than a `fraction` of the greatest. A heavy body's load shows only in the second.
    /// `friction` has an edge's coefficient, if it ends with a cone of two rows.
    pub(super) fn solve(
        &mut self,
        problem: &mut Problem,
        friction: impl Fn(usize) -> f64,
        [speed, fraction]: [f64; 2],
    ) -> bool {
        dispatch!(problem.simd.unwrap_or_else(SimdLevel::best), _simd => {
            self.prepare(problem);
            let mut last = 0.0;
            for _ in 0..BLOW_PASSES {
                let [of_speed, of_impulse, greatest] = self.pass(problem, &friction);
                let change = max(of_speed / speed, of_impulse / (fraction * greatest + f64::MIN_POSITIVE));
                // What is still to come is taken to be a geometric series.
                if change * last <= last - change {
                    return true;
                }
                last = change;
            }
            false
        })
    }

    #[inline(always)]
    fn prepare(&mut self, Problem { inertias, edges, rows, .. }: &Problem) {
        self.responses.clear();
        for Edge { bodies, rows: own } in edges {
            for (index, row) in own.clone().zip(&rows[own.clone()]) {
                let change =
                    |end: usize| inertias.get(bodies[end]).map_or([0.0; 6], |own| own.response(&row.jacobian[end]));
                let changes = [change(0), change(1)];
                let mut speed = row.speed(changes.each_ref()) + row.compliance;
                if index > own.start && rows[index - 1].cone == 2 {
                    // Friction opposes the slip only if both its rows take the same step.
                    let other = &mut self.responses[index - 1];
                    speed = max(speed, other.speed) + row.speed(other.changes.each_ref()).abs();
                    (other.speed, other.mass) = (speed, inverse_or_zero(speed));
                }
                self.responses.push(Response { changes, speed, mass: inverse_or_zero(speed) });
            }
        }
    }

    /// Returns the greatest change in a row's speed, the greatest in an impulse, and the greatest impulse.
    #[inline(always)]
    fn pass(&self, Problem { velocities, edges, rows, .. }: &mut Problem, friction: impl Fn(usize) -> f64) -> [f64; 3] {
        let mut worst = [0.0; 3];
        for (edge, Edge { bodies, rows: own }) in edges.iter().enumerate() {
            let (mut ends, mut load) = ([velocities[bodies[0]], velocities[bodies[1]]], 0.0);
            let mut each = rows[own.clone()].iter_mut().zip(&self.responses[own.clone()]);
            while let Some((row, response)) = each.next() {
                let speeds = ends;
                let trial = |row: &Row| {
                    row.impulse
                        - response.mass
                            * (row.speed([&speeds[0], &speeds[1]]) + row.bias + row.compliance * row.impulse)
                };
                let mut set = |row: &mut Row, response: &Response, impulse: f64| {
                    let change = impulse - std::mem::replace(&mut row.impulse, impulse);
                    add_scaled(&mut ends[0], &response.changes[0], change);
                    add_scaled(&mut ends[1], &response.changes[1], change);
                    let own = [change * response.speed * row.lever, change / row.lever, impulse / row.lever];
                    worst.iter_mut().zip(own).for_each(|(worst, own)| *worst = max(own.abs(), *worst));
                };
                let first = trial(row);
                if row.cone == 2
                    && let Some((partner, other)) = each.next()
                {
                    let (second, radius) = (trial(partner), friction(edge) * load);
                    let scale = min(radius / ((first * first + second * second).sqrt() + f64::MIN_POSITIVE), 1.0);
                    set(row, response, first * scale);
                    set(partner, other, second * scale);
                } else {
                    set(row, response, min(max(first, row.limits[0]), row.limits[1]));
                    load += row.impulse;
                }
            }
            (velocities[bodies[0]], velocities[bodies[1]]) = (ends[0], ends[1]);
        }
        worst
    }
}

#[inline(always)]
fn inverse_or_zero(value: f64) -> f64 {
    if value > 0.0 { 1.0 / value } else { 0.0 }
}

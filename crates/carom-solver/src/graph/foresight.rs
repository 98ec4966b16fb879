//! The errors that can be told before the iterative solver has made them. [Buckling](super::buckling) has a file of its own.

use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_core::{BodyKind, DenseSet, NONE, Placement, Velocity};
use carom_math::{Real, Vec3, max};
use carom_tasks::{Executor, for_each};

use super::accuracy::{Accuracy, Allowance, GRAIN, tolerance_at_rest};
use super::islands::Islands;
use super::sieve::Sieve;
use crate::direct::swinging::swings;
use crate::mass::Mass;
use crate::step::Step;
use crate::tuning::{
    BENEATH_COSINE, FORESEEN_MASS_RATIO, HYSTERESIS, LANDING_TRAVEL, MAX_HALVINGS, MAX_ITERATIVE_TUMBLE, MIN_RUBBLE,
    TUMBLING_SINE,
};

impl Accuracy {
    /// A large island is not solved twice, so a heavy body that has just met a light one is taken to weigh on it, unless it
    /// lies beneath.
    pub(crate) fn foresee(
        &mut self,
        step: &Step,
        islands: &Islands,
        (edges, manifolds): (&[ConstraintEdge], &[Manifold]),
        (masses, placements): (&[Mass], &[Placement]),
    ) {
        let sinking = step.sinking_per_acceleration * step.settings.gravity.norm();
        if self.inverse_masses[1] < FORESEEN_MASS_RATIO * self.inverse_masses[0] {
            return;
        }
        for (index, ends) in islands.contact_ends.iter().enumerate().filter(|(_, ends)| ends[1] != NONE) {
            let [a, b] = edges[index].bodies.map(|body| masses[body as usize].motion.inverse_mass);
            let (ratio, allowance @ Allowance { size, tolerance, .. }) = (max(a / b, b / a), self.allowance(*ends));
            let excess = ratio * sinking / (size * tolerance);
            let is_wide = ratio >= FORESEEN_MASS_RATIO && !allowance.is_small();
            let is_beneath = || {
                let toward_first = manifolds[index].world_normal(&placements[edges[index].bodies[1] as usize]);
                let toward_heavy = if a < b { toward_first } else { -toward_first };
                toward_heavy.dot(&step.settings.gravity) > BENEATH_COSINE * step.settings.gravity.norm()
            };
            if is_wide && excess > 1.0 && manifolds[index].is_new() && !is_beneath() {
                ends.iter().for_each(|&end| self.excess[end as usize] = max(excess, self.excess[end as usize]));
            }
        }
    }

    /// Before the triage, gives a body an error of this many times what is allowed at rest.
    pub(super) fn foresee_error(&mut self, body: usize, multiple: Real) {
        let Allowance { tolerance, bodies, .. } = self.allowances[body];
        let kept = if self.looseness[body] > 0.0 { HYSTERESIS } else { 1.0 };
        self.excess[body] = max(kept * multiple * tolerance_at_rest(bodies) / tolerance, self.excess[body]);
    }

    /// Notes that a body of a large island is one of several courses.
    pub(super) fn note_laid(&mut self, body: usize) {
        self.allowances[body].may_bond = true;
    }

    /// A stream that lands in too few substeps is pressed together before its error can be seen, and stays so.
    pub(crate) fn foresee_landing(
        &mut self,
        step: &Step,
        (awake, islands): (&DenseSet, &Islands),
        bodies: impl Iterator<Item = u32>,
        velocities: &[Velocity],
    ) {
        self.landing.clear();
        self.landing.reserve(awake.members().len());
        for body in bodies {
            let place = awake.position(body) as usize;
            let Some(allowance) = self.allowances.get(place).filter(|allowance| !allowance.is_small()) else {
                continue;
            };
            let parts = velocities[body as usize].linear.norm() * step.h / (LANDING_TRAVEL * allowance.size);
            let halvings = (0..MAX_HALVINGS as u8).take_while(|&halvings| parts > Real::from(1u8 << halvings)).count();
            self.landing.push((islands.roots[place], halvings as u8));
        }
    }

    /// The iterative solver holds a body's inertia still through a step, which lets a contact add energy to one that
    /// tumbles through whole turns in that time.
    pub(crate) fn foresee_tumbling(
        &mut self,
        executor: &dyn Executor,
        step: &Step,
        (awake, masses): (&DenseSet, &[Mass]),
        (placements, velocities): (&[Placement], &[Velocity]),
    ) {
        let fastest = MAX_ITERATIVE_TUMBLE / step.duration;
        let lists = (awake.members(), &self.allowances[..], &mut self.excess[..]);
        for_each(executor, lists, GRAIN, |_, (members, allowances, excess)| {
            for ((&body, allowance), excess) in members.iter().zip(allowances).zip(excess) {
                let body = body as usize;
                if allowance.is_small() && velocities[body].angular.norm_squared() > fastest * fastest {
                    // A wheel turns about its angular momentum, and does not tumble however fast it spins.
                    let spin = placements[body].rotation.inverse() * velocities[body].angular;
                    let scales = masses[body].inertia.inverse_sqrt_moments;
                    let momentum = spin.component_div(&(scales / scales.x).map(|scale| scale * scale));
                    if spin.cross(&momentum).norm() > TUMBLING_SINE * spin.norm() * momentum.norm() {
                        *excess = Real::INFINITY;
                    }
                }
            }
        });
    }

    /// The iterative solver's rows are constant through a step, which lets a capsule that [swings] sink.
    pub(crate) fn foresee_swinging(
        &mut self,
        (executor, sieve): (&dyn Executor, &mut Sieve),
        step: &Step,
        islands: &Islands,
        (edges, manifolds): (&[ConstraintEdge], &[Manifold]),
        (masses, placements, velocities): (&[Mass], &[Placement], &[Velocity]),
    ) {
        let ends = &islands.contact_ends;
        let is_swinging = |position: usize| {
            let ([first, second], edge) = (ends[position], &edges[position]);
            second == NONE && self.allowances.get(first as usize).is_some_and(|own| own.bodies < MIN_RUBBLE) && {
                let body = edge.bodies[0] as usize;
                let precession = masses[body].motion.precession;
                let turn =
                    || placements[body].rotation.inverse_transform_vector(&velocities[body].angular) * step.duration;
                // Balls are passed over before their manifolds are fetched.
                precession != Vec3::zeros()
                    && edge.partner == BodyKind::Static
                    && swings(&manifolds[position], precession, turn)
            }
        };
        for &position in sieve.pick(executor, ends.len(), is_swinging) {
            self.excess[ends[position as usize][0] as usize] = Real::INFINITY;
        }
    }
}

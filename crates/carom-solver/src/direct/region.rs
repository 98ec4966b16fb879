//! A system that is only a part of its island, solved in step with the iterative solver.
//!
//! A body at the region's border is *shared*: some of its constraints are the region's, and the others are the iterative
//! solver's. To that solver the region is one more constraint, solved after the rest in each pass: it takes back the
//! impulse that it last gave each shared body, and gives a new one. So momentum is kept across the border.

use carom_math::Real;
use carom_simd::Lanes;

use super::spatial::{Matrix, Vector6, add_scaled, angular, difference, join, linear};
use super::substep::Pass;
use super::system::System;
use crate::body::InverseMass;
use crate::step::Step;

#[derive(Clone, Copy, Debug)]
struct SharedBody {
    /// In the system.
    place: usize,
    /// In its group.
    row: usize,
    /// The iterative solver keeps an angular velocity ω as ŵ, where ω is this times ŵ.
    sqrt_inverse_inertia: Matrix,
    /// The change of velocity that the region last gave it.
    applied: Vector6,
}

#[derive(Debug, Default)]
pub(crate) struct Region {
    pub(crate) system: System,
    shared: Vec<SharedBody>,
}

impl SharedBody {
    fn read(&self, rows: &[Lanes]) -> Vector6 {
        let row: Vector6 = std::array::from_fn(|axis| rows[self.row].0[axis].into());
        join(linear(&row), self.sqrt_inverse_inertia * angular(&row))
    }

    fn add(&self, system: &System, change: &Vector6, rows: &mut [Lanes]) {
        let momentum = system.problem.inertias[self.place].tensor * angular(change);
        let change = join(linear(change), self.sqrt_inverse_inertia.tr_mul(&momentum));
        rows[self.row].0.iter_mut().zip(change).for_each(|(part, change)| *part += change as Real);
    }
}

impl Region {
    /// Names the shared bodies of a system that has just been loaded, by their places in it and their rows in their group.
    pub(crate) fn share(&mut self, bodies: impl Iterator<Item = (usize, usize)>) {
        self.shared.clear();
        for (place, row) in bodies {
            let body = &mut self.system.bodies[place];
            (body.is_shared, body.turns_steadily) = (true, true);
            self.shared.push(SharedBody { place, row, sqrt_inverse_inertia: Matrix::zeros(), applied: [0.0; 6] });
        }
    }

    /// Adds the impulses of the last step to the shared bodies' warm start.
    pub(crate) fn prepare(&mut self, inverse_masses: &[InverseMass], warm_start: &mut [Lanes]) {
        self.system.problem.sum_impulses();
        for body in &mut self.shared {
            let entries = bytemuck::cast_ref::<_, [Real; 16]>(&inverse_masses[body.row]);
            body.sqrt_inverse_inertia = Matrix::from_fn(|row, column| entries[3 * column + row].into());
            body.applied = self.system.problem.inertias[body.place].response(&self.system.problem.free[body.place]);
        }
        self.add_warm_start(warm_start);
    }

    /// Adds the change of velocity that it last gave each shared body.
    pub(crate) fn add_warm_start(&self, warm_start: &mut [Lanes]) {
        self.shared.iter().for_each(|body| body.add(&self.system, &body.applied, warm_start));
    }

    /// The region's part of the pass before the bodies move.
    pub(crate) fn solve(&mut self, step: &Step, velocities: &[Lanes]) {
        self.system.begin_substep(step, Pass::Move);
        for body in &self.shared {
            let (problem, velocity) = (&mut self.system.problem, body.read(velocities));
            (problem.velocities[body.place], problem.free[body.place]) =
                (velocity, difference(&velocity, &body.applied));
        }
        self.system.solve_and_move(step);
    }

    /// The region's part of the pass after they have moved.
    pub(crate) fn relax(&mut self, step: &Step, is_last: bool, velocities: &[Lanes]) {
        self.shared.iter().for_each(|body| self.system.problem.velocities[body.place] = body.read(velocities));
        self.system.end_substep(step, is_last, true);
    }

    /// Gives the shared bodies the velocities that the last solve found for them.
    pub(crate) fn write(&mut self, velocities: &mut [Lanes]) {
        for body in &mut self.shared {
            let change = difference(&self.system.problem.velocities[body.place], &body.read(velocities));
            add_scaled(&mut body.applied, &change, 1.0);
            body.add(&self.system, &change, velocities);
        }
    }
}

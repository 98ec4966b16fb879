//! Finds the impulses λ of a few rows whose speeds are v = A λ + b, where each impulse is within its limits, and is at one unless
//! its speed is zero. Two rows of friction share a disc, whose radius is a multiple of their patch's normal impulses.
//!
//! A sweep of Gauss–Seidel says which rows are at their limits, and how far off the rest are. A Newton step on Alart and Curnier's
//! equations, λ = Π(λ − r v), then solves for the rest at once, with the discs' radii among the unknowns.

use arrayvec::ArrayVec;
use carom_simd::{Four, Quad, Simd, SimdLevel, add_multiple, dispatch};

use crate::direct::spatial::{max, min};
use crate::tuning::{IMPULSE_ITERATIONS, LEAST_CAREFUL_STEP};

/// A row of A has this many blocks of four. Its last place is kept for a right-hand side.
const MAX_BLOCKS: usize = 16;
pub(super) const MAX_ROWS: usize = 4 * MAX_BLOCKS - 1;

#[derive(Clone, Copy, Debug)]
pub(super) enum Limit {
    Range([f64; 2]),
    /// Of this row and the next: the coefficient, the first row of the normal impulses, and the row after their last.
    Disc(f64, [usize; 2]),
    /// The second row of a disc.
    Shared,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ImpulseRow {
    pub(super) limit: Limit,
    /// The length that turns its speed into m/s.
    pub(super) lever: f64,
    /// The first guess, and then the result.
    pub(super) impulse: f64,
    /// Its part of b.
    pub(super) free_speed: f64,
    /// After a solve, whether it is within its limits.
    pub(super) is_free: bool,
}

#[derive(Debug, Default)]
pub(super) struct Impulses {
    pub(super) rows: Vec<ImpulseRow>,
    /// A, and the equations of a Newton step. What is past the rows is never read.
    matrix: Vec<[Four; MAX_BLOCKS]>,
    equations: Vec<Four>,
}

/// One solve, with rows of `BLOCKS` blocks.
struct Solve<'a, S: Simd, const BLOCKS: usize> {
    simd: S,
    rows: &'a mut [ImpulseRow],
    matrix: &'a [[Four; MAX_BLOCKS]],
    equations: &'a mut [[Four; BLOCKS]],
    speeds: [Four; BLOCKS],
    /// For each row r, the impulse that about stops a unit of its speed, and its inverse.
    masses: [Four; BLOCKS],
    responses: [Four; BLOCKS],
}

impl Impulses {
    pub(super) fn reserve(&mut self) {
        self.rows.reserve(MAX_ROWS.saturating_sub(self.rows.len()));
        self.matrix.resize(MAX_ROWS, [[0.0; 4]; MAX_BLOCKS]);
        self.equations.resize(MAX_ROWS * MAX_BLOCKS, [0.0; 4]);
    }

    #[inline(always)]
    pub(super) fn set_entry(&mut self, row: usize, column: usize, entry: f64) {
        self.matrix[row].as_flattened_mut()[column] = entry;
        self.matrix[column].as_flattened_mut()[row] = entry;
    }

    /// Solves until no speed is off by more than `tolerance`, in m/s, and says whether it got there.
    #[inline(never)]
    pub(super) fn solve(&mut self, level: SimdLevel, tolerance: f64) -> bool {
        match self.rows.len() {
            ..4 => dispatch!(level, simd => self.begin::<_, 1>(simd).run(tolerance)),
            4..8 => dispatch!(level, simd => self.begin::<_, 2>(simd).run(tolerance)),
            8..16 => dispatch!(level, simd => self.begin::<_, 4>(simd).run(tolerance)),
            16..32 => dispatch!(level, simd => self.begin::<_, 8>(simd).run(tolerance)),
            _ => dispatch!(level, simd => self.begin::<_, MAX_BLOCKS>(simd).run(tolerance)),
        }
    }

    #[inline(always)]
    fn begin<S: Simd, const BLOCKS: usize>(&mut self, simd: S) -> Solve<'_, S, BLOCKS> {
        let (count, zeros) = (self.rows.len().min(4 * BLOCKS - 1), [[0.0; 4]; BLOCKS]);
        let (rows, matrix) = (&mut self.rows[..count], &self.matrix[..count]);
        let equations = &mut self.equations.as_chunks_mut().0[..count];
        Solve { simd, rows, matrix, equations, speeds: zeros, masses: zeros, responses: zeros }
    }
}

impl<S: Simd, const BLOCKS: usize> Solve<'_, S, BLOCKS> {
    const RIGHT: usize = 4 * BLOCKS - 1;

    #[inline(always)]
    fn run(mut self, tolerance: f64) -> bool {
        for (index, row) in self.rows.iter().enumerate() {
            let entry = |own: usize| self.matrix[own].as_flattened()[own];
            let response = entry(index) + if matches!(row.limit, Limit::Disc(..)) { entry(index + 1) } else { 0.0 };
            self.speeds.as_flattened_mut()[index] = row.free_speed;
            (self.responses.as_flattened_mut()[index], self.masses.as_flattened_mut()[index]) =
                (response, 1.0 / response);
        }
        for (row, entries) in self.rows.iter().zip(self.matrix) {
            add_multiple(self.simd, &mut self.speeds, entries, row.impulse);
        }
        for iteration in 0..IMPULSE_ITERATIONS {
            // A warm start that is already near enough still gets one step, or small forces would never act.
            if self.sweep() <= if iteration == 0 { 0.0 } else { tolerance } {
                return self.rows.iter().all(|row| row.impulse.is_finite());
            }
            self.take_newton_step(iteration >= 2);
        }
        false
    }

    #[inline(always)]
    fn set(&mut self, row: usize, impulse: f64) -> f64 {
        let change = impulse - std::mem::replace(&mut self.rows[row].impulse, impulse);
        add_multiple(self.simd, &mut self.speeds, &self.matrix[row], change);
        change.abs()
    }

    /// A row's impulse before it is limited, by the mass of row `of`.
    #[inline(always)]
    fn trial(&self, row: usize, of: usize) -> f64 {
        self.rows[row].impulse - self.masses.as_flattened()[of] * self.speeds.as_flattened()[row]
    }

    #[inline(always)]
    fn radius(&self, coefficient: f64, [first, end]: [usize; 2]) -> f64 {
        // A patch has up to four points, and a loop would be unrolled for many more.
        let load = |point: usize| if first + point < end { self.rows[first + point].impulse } else { 0.0 };
        coefficient * max((load(0) + load(1)) + (load(2) + load(3)), 0.0)
    }

    /// Returns the greatest speed by which a row was off.
    #[inline(always)]
    fn sweep(&mut self) -> f64 {
        let mut worst = 0.0;
        for row in 0..self.rows.len() {
            let (ImpulseRow { limit, lever, .. }, trial) = (self.rows[row], self.trial(row, row));
            let change = match limit {
                Limit::Range([least, most]) => {
                    self.rows[row].is_free = trial > least && trial < most;
                    self.set(row, min(max(trial, least), most))
                }
                Limit::Disc(coefficient, normals) => {
                    let (second, radius) = (self.trial(row + 1, row), self.radius(coefficient, normals));
                    let squared = trial * trial + second * second;
                    let is_free = squared < radius * radius;
                    let scale = if is_free { 1.0 } else { radius / (squared.sqrt() + f64::MIN_POSITIVE) };
                    (self.rows[row].is_free, self.rows[row + 1].is_free) = (is_free, is_free);
                    self.set(row, trial * scale) + self.set(row + 1, second * scale)
                }
                Limit::Shared => continue,
            };
            worst = max(change * lever * self.responses.as_flattened()[row], worst);
        }
        worst
    }

    /// A whole step can pass limits and come back to where it began. One that `is_careful` stops at the first limit.
    #[inline(always)]
    fn take_newton_step(&mut self, is_careful: bool) {
        let unknowns = self.write_equations();
        let step = self.eliminate(&unknowns);
        let fraction = if is_careful { self.fraction_to_limit(&unknowns, step.as_flattened()) } else { 1.0 };
        for &row in &unknowns {
            let row = usize::from(row);
            self.set(row, self.rows[row].impulse + fraction * step.as_flattened()[row]);
        }
    }

    /// Returns the rows that the step may change.
    #[inline(always)]
    fn write_equations(&mut self) -> ArrayVec<u8, MAX_ROWS> {
        let mut unknowns = ArrayVec::new();
        for row in 0..self.rows.len() {
            let (own, radius) = match self.rows[row].limit {
                Limit::Range(_) if self.rows[row].is_free => (row..row + 1, 0.0),
                Limit::Disc(coefficient, normals) => (row..row + 2, self.radius(coefficient, normals)),
                _ => continue,
            };
            if own.len() == 2 && radius == 0.0 {
                continue;
            }
            for index in own {
                self.equations[index].copy_from_slice(&self.matrix[index][..BLOCKS]);
                self.equations[index].as_flattened_mut()[Self::RIGHT] = -self.speeds.as_flattened()[index];
                unknowns.push(index as u8);
            }
            if let Limit::Disc(coefficient, normals) = self.rows[row].limit {
                self.write_sliding(row, radius, coefficient, normals);
            }
        }
        unknowns
    }

    /// If a disc slides: along its trial impulse t, λ is the radius R, and across it λ = (R / |t|) (λ − r v). Both are divided by r,
    /// and turned back to the rows' own directions so that no pivot vanishes.
    #[inline(always)]
    fn write_sliding(&mut self, row: usize, radius: f64, coefficient: f64, [first, end]: [usize; 2]) {
        let trial = [self.trial(row, row), self.trial(row + 1, row)];
        let squared = trial[0] * trial[0] + trial[1] * trial[1];
        if squared <= radius * radius {
            return;
        }
        let (inverse, response, simd) = (1.0 / squared.sqrt(), self.responses.as_flattened()[row], self.simd);
        let (along, share) = ([trial[0] * inverse, trial[1] * inverse], radius * inverse);
        let across = [-along[1], along[0]];
        let own = &mut self.equations[row..row + 2];
        let (upper, lower) = own.split_at_mut(1);
        for (upper, lower) in upper[0].iter_mut().zip(&mut lower[0]) {
            let mixed = Quad::load(simd, upper) * (share * across[0]) + Quad::load(simd, lower) * (share * across[1]);
            (*upper, *lower) = ((mixed * across[0]).store(), (mixed * across[1]).store());
        }
        for part in 0..2 {
            let (equation, turning) = (own[part].as_flattened_mut(), share * across[part] * response);
            equation[row] -= turning * across[0];
            equation[row + 1] -= turning * across[1];
            equation[row + part] += response;
            (first..first + 4)
                .filter(|&normal| normal < end)
                .for_each(|normal| equation[normal] -= along[part] * coefficient * response);
            equation[Self::RIGHT] = (along[part] * radius - self.rows[row + part].impulse) * response;
        }
    }

    /// Gauss–Jordan elimination for a few rows, whose passes are all alike, and Gaussian elimination for more.
    #[inline(always)]
    fn eliminate(&mut self, unknowns: &[u8]) -> [Four; BLOCKS] {
        let (mut step, is_jordan) = ([[0.0; 4]; BLOCKS], BLOCKS <= 2);
        for (place, &pivot) in unknowns.iter().enumerate() {
            let (pivot, own) = (usize::from(pivot), self.equations[usize::from(pivot)]);
            let (inverse, first) = (1.0 / own.as_flattened()[pivot], if BLOCKS > 4 { pivot / 8 * 2 } else { 0 });
            step.as_flattened_mut()[pivot] = inverse;
            for &other in &unknowns[if is_jordan { 0 } else { place + 1 }..] {
                if usize::from(other) != pivot {
                    let other = &mut self.equations[usize::from(other)];
                    let factor = -other.as_flattened()[pivot] * inverse;
                    for block in (0..BLOCKS).rev().take_while(|&block| block >= first) {
                        other[block] = (Quad::load(self.simd, &other[block])
                            + Quad::load(self.simd, &own[block]) * factor)
                            .store();
                    }
                }
            }
        }
        for (place, &pivot) in unknowns.iter().enumerate().rev() {
            let (equation, step) = (self.equations[usize::from(pivot)].as_flattened(), step.as_flattened_mut());
            let later = unknowns[place + 1..].iter().filter(|_| !is_jordan).map(|&other| usize::from(other));
            step[usize::from(pivot)] *=
                later.fold(equation[Self::RIGHT], |sum, other| sum - equation[other] * step[other]);
        }
        step
    }

    /// How much of a step can be taken before a row reaches a limit, a disc starts to slide, or one that slides turns back.
    #[inline(always)]
    fn fraction_to_limit(&self, unknowns: &[u8], step: &[f64]) -> f64 {
        let mut fraction = 1.0;
        for row in unknowns.iter().map(|&row| usize::from(row)) {
            let (ImpulseRow { limit, impulse, is_free, .. }, change) = (self.rows[row], step[row]);
            let own = match limit {
                Limit::Range(limits) if change != 0.0 => (limits[usize::from(change > 0.0)] - impulse) / change,
                Limit::Disc(coefficient, normals) => {
                    let (second, radius) = (self.rows[row + 1].impulse, self.radius(coefficient, normals));
                    let (outward, length) =
                        (impulse * change + second * step[row + 1], impulse * impulse + second * second);
                    let squared = change * change + step[row + 1] * step[row + 1];
                    let to_rim = || {
                        ((outward * outward + squared * max(radius * radius - length, 0.0)).sqrt() - outward) / squared
                    };
                    match is_free {
                        true if squared > 0.0 => max(to_rim(), LEAST_CAREFUL_STEP),
                        false if outward < 0.0 => max(length / -outward, LEAST_CAREFUL_STEP),
                        _ => 1.0,
                    }
                }
                _ => 1.0,
            };
            fraction = min(own, fraction);
        }
        fraction
    }
}

//! Finds the velocities v for which M (v − v*) = Jᵀ λ(v), where v* is the free velocity and λ(v) each [row](super::row)'s
//! law.
//!
//! That v is the minimum of a strictly convex function, whose gradient is the difference of the two sides and whose
//! Hessian is M + ρ Jᵀ J over the rows that are within their limits. Newton's method with a line search finds it from any
//! start. MuJoCo and Drake solve for velocities in this way too.

use carom_simd::{SimdLevel, dispatch_long};

use super::cholesky::{Cholesky, refill};
use super::inertia::Inertia;
use super::row::{Edge, MAX_CONE, Row, RowState, memory_and_gain, project, project_boldly};
use super::spatial::{Block, Vector3, Vector6, add_outer, add_scaled, difference, dot, join, max};
use super::tree::forest::Forest;
use crate::tuning::{
    BOLD_STEPS, FACTOR_WORK_MARGIN, LINE_SEARCH_ITERATIONS, LINE_SEARCH_TOLERANCE, MAX_FACTOR_WORK, NEWTON_ITERATIONS,
    STALE_FACTOR_PROGRESS, TREE_BUDGET_FACTOR,
};

/// A factor of this many bodies is cheaper to leave full than to plan again.
const FEW_BODIES: usize = 6;

/// The bodies and rows of one solve.
#[derive(Debug, Default)]
pub(crate) struct Problem {
    /// Of the dynamic bodies, which come first.
    pub(super) inertias: Vec<Inertia>,
    /// What the dynamic bodies' velocities would be with no constraint.
    pub(super) free: Vec<Vector6>,
    /// The first guess, and then the result. Those of static and kinematic bodies follow, which do not change, and of links.
    pub(super) velocities: Vec<Vector6>,
    pub(super) edges: Vec<Edge>,
    pub(super) rows: Vec<Row>,
    pub(super) forest: Forest,
    /// In kg.
    pub(super) penalty: f64,
    /// How many more Newton iterations may be taken.
    pub(super) budget: usize,
    /// How many iterations the solves of this step have taken, beyond the two that a linear problem may need.
    pub(super) searching: usize,
    pub(super) simd: Option<SimdLevel>,
    pub(super) matrix: Cholesky,
    /// Whether the factor is near enough to the Hessian to be used again, as long as the same rows are free.
    pub(super) is_factored: bool,
    /// For each edge, whether the factor has room for its block between two bodies, and whether it can take no more.
    is_coupled: Vec<bool>,
    is_full: bool,
    /// The free bodies that coupled edges tie to links.
    on_links: Vec<u32>,
    /// Of the rows, and then of the forest's.
    states: Vec<RowState>,
    gradient: Vec<Vector6>,
    step: Vec<Vector6>,
}

super::matching_capacity!(Problem { inertias, free, velocities, edges, rows, is_coupled, on_links, states, gradient, step } parts { matrix, forest });

impl Problem {
    pub(super) fn reserve(&mut self, rows: usize) {
        carom_tasks::reserve_total(&mut self.rows, rows);
        carom_tasks::reserve_total(&mut self.states, rows);
        carom_tasks::reserve_total(&mut self.velocities, rows);
    }

    pub(super) fn clear(&mut self, simd: SimdLevel) {
        self.inertias.clear();
        self.free.clear();
        self.velocities.clear();
        self.edges.clear();
        self.rows.clear();
        self.forest.clear();
        (self.simd, self.is_factored, self.searching) = (Some(simd), false, 0);
    }

    /// A dynamic body's inertia, or what stands in for a link's.
    #[inline(always)]
    pub(super) fn inertia_of(&self, place: usize) -> Option<&Inertia> {
        self.inertias.get(place).or_else(|| self.forest.attachment(place).map(|own| &own.stand_in))
    }

    /// Plans the factor, once all the edges are there. Returns how many Newton iterations a solve may take.
    pub(super) fn analyse(&mut self) -> usize {
        let is_loaded = |edge: &Edge| self.rows[edge.rows.clone()].iter().any(|row| row.impulse != 0.0);
        self.is_coupled.clear();
        self.is_coupled.extend(self.edges.iter().map(|edge| self.inertias.len() <= FEW_BODIES || is_loaded(edge)));
        self.is_full = false;
        self.plan();
        let [most, least] = NEWTON_ITERATIONS;
        let size = self.inertias.len() + self.forest.speeds.len();
        let budget = (least * MAX_FACTOR_WORK * size / self.matrix.work().max(1)).clamp(least, most);
        if self.forest.is_empty() { budget } else { TREE_BUDGET_FACTOR * budget }
    }

    /// Orders the factor for the coupled edges. If that is too dense, it keeps the first half of them, and so on.
    ///
    /// An edge that is left out still stiffens each of its bodies, so Newton's method only takes more iterations.
    fn plan(&mut self) {
        let (count, mut kept) = (self.inertias.len(), self.edges.len());
        loop {
            let coupled = self.edges.iter().zip(&self.is_coupled).filter(|(_, is_coupled)| **is_coupled);
            // Eliminating the links couples all the free bodies that they touch.
            let with_link = coupled
                .clone()
                .filter(|(edge, _)| edge.bodies.iter().any(|&end| self.forest.attachment(end).is_some()));
            self.on_links.clear();
            self.on_links
                .extend(with_link.flat_map(|(edge, _)| edge.bodies).filter(|&end| end < count).map(|end| end as u32));
            self.on_links.sort_unstable();
            self.on_links.dedup();
            let on_links = &self.on_links;
            let through_links =
                (0..on_links.len()).flat_map(|own| on_links[..own].iter().map(move |&other| [on_links[own], other]));
            let pairs = coupled.map(|(edge, _)| edge.bodies.map(|body| body as u32)).chain(through_links);
            if self.matrix.analyse(count, pairs, FACTOR_WORK_MARGIN * MAX_FACTOR_WORK * count) {
                return;
            }
            (kept, self.is_full) = (kept / 2, true);
            self.is_coupled[kept..].fill(false);
        }
    }

    /// Most contacts across a gap never bear load, and would only fill the factor. Each is given room when it first does.
    fn couple_acting_edges(&mut self) {
        let mut is_changed = false;
        for (edge, is_coupled) in self.edges.iter().zip(&mut self.is_coupled).filter(|(_, is_coupled)| !**is_coupled) {
            *is_coupled = self.states[edge.rows.clone()].iter().any(|state| state.is_free || state.impulse != 0.0);
            is_changed |= *is_coupled
                && edge.bodies.iter().all(|&body| body < self.inertias.len() || self.forest.attachment(body).is_some());
        }
        if is_changed {
            self.plan();
        }
    }

    /// Replaces the free velocities with the sum of the rows' impulses on each dynamic body, and balances the forest with them.
    pub(super) fn sum_impulses(&mut self) {
        refill(&mut self.step, self.velocities.len(), [0.0; 6]);
        for Edge { bodies, rows } in &self.edges {
            for (end, &body) in bodies.iter().enumerate() {
                self.rows[rows.clone()]
                    .iter()
                    .for_each(|row| add_scaled(&mut self.step[body], &row.jacobian[end], row.impulse));
            }
        }
        self.free.copy_from_slice(&self.step[..self.inertias.len()]);
        self.forest.balance(&self.step);
    }

    #[inline(always)]
    pub(super) fn ends(&self, edge: usize) -> [&Vector6; 2] {
        self.edges[edge].bodies.map(|body| &self.velocities[body])
    }

    /// Solves until no body's velocity is off by more than `tolerance`, in m/s, and writes the rows' impulses.
    ///
    /// Returns the greatest speed at which a row gave way because its impulse was not the one guessed. If the budget runs
    /// out it returns nothing: the velocities are then the best so far, and the impulses are left as they were.
    pub(super) fn solve(&mut self, tolerance: f64) -> Option<f64> {
        dispatch_long!(self.simd.unwrap_or_else(SimdLevel::best), _simd => self.iterate(tolerance))
    }

    /// After a solve, the part of a body's velocity that the impulses do not account for.
    pub(super) fn imbalance(&self, body: usize) -> Vector6 {
        self.inertias[body].response(&self.gradient[body])
    }

    /// The mass that one row feels when it moves, and every row that is not at a limit holds still.
    pub(super) fn effective_mass(&mut self, edge: usize, row: usize) -> f64 {
        if !self.is_factored {
            self.start();
            self.states.iter_mut().for_each(|state| state.is_free = state.limits[0] < 0.0);
            self.factor();
        }
        refill(&mut self.step, self.velocities.len(), [0.0; 6]);
        let (bodies, row) = (self.edges[edge].bodies, self.rows[row]);
        for (body, jacobian) in bodies.into_iter().zip(&row.jacobian) {
            self.step[body] = self.inertia_of(body).map_or([0.0; 6], |inertia| inertia.unlocked(jacobian));
        }
        let [.., of_forest] = self.solve_for_step(false);
        let speed = row.speed(bodies.map(|body| &self.step[body]));
        (self.twice_energy(&self.step) + of_forest) / (speed * speed + f64::MIN_POSITIVE)
    }

    /// Multiplies the step by the inverse of the Hessian, and returns the forest's [slopes](Forest::slopes). That has its own
    /// gradient on the right-hand side if the step `is_downhill`.
    #[inline(always)]
    fn solve_for_step(&mut self, is_downhill: bool) -> [f64; 3] {
        if self.forest.is_empty() {
            self.matrix.solve(&mut self.step);
            return [0.0; 3];
        }
        self.forest.begin_step(is_downhill);
        self.forest.solve(&self.matrix, &mut self.step);
        self.forest.slopes()
    }

    /// Twice the kinetic energy of the dynamic bodies at some velocities.
    pub(super) fn twice_energy(&self, velocities: &[Vector6]) -> f64 {
        self.inertias.iter().zip(velocities).map(|(inertia, velocity)| dot(velocity, &inertia.times(velocity))).sum()
    }

    #[inline(always)]
    fn start(&mut self) {
        self.states.resize(self.rows.len() + self.forest.rows.len(), RowState::default());
        self.forest.start(self.penalty, &mut self.states[self.rows.len()..]);
        for Edge { bodies, rows } in &self.edges {
            let velocities = bodies.map(|body| &self.velocities[body]);
            for (row, state) in self.rows[rows.clone()].iter().zip(&mut self.states[rows.clone()]) {
                let [memory, gain] = memory_and_gain(self.penalty, row.lever, row.compliance);
                state.trial = memory * row.impulse - gain * (row.speed(velocities) + row.bias);
                (state.limits, state.cone, state.gain, state.fall, state.step_speed) =
                    (row.limits, row.cone, gain, 0.0, 0.0);
            }
        }
        project(&mut self.states, 0.0);
    }

    #[inline(always)]
    fn iterate(&mut self, tolerance: f64) -> Option<f64> {
        self.start();
        let mut last_residual = f64::INFINITY;
        for iteration in 0.. {
            let residual = self.update_gradient();
            if residual <= if std::mem::take(&mut self.forest.is_unsolved) { 0.0 } else { tolerance } {
                break;
            }
            self.budget = self.budget.checked_sub(1).filter(|_| residual.is_finite())?;
            let is_stale = residual > STALE_FACTOR_PROGRESS * last_residual;
            if !self.is_factored || is_stale || self.states.iter().any(|state| state.is_free != state.was_free) {
                self.factor();
            }
            last_residual = residual;
            self.searching += usize::from(iteration >= 2);
            let bold_steps = if self.forest.is_empty() || self.budget < NEWTON_ITERATIONS[0] { 0 } else { BOLD_STEPS }
                .saturating_sub(iteration);
            if !self.take_step(bold_steps) {
                break;
            }
        }
        let (mut yielded, mut first) = (self.forest.finish(&self.states[self.rows.len()..]), 0);
        while let Some(&RowState { cone, is_free, .. }) = self.states[..self.rows.len()].get(first) {
            let (rows, states) = (&mut self.rows[first..][..cone.max(1)], &self.states[first..][..cone.max(1)]);
            first += rows.len();
            // An impulse at its limit would be as large whatever had been guessed, but in a cone it might point elsewhere.
            let mut scale = 1.0;
            if cone > 1 && !is_free {
                let guessed = rows.iter().map(|row| row.impulse * row.impulse).sum::<f64>().sqrt();
                scale = super::spatial::min(states[0].limits[1] / (guessed + f64::MIN_POSITIVE), 1.0);
            }
            for (row, state) in rows.iter_mut().zip(states) {
                let change = if is_free || cone > 1 { (state.impulse - row.impulse * scale).abs() } else { 0.0 };
                (yielded, row.impulse) = (max(change / row.lever, yielded), state.impulse);
            }
        }
        Some(yielded / self.penalty)
    }

    /// Returns the greatest change of speed that the gradient, taken as an impulse, would give a body.
    #[inline(always)]
    fn update_gradient(&mut self) -> f64 {
        let Self { inertias, free, velocities, gradient, .. } = self;
        refill(gradient, velocities.len(), [0.0; 6]);
        for (body, inertia) in inertias.iter().enumerate() {
            gradient[body] = inertia.times(&difference(&velocities[body], &free[body]));
        }
        for Edge { bodies, rows } in &self.edges {
            let mut sums = [[0.0; 6]; 2];
            for (row, state) in self.rows[rows.clone()].iter().zip(&self.states[rows.clone()]) {
                add_scaled(&mut sums[0], &row.jacobian[0], state.impulse);
                add_scaled(&mut sums[1], &row.jacobian[1], state.impulse);
            }
            add_scaled(&mut gradient[bodies[0]], &sums[0], -1.0);
            add_scaled(&mut gradient[bodies[1]], &sums[1], -1.0);
        }
        let mut worst = 0.0;
        for (inertia, gradient) in inertias.iter().zip(&mut *gradient) {
            *gradient = inertia.unlocked(gradient);
            let squared = inertia.speed_squared(&inertia.response(gradient));
            worst = if squared.is_nan() { f64::INFINITY } else { max(squared, worst) };
        }
        max(self.forest.update_gradient(gradient, &self.states[self.rows.len()..]), worst.sqrt())
    }

    #[inline(always)]
    fn factor(&mut self) {
        if !self.is_full {
            self.couple_acting_edges();
        }
        self.matrix.clear();
        for (body, Inertia { mass, tensor, .. }) in self.inertias.iter().enumerate() {
            let block = self.matrix.diagonal_mut(body);
            for axis in 0..3 {
                block[axis][axis] = *mass;
                block[3 + axis] = join(Vector3::zeros(), tensor.column(axis).into());
            }
        }
        self.forest.begin_factor(&self.states[self.rows.len()..], &mut self.matrix);
        for edge in 0..self.edges.len() {
            self.add_edge_to_matrix(edge);
        }
        self.forest.factor(&mut self.matrix);
        self.states.iter_mut().for_each(|state| state.was_free = state.is_free);
        self.matrix.factor();
        self.is_factored = true;
    }

    #[inline(always)]
    fn add_edge_to_matrix(&mut self, edge: usize) {
        let Edge { bodies, rows } = self.edges[edge].clone();
        let is_dynamic = bodies.map(|body| self.inertia_of(body).is_some());
        let (mut sums, mut is_used) = ([[[0.0; 6]; 6]; 3], false);
        let mut index = rows.start;
        while index < rows.end {
            let count = self.rows[index].cone.clamp(1, MAX_CONE);
            let (own, states) = (&self.rows[index..][..count], &self.states[index..][..count]);
            index += count;
            if states[0].is_free {
                for row in own {
                    add_row(&mut sums, is_dynamic, &row.jacobian, states[0].gain);
                }
                is_used = true;
            } else if count > 1 && states[0].limits[1] > 0.0 {
                // A sliding cone resists only the turning of its impulse: its rows less their part along the impulse.
                let length = states.iter().map(|state| state.trial * state.trial).sum::<f64>().sqrt();
                let mut along = [[0.0; 6]; 2];
                for (row, state) in own.iter().zip(states) {
                    (0..2).for_each(|end| add_scaled(&mut along[end], &row.jacobian[end], state.trial / length));
                }
                for (row, state) in own.iter().zip(states) {
                    let mut across = row.jacobian;
                    (0..2).for_each(|end| add_scaled(&mut across[end], &along[end], -state.trial / length));
                    add_row(&mut sums, is_dynamic, &across, states[0].gain * states[0].limits[1] / length);
                }
                is_used = true;
            }
        }
        if !is_used {
            return;
        }
        let inertias = bodies.map(|body| self.inertia_of(body));
        if inertias.iter().flatten().any(|inertia| inertia.locks != 0) {
            for (block, ends) in sums.iter_mut().zip([[0, 0], [1, 1], [0, 1]]) {
                let [Some(of_rows), Some(of_columns)] = ends.map(|end| inertias[end]) else { continue };
                for (axis, row) in block.iter_mut().enumerate() {
                    *row = if of_rows.locks >> axis & 1 == 0 { of_columns.unlocked(row) } else { [0.0; 6] };
                }
            }
        }
        if bodies.iter().any(|&body| self.forest.attachment(body).is_some()) {
            return self.forest.add_edge(bodies, self.inertias.len(), &sums, self.is_coupled[edge], &mut self.matrix);
        }
        for end in (0..2).filter(|&end| is_dynamic[end]) {
            let block = self.matrix.diagonal_mut(bodies[end]);
            (0..6).for_each(|row| add_scaled(&mut block[row], &sums[end][row], 1.0));
        }
        if is_dynamic == [true; 2] && self.is_coupled[edge] {
            let (block, earlier) = self.matrix.coupling_mut(bodies);
            for (row, entries) in block.iter_mut().enumerate() {
                let sum = if earlier == 0 { sums[2][row] } else { sums[2].map(|entries| entries[row]) };
                add_scaled(entries, &sum, 1.0);
            }
        }
    }

    /// Moves to the minimum along the Newton direction. Returns false if rounding leaves no way down.
    ///
    /// A line search stops at the first row that comes to stick, so a robot whose joints all have friction would need a step for
    /// each. While there are `bold_steps` left, the whole step is taken, as an active-set method does. That may go uphill.
    #[inline(always)]
    fn take_step(&mut self, bold_steps: usize) -> bool {
        refill(&mut self.step, self.velocities.len(), [0.0; 6]);
        (0..self.inertias.len()).for_each(|body| self.step[body] = self.gradient[body].map(|entry| -entry));
        let [mut start_slope, mut inertial_slope, mut inertial_curvature] = self.solve_for_step(true);
        let Self { inertias, free, velocities, gradient, step, states, forest, .. } = self;
        for (body, inertia) in inertias.iter().enumerate() {
            let momentum = inertia.times(&step[body]);
            start_slope += dot(&step[body], &gradient[body]);
            inertial_slope += dot(&momentum, &difference(&velocities[body], &free[body]));
            inertial_curvature += dot(&momentum, &step[body]);
        }
        if start_slope >= 0.0 || start_slope.is_nan() {
            return false;
        }
        for Edge { bodies, rows } in &self.edges {
            let ends = bodies.map(|body| &step[body]);
            for (row, state) in self.rows[rows.clone()].iter().zip(&mut states[rows.clone()]) {
                state.step_speed = row.speed(ends);
                state.fall = state.gain * state.step_speed;
            }
        }

        forest.aim_rows(&mut states[self.rows.len()..]);

        // The slope along the line rises, in straight pieces or nearly so: Newton's method, kept within a bracket.
        let (mut fraction, mut bracket) = (1.0, [0.0, f64::INFINITY]);
        if bold_steps > 0 {
            project_boldly(states, bold_steps > 1);
        }
        for left in (0..if bold_steps > 0 { 0 } else { LINE_SEARCH_ITERATIONS }).rev() {
            let [power, stiffness] = project(states, fraction);
            let slope = inertial_slope + fraction * inertial_curvature - power;
            if slope.abs() <= -LINE_SEARCH_TOLERANCE * start_slope || left == 0 {
                break;
            }
            bracket[usize::from(slope > 0.0)] = fraction;
            let next = fraction - slope / (inertial_curvature + stiffness);
            let is_inside = next > bracket[0] && next < bracket[1];
            fraction =
                if is_inside { next } else { 0.5 * (bracket[0] + super::spatial::min(bracket[1], 4.0 * fraction)) };
        }
        states.iter_mut().for_each(|state| state.trial -= fraction * state.fall);
        (0..inertias.len()).for_each(|body| add_scaled(&mut velocities[body], &step[body], fraction));
        forest.take_step(fraction, step, velocities);
        true
    }
}

/// Adds a row's part of the Hessian to the blocks of its first body, of its second, and between the two.
#[inline(always)]
fn add_row(sums: &mut [Block; 3], is_dynamic: [bool; 2], [first, second]: &[Vector6; 2], gain: f64) {
    if is_dynamic[0] {
        add_outer(&mut sums[0], first, first, gain);
    }
    if is_dynamic[1] {
        add_outer(&mut sums[1], second, second, gain);
    }
    if is_dynamic == [true; 2] {
        add_outer(&mut sums[2], first, second, gain);
    }
}

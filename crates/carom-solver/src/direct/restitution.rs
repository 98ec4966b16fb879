//! Bounces in the direct solver. All the struck points of a system leave at once, and every other row holds meanwhile.
//!
//! Newton's law alone can add energy when several points are struck, so **the points give back no more work than they
//! took in to stop**. An impulse λ that takes a speed from u to v does the work λ (u + v) / 2.

use super::spatial::{add_scaled, difference, dot, max, min};
use super::system::System;
use crate::step::Step;

impl System {
    /// After the solve that moves the bodies, notes the energy that they began with and the work that forces do on the way.
    pub(super) fn note_available_energy(&mut self) {
        let Self { problem, bodies, .. } = &*self;
        let each = bodies.iter().enumerate().map(|(place, body)| {
            let (start, work) = match body.is_shared {
                true => (&problem.free[place], 0.0),
                false => (&body.start, dot(&body.external_impulse, &problem.velocities[place])),
            };
            dot(start, &problem.inertias[place].times(start)) + 2.0 * work
        });
        let of_bodies = each.sum::<f64>();
        self.twice_available_energy =
            of_bodies + self.trees.twice_available_energy(&mut self.problem.forest, &mut self.saved_speeds);
    }

    /// The struck points must have been brought to rest.
    pub(super) fn bounce(&mut self, step: &Step) {
        let Self { problem, bodies, contacts, saved_rows, saved_velocities, saved_speeds, .. } = self;
        saved_speeds.clone_from(&problem.forest.speeds);
        saved_rows.clone_from(&problem.rows);
        saved_velocities.clone_from(&problem.velocities);
        let supplied: f64 = contacts.iter().map(|contact| contact.supplied_work(problem)).sum();
        let twice_lost = self.twice_available_energy + 2.0 * supplied
            - problem.twice_energy(&problem.velocities)
            - problem.forest.twice_energy(saved_speeds);
        let mut twice_absorbed = 0.0;
        for contact in contacts.iter_mut().filter(|contact| contact.restitution > 0.0) {
            let edge = problem.edges[contact.edge].clone();
            // Gravity acted for a whole substep, though the body went only a part of the way.
            let falling = contact.normal.dot(&step.settings.gravity.cast()) * (2.0 * f64::from(step.h));
            let gravity_excess = if problem.inertia_of(edge.bodies[1]).is_some() { 0.0 } else { falling.abs() };
            for number in 0..contact.points.len() {
                let (speed, point) = (contact.separating_speed(problem, number), &mut contact.points[number]);
                let row = &mut problem.rows[edge.rows.start + number];
                // A point that is due to bounce and has arrived is struck, even if the others took the blow.
                if point.rebound > 0.0 && (row.impulse > 0.0 || point.separation <= contact.slop) {
                    // An earlier blow in this step may have slowed it.
                    row.bias -= min(std::mem::take(&mut point.rebound), contact.restitution * max(point.approach, 0.0));
                    twice_absorbed += row.impulse * (point.approach - gravity_excess - speed);
                    contact.is_leaving = true;
                }
            }
        }
        // The bounce replaces the imbalance of the solve that stopped them. Nothing else now needs `start`.
        bodies.iter_mut().enumerate().for_each(|(place, body)| body.start = problem.imbalance(place));
        // Friction keeps the limits that stopping gave it.
        problem.budget = self.budget;
        let solved = (0..2).try_for_each(|_| problem.solve(self.tolerance).map(drop));
        self.is_capped |= solved.is_none();

        // A fraction α of the change has the energy α linear + α² quadratic / 2. The rows that held did no work.
        saved_speeds.iter_mut().zip(&problem.forest.speeds).for_each(|(before, now)| *before -= now);
        let (mut linear, mut quadratic) = (0.0, problem.forest.twice_energy(saved_speeds));
        for ((inertia, now), before) in problem.inertias.iter().zip(&problem.velocities).zip(&*saved_velocities) {
            let change = difference(now, before);
            quadratic += dot(&change, &inertia.times(&change));
        }
        for edge in contacts.iter().map(|contact| &problem.edges[contact.edge]) {
            let before = edge.bodies.map(|body| &saved_velocities[body]);
            for (row, old) in problem.rows[edge.rows.clone()].iter().zip(&saved_rows[edge.rows.clone()]) {
                linear += (row.impulse - old.impulse) * (old.speed(before) + old.bias);
            }
        }
        // Friction may have passed some of what the points took in back to the bodies already.
        let twice_absorbed = min(twice_absorbed, twice_lost);
        let (mean, room) =
            (linear / (quadratic + f64::MIN_POSITIVE), max(twice_absorbed, 0.0) / (quadratic + f64::MIN_POSITIVE));
        let undone = 1.0 - min((mean * mean + room).sqrt() - mean, 1.0);
        for (now, before) in problem.velocities.iter_mut().zip(&*saved_velocities) {
            add_scaled(now, &difference(before, now), undone);
        }
        problem.forest.speeds.iter_mut().zip(&*saved_speeds).for_each(|(now, back)| *now += back * undone);
        for (place, body) in bodies.iter_mut().enumerate().filter(|_| solved.is_some()) {
            add_scaled(&mut body.imbalance, &difference(&problem.imbalance(place), &body.start), 1.0 - undone);
        }
        for (row, old) in problem.rows.iter_mut().zip(&*saved_rows) {
            (row.impulse, row.bias) = (row.impulse + (old.impulse - row.impulse) * undone, old.bias);
        }
    }
}

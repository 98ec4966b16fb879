//! One substep of a system: solve for the velocities, move, and make the velocities true to the new poses.

use super::spatial::{add_scaled, difference, max, min};
use super::system::System;
use crate::step::Step;
use crate::tuning::{CURVATURE_PROGRESS, FRICTION_ROUNDS, MAX_ROUNDS, TREE_FRICTION_ROUNDS};

/// What a solve is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pass {
    /// A kick, whose velocities then move the bodies.
    Move,
    /// The [kick that ends a step](super::leapfrog).
    Close,
    /// The last kick again, at the new poses.
    Relax,
}

impl System {
    /// A whole step, for a system that shares no body with the iterative solver.
    pub(crate) fn step(&mut self, step: &Step) {
        if !self.trees.is_empty() {
            return self.leapfrog(step);
        }
        for left in (0..step.settings.substeps).rev() {
            self.begin_substep(step, Pass::Move);
            self.solve_and_move(step);
            self.end_substep(step, left == 0, false);
        }
    }

    /// Works out the inertias and the free velocities of the bodies that are the system's alone.
    pub(super) fn begin_substep(&mut self, step: &Step, pass: Pass) {
        self.bodies.iter_mut().zip(&self.problem.velocities).for_each(|(body, velocity)| body.start = *velocity);
        if !self.joints.is_empty() {
            self.measure_tension(step.h.into());
            self.follow_tension();
            self.damp_zigzags();
        }
        self.set_free_velocities();
        let time = if pass == Pass::Close { 0.0 } else { step.h.into() };
        self.contacts.iter_mut().for_each(|contact| contact.turn(&mut self.problem, &self.poses, time));
        if !self.trees.is_empty() {
            self.trees.begin_kick(&mut self.problem, self.kick, pass == Pass::Close);
            self.contacts.iter_mut().for_each(|contact| contact.turn_with_link(&mut self.problem, self.kick));
        }
    }

    fn set_free_velocities(&mut self) {
        let Self { problem, bodies, poses, .. } = self;
        for (place, body) in bodies.iter().enumerate().filter(|(_, body)| !body.is_shared) {
            (problem.inertias[place], problem.free[place]) = body.inertia(&poses[place].rotation, &body.start);
        }
    }

    /// Sets the rows and the tolerance for a kick.
    pub(super) fn set_laws(&mut self, step: &Step) {
        let (h, problem) = (f64::from(step.h), &mut self.problem);
        self.joints.iter().for_each(|joint| joint.set_laws(problem, &self.joint_rows, step, self.kick));
        self.contacts.iter_mut().for_each(|contact| contact.begin_substep(problem, self.kick, h));
        let forest = &problem.forest;
        let [mut kick, mut speed] =
            [forest.top_response(&forest.momenta), forest.top_speed(&forest.speeds)].map(|own| own * own);
        for ((inertia, free), velocity) in problem.inertias.iter().zip(&problem.free).zip(&problem.velocities) {
            kick = max(inertia.speed_squared(&difference(free, velocity)), kick);
            speed = max(inertia.speed_squared(velocity), speed);
        }
        // A body under a great force must not hide the weight of the others.
        let weight = f64::from(step.settings.gravity.norm()) * h;
        let kick = if weight > 0.0 { min(kick.sqrt(), weight) } else { kick.sqrt() };
        self.tolerance = self.precision.speed_tolerance(kick, speed.sqrt() + self.size);
    }

    pub(super) fn solve_and_move(&mut self, step: &Step) {
        let h = f64::from(step.h);
        self.set_laws(step);
        self.solve(h, Pass::Move);
        if !self.joints.is_empty() {
            self.leaked_energy += self.energy_from_added_inertia();
        }
        if self.contacts.iter().any(|contact| contact.is_struck(&self.problem)) {
            self.note_available_energy();
        }

        let Self { problem, bodies, poses, contacts, joints, joint_rows, trees, .. } = self;
        contacts.iter_mut().for_each(|contact| contact.advance(problem, h, true));
        for (place, (pose, velocity)) in poses.iter_mut().zip(&mut problem.velocities).enumerate() {
            (*pose, *velocity) = match bodies.get(place) {
                Some(body) => body.fly(pose, velocity, h),
                None => (pose.moved(velocity, h), *velocity),
            };
        }
        if !trees.is_empty() {
            trees.advance(problem, poses, h);
        }
        contacts.iter_mut().for_each(|contact| contact.follow(problem, poses));
        for joint in joints {
            joint.accumulate(problem, joint_rows, 1.0);
            joint.follow(problem, joint_rows, poses);
            problem.is_factored = false;
        }
    }

    /// Solves again and again, until the impulses, the limits of friction and, in a kick, the joints' curvature and the trees' bias agree
    /// with those that the solve began from.
    pub(super) fn solve(&mut self, h: f64, pass: Pass) {
        if self.solve_in_rounds(h, pass).is_none() {
            self.is_capped = true;
            return;
        }
        for (place, body) in self.bodies.iter_mut().enumerate() {
            add_scaled(&mut body.imbalance, &self.problem.imbalance(place), 1.0);
        }
    }

    /// Returns nothing if it runs out of iterations.
    fn solve_in_rounds(&mut self, h: f64, pass: Pass) -> Option<()> {
        let mut is_curved = pass == Pass::Move && !self.joints.is_empty();
        self.problem.budget = self.budget;
        let (mut last_yield, mut last_change, mut curved_rounds) = (f64::INFINITY, f64::INFINITY, 0);
        let precision = self.precision;
        let negligible = max(precision.negligible, self.tolerance);
        for round in 0..MAX_ROUNDS {
            let yielded = self.problem.solve(self.tolerance)?;
            let mut again = precision.is_yielding(yielded, &mut last_yield);
            for contact in &mut self.contacts {
                again |= contact.limit_friction(
                    &mut self.problem,
                    round >= if self.trees.is_empty() { FRICTION_ROUNDS } else { TREE_FRICTION_ROUNDS },
                    precision.friction_limit,
                    negligible,
                );
            }
            again |= pass != Pass::Relax && round < FRICTION_ROUNDS && self.trees.predict_again(&mut self.problem);
            if is_curved && round + 4 < MAX_ROUNDS && self.has_snapped_taut(h) {
                self.follow_tension();
                self.set_free_velocities();
                self.update_curvature(h, false);
                (self.problem.is_factored, last_change, curved_rounds) = (false, f64::INFINITY, 0);
                continue;
            }
            if is_curved {
                curved_rounds += 1;
                let [change, size] = self.update_curvature(h, true);
                if change > max(precision.curvature * size, negligible) {
                    // A whipping chain has no curved step nearby. The straight one loses energy, and is stable.
                    is_curved =
                        change < CURVATURE_PROGRESS * last_change && round + 3 < MAX_ROUNDS || curved_rounds < 3;
                    if !is_curved {
                        self.update_curvature(h, false);
                        self.has_cut_corners = true;
                    }
                    (again, last_change) = (true, change);
                }
            }
            if !again {
                break;
            }
        }
        Some(())
    }

    /// Returns the greatest change in curvature, and its greatest size.
    fn update_curvature(&mut self, h: f64, is_curved: bool) -> [f64; 2] {
        let Self { problem, bodies, poses, ahead, joints, joint_rows, .. } = self;
        ahead.clear();
        if is_curved {
            ahead.extend(poses.iter().zip(&problem.velocities).enumerate().map(|(place, (pose, velocity))| {
                match bodies.get(place) {
                    Some(body) if body.is_jointed => body.fly(pose, velocity, h).0,
                    Some(_) => *pose,
                    None => pose.moved(velocity, h),
                }
            }));
        }
        joints.iter().fold([0.0; 2], |worst, joint| {
            let own = joint.set_curvature(problem, joint_rows, is_curved.then_some(ahead), h);
            [max(own[0], worst[0]), max(own[1], worst[1])]
        })
    }

    /// The velocities that moved the bodies closed gaps and cut corners. That does no harm to the next substep, so they
    /// are mended only when something else will see them: the user, the iterative solver, or a bounce.
    pub(super) fn end_substep(&mut self, step: &Step, is_last: bool, is_shared: bool) {
        let h = f64::from(step.h);
        if is_last {
            self.correct_positions(step);
        }
        let is_struck = self.contacts.iter().any(|contact| contact.is_struck(&self.problem));
        if is_last || is_shared || is_struck {
            let has_landed = self
                .contacts
                .iter()
                .fold(false, |any, contact| any | contact.begin_relaxing(&mut self.problem, h, is_last));
            if has_landed || is_shared || is_struck || !self.joints.is_empty() {
                self.relax(step, is_struck);
            }
        }
        self.add_to_totals();
    }

    pub(super) fn add_to_totals(&mut self) {
        if !self.trees.is_empty() {
            // A load on a plain joint gives back what it takes. A bounce that was cut short is not all in the impulses.
            let may_return = !self.joints.is_empty() && !self.contacts.iter().any(|contact| contact.is_leaving);
            self.trees.end_kick(&mut self.problem, may_return);
        }
        self.contacts.iter_mut().for_each(|contact| contact.end_substep(&mut self.problem));
    }

    /// Solves the substep's impulses again at the new poses, from the velocities as they would be without them.
    fn relax(&mut self, step: &Step, is_struck: bool) {
        let Self { problem, bodies, poses, joints, joint_rows, saved_impulses, .. } = self;
        for (place, body) in bodies.iter().enumerate().filter(|(_, body)| !body.is_shared && !body.turns_steadily) {
            problem.inertias[place] = body.inertia(&poses[place].rotation, &[0.0; 6]).0;
        }
        problem.forest.write_velocities(&mut problem.velocities);
        self.trees.begin_relaxing(&mut problem.forest, true);
        problem.sum_impulses();
        for ((free, inertia), velocity) in problem.free.iter_mut().zip(&problem.inertias).zip(&problem.velocities) {
            *free = difference(velocity, &inertia.response(free));
        }
        saved_impulses.clear();
        saved_impulses.extend(problem.rows[..joint_rows.len()].iter().map(|row| row.impulse));
        for joint in joints {
            joint.accumulate(problem, joint_rows, -1.0);
            joint.begin_relaxing(problem, joint_rows, step.h.into(), true);
        }
        self.solve(step.h.into(), Pass::Relax);
        if is_struck {
            self.bounce(step);
        }
        let Self { problem, joints, joint_rows, saved_impulses, .. } = self;
        joints.iter_mut().for_each(|joint| joint.accumulate(problem, joint_rows, 1.0));
        // The next substep's load will be like this one's before it was mended.
        problem.rows.iter_mut().zip(saved_impulses).for_each(|(row, impulse)| row.impulse = *impulse);
    }
}

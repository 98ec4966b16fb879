//! Takes overlaps and joint gaps out of a system by moving its bodies. Their velocities are left alone, so a body that
//! starts inside another, or whose joint was torn open by a teleport, comes right without gaining speed.
//!
//! The displacement is the least, weighted by mass, that mends the errors to first order. The same Newton solver finds
//! it, with displacements in the place of velocities.

use super::row::Row;
use super::spatial::{Vector3, angular, join, linear, max, min};
use super::system::System;
use crate::step::Step;
use crate::tuning::{CORRECTION_ROUNDS, JOINT_RECOVERY, MAX_CORRECTION_TURN, SLOP};

impl System {
    pub(super) fn correct_positions(&mut self, step: &Step) {
        let mut push_out = f64::from(step.settings.push_out_speed) * f64::from(step.duration);
        let mut last_gap = f64::INFINITY;
        for _ in 0..CORRECTION_ROUNDS {
            let overlaps = self.contacts.iter().filter(|contact| contact.overlap() > 2.0 * contact.slop);
            let overlap = overlaps.fold(0.0, |worst, contact| max(min(contact.overlap(), push_out), worst));
            let coordinate = self.trees.worst_gap();
            let (mut gap, mut fraction) = (coordinate * self.size, min(MAX_CORRECTION_TURN / coordinate, 1.0));
            for joint in &self.joints {
                let [own, angle] = joint.gaps(&self.problem, &self.joint_rows);
                if max(own, angle * joint.size) > joint.slop {
                    gap = max(max(own, angle * joint.size), gap);
                    fraction = min(min(max(joint.size / own, JOINT_RECOVERY), MAX_CORRECTION_TURN / angle), fraction);
                }
            }
            // Joints that contradict each other get no nearer.
            if overlap == 0.0 && (gap == 0.0 || gap > 0.5 * last_gap) {
                return;
            }
            self.displace(push_out, overlap, gap * fraction, fraction);
            (push_out, last_gap) = (0.0, gap);
        }
    }

    /// Takes up to `push_out` from each overlap, and a `fraction` from each joint's gap. `overlap` and `gap` are the most
    /// that those come to.
    fn displace(&mut self, push_out: f64, overlap: f64, gap: f64, fraction: f64) {
        let Self { problem, bodies, poses, contacts, joints, joint_rows, saved_rows, saved_velocities, .. } = self;
        saved_rows.clone_from(&problem.rows);
        saved_velocities.clone_from(&problem.velocities);
        self.saved_speeds.clone_from(&problem.forest.speeds);
        self.saved_impulses.clear();
        self.saved_impulses.extend(problem.forest.rows.iter().map(|row| row.impulse));
        self.trees.begin_correction(&mut problem.forest, fraction);
        problem.forest.is_unsolved = !self.trees.is_empty();
        problem.velocities.fill([0.0; 6]);
        problem.free.fill([0.0; 6]);
        problem
            .rows
            .iter_mut()
            .for_each(|row| (row.impulse, row.bias, row.compliance, row.limits) = (0.0, 0.0, 0.0, Row::OFF));
        joints.iter().for_each(|joint| joint.begin_correction(problem, joint_rows, fraction));
        for contact in contacts.iter().filter(|contact| !contact.is_compliant()) {
            let rows = &mut problem.rows[problem.edges[contact.edge].rows.clone()];
            for (point, row) in contact.points.iter().zip(rows).filter(|(point, _)| point.may_push()) {
                (row.limits, row.bias) = (Row::UNILATERAL, max(point.separation, -push_out));
            }
        }
        // To first order, turning a light link a long way is cheaper than moving a heavy load a little. More inertia, in
        // proportion to the error, keeps the turn small enough for first order to hold.
        let regular = self.total_mass * max(overlap, gap);
        for ((inertia, body), pose) in problem.inertias.iter_mut().zip(&*bodies).zip(&*poses) {
            if body.is_shared {
                inertia.locks = u8::MAX;
            } else {
                let extra = if body.is_jointed { regular * body.reach } else { 0.0 };
                *inertia = body.inertia_with(&pose.rotation, body.mass, body.moments + Vector3::repeat(extra));
            }
        }
        (problem.is_factored, problem.budget) = (false, self.budget);
        let tolerance = max(0.1 * SLOP * self.size, self.precision.newton * overlap);
        // With no friction, the least displacement would squeeze a brick out of a wall sooner than lift what is on it.
        let solved = problem.solve(tolerance).and_then(|_| {
            contacts.iter_mut().for_each(|contact| contact.reset_friction(problem));
            problem.solve(tolerance)
        });
        self.is_capped |= solved.is_none();

        let mut scale =
            problem.forest.speeds.iter().fold(1.0, |scale, shift| min(MAX_CORRECTION_TURN / shift.abs(), scale));
        for displacement in &problem.velocities[..bodies.len()] {
            let (shift, turn) = (linear(displacement).norm(), angular(displacement).norm());
            scale = min(max(push_out, joints.len() as f64 * gap) / shift, min(MAX_CORRECTION_TURN / turn, scale));
        }
        contacts.iter_mut().for_each(|contact| contact.advance(problem, scale, false));
        for (place, body) in bodies.iter().enumerate() {
            let turned = poses[place].moved(&problem.velocities[place], scale);
            // Its spin turns with it, or its energy would change.
            let velocity = &mut saved_velocities[place];
            if !body.turns_steadily {
                let spin = turned.rotation * poses[place].rotation.inverse_transform_vector(&angular(velocity));
                *velocity = join(linear(velocity), spin);
            }
            poses[place] = turned;
            problem.inertias[place].locks = body.locks;
            if !body.is_shared {
                problem.inertias[place] = body.inertia(&turned.rotation, &[0.0; 6]).0;
            }
        }
        if !self.trees.is_empty() {
            self.trees.shift(problem, poses, scale, &self.saved_speeds);
            std::mem::swap(&mut problem.forest.speeds, &mut self.saved_speeds);
            problem.forest.rows.iter_mut().zip(&self.saved_impulses).for_each(|(row, &impulse)| row.impulse = impulse);
            self.trees.restore_laws(&mut problem.forest);
        }
        std::mem::swap(&mut problem.rows, saved_rows);
        std::mem::swap(&mut problem.velocities, saved_velocities);
        contacts.iter_mut().for_each(|contact| contact.follow(problem, poses));
        joints.iter_mut().for_each(|joint| joint.follow(problem, joint_rows, poses));
        problem.is_factored = false;
    }
}

//! The step of a whole island that has an articulation, which is of second order.
//!
//! A plain step has n kicks of h, each followed by a move. This one has a kick of h / 2 at each end, and n − 1 of h between its
//! n moves. So each force is taken at the middle of the time that it stands for, and the velocities at the end are those of that
//! moment. With constraints that is the RATTLE method. The last kick also takes out the speed that closed gaps, so the whole
//! costs no more solves than a plain step does.

use super::substep::Pass;
use super::system::System;
use crate::step::Step;

impl System {
    pub(super) fn leapfrog(&mut self, step: &Step) {
        let h = f64::from(step.h);
        for substep in 0..step.settings.substeps {
            self.set_kick(if substep == 0 { 0.5 * h } else { h });
            self.begin_substep(step, Pass::Move);
            self.solve_and_move(step);
            self.end_substep(step, false, false);
        }
        self.correct_positions(step);
        self.set_kick(0.5 * h);
        self.begin_substep(step, Pass::Close);
        self.close(step);
        self.set_kick(h);
    }

    /// Changes the time for which forces act in each solve. The impulses that the next one starts from follow.
    fn set_kick(&mut self, kick: f64) {
        let factor = kick / std::mem::replace(&mut self.kick, kick);
        if factor != 1.0 {
            self.bodies.iter_mut().for_each(|body| body.scale_kick(factor));
            self.problem.rows.iter_mut().for_each(|row| row.impulse *= factor);
            self.problem.forest.rows.iter_mut().for_each(|row| row.impulse *= factor);
        }
    }

    /// The last kick, after which nothing moves.
    fn close(&mut self, step: &Step) {
        let h = f64::from(step.h);
        self.set_laws(step);
        self.trees.begin_relaxing(&mut self.problem.forest, false);
        self.joints.iter().for_each(|joint| joint.begin_relaxing(&mut self.problem, &self.joint_rows, h, false));
        self.contacts.iter().for_each(|contact| contact.begin_closing(&mut self.problem));
        self.solve(h, Pass::Close);
        if self.contacts.iter().any(|contact| contact.is_struck(&self.problem)) {
            self.note_available_energy();
            self.trees.begin_relaxing(&mut self.problem.forest, true);
            self.bounce(step);
        }
        self.joints.iter_mut().for_each(|joint| joint.accumulate(&self.problem, &mut self.joint_rows, 1.0));
        self.add_to_totals();
    }
}

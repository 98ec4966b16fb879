//! The last phase: moves the bodies to their new state, and brings all that depends on that state into line with it.
//!
//! The order matters. Boxes follow the bodies before any of them sleeps, since a sleeping body's box is not refitted.
//! Sleep is decided before any joint or body is changed, since it uses the islands that the solver has just built.

use carom_core::check::{self, MAX_LENGTH};
use carom_core::{BodyId, Handle, Placement};
use carom_math::{Real, renormalized, rotation_about};
use carom_tasks::Executor;

use crate::body::store::BodyStore;
use crate::world::World;

impl World {
    /// Returns the bodies that were set aside because their state overflowed, sorted.
    pub(super) fn settle(&mut self, executor: &dyn Executor, duration: Real) -> Vec<BodyId> {
        let overflowed = self.move_bodies(executor, duration);
        self.pipeline.refit(executor, &self.bodies.table, duration);
        self.update_sleep(executor, duration);
        self.break_overloaded_joints();
        overflowed.iter().for_each(|body| self.set_aside(body.index()));
        self.update_pins();
        self.report_sleep();
        overflowed
    }

    /// Gives every awake body its state at the end of the step, which uses up its forces. A body whose state would be
    /// out of range is left as it was, and is returned.
    fn move_bodies(&mut self, executor: &dyn Executor, duration: Real) -> Vec<BodyId> {
        let (table, mut overflowed) = (&mut self.bodies.table, Vec::new());
        let awake = self.solver.awake_bodies();
        table.note_solved(awake);
        table.note_solved(self.bodies.awake_kinematic.members());
        let (placements, velocities) = (table.placements.slice_to_write(awake), table.velocities.slice_to_write(awake));
        self.solver.commit_on(executor, (&self.settings.solver, duration), (placements, velocities));
        overflowed.extend(self.solver.overflowed().iter().map(|&body| table.handles().handle(body)));
        self.move_deflected(&mut overflowed);
        self.list_moved();
        if !self.ccd.deflected.is_empty() && self.articulations().next().is_some() {
            self.settle_link_blows();
        }
        self.cap_speeds();
        self.move_kinematic(duration, &mut overflowed);
        self.bodies.clear_forces();
        overflowed.sort_unstable();
        overflowed.dedup();
        overflowed
    }

    fn list_moved(&mut self) {
        let BodyStore { moved, table, awake_kinematic, .. } = &mut self.bodies;
        moved.clear();
        carom_tasks::reserve_total(moved, self.solver.awake_bodies().len() + awake_kinematic.members().len());
        moved.extend(self.solver.awake_bodies());
        moved.extend(self.ccd.deflected.iter().map(|own| own.0).filter(|&body| !table.info(body).awake));
        moved.extend(awake_kinematic.members().iter().filter(|&&body| !table.velocities[body as usize].is_zero()));
    }

    /// Replaces the solver's result with the sweep's, for the bodies that a swept impact deflected.
    fn move_deflected(&mut self, overflowed: &mut Vec<BodyId>) {
        let table = &mut self.bodies.table;
        for &(body, placement, velocity) in
            self.ccd.deflected.iter().filter(|own| self.solver.articulations.place_of(own.0).is_none())
        {
            let vectors = [placement.position, velocity.linear, velocity.angular];
            if vectors.into_iter().all(|vector| check::bounded("a body's state", vector).is_ok()) {
                (table.placements[body as usize], table.velocities[body as usize]) = (placement, velocity);
            } else {
                overflowed.push(table.handles().handle(body));
            }
        }
    }

    fn move_kinematic(&mut self, duration: Real, overflowed: &mut Vec<BodyId>) {
        let table = &mut self.bodies.table;
        for &body in self.bodies.awake_kinematic.members() {
            let (placement, velocity) = (&mut table.placements[body as usize], &table.velocities[body as usize]);
            let position = placement.precise_position() + velocity.linear.cast::<f64>() * f64::from(duration);
            if position.amax() > MAX_LENGTH.into() {
                overflowed.push(table.handles().handle(body));
            } else if !velocity.is_zero() {
                let rotation = renormalized(rotation_about(velocity.angular * duration) * placement.rotation);
                *placement = Placement::new(position, rotation);
            }
        }
    }
}

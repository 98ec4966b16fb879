//! The fifth phase: writes the contact and trigger events, from the step's touches and impulses.

use carom_core::Velocity;
use carom_math::{Pose, Real};
use carom_pipeline::BodyDetails;
use carom_solver::Solver;
use carom_tasks::Executor;

use crate::body::store::BodyStore;
use crate::world::World;

impl World {
    pub(super) fn report(&mut self, executor: &dyn Executor, duration: Real) {
        let details = SolvedBodies { bodies: &self.bodies, solver: &self.solver };
        self.pipeline.report(executor, &self.bodies.table, &details, duration);
    }
}

/// The bodies as a report's extra data shows them: solved, but not yet moved.
struct SolvedBodies<'a> {
    bodies: &'a BodyStore,
    solver: &'a Solver,
}

impl BodyDetails for SolvedBodies<'_> {
    fn pose(&self, body: u32) -> Pose {
        self.bodies.pose(body)
    }

    fn solved_velocity(&self, body: u32) -> Velocity {
        self.solver.solved_state(body).map_or(*self.bodies.velocity(body), |(_, velocity)| velocity)
    }
}

//! The first phase: the broad phase, filtering and the narrow phase bring the pairs and their manifolds up to date.

use carom_math::Real;
use carom_pipeline::Foresight;
use carom_tasks::Executor;

use crate::error::Error;
use crate::world::World;

impl World {
    pub(super) fn detect(&mut self, executor: &dyn Executor, duration: Real) -> Result<(), Error> {
        self.pipeline.reset();
        let (gravity, sweeps_all) = (self.settings.solver.gravity, self.settings.sweeps_by_default());
        Ok(self.pipeline.detect(executor, &self.bodies.table, Foresight { duration, gravity, sweeps_all })?)
    }
}

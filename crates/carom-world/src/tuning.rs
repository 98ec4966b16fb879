//! Reading and changing a world's settings between steps. The builder says what each one means.

use std::sync::Arc;

use carom_core::{BodyKind, Handle};
use carom_filter::PairFiltering;
use carom_math::{Real, Vec3};
use carom_pipeline::BodyInfo;
use carom_tasks::Executor;

use crate::builder::start_threads;
use crate::error::Error;
use crate::settings::WorldSettings;
use crate::world::World;

macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident, $setter:ident: $type:ty = $($field:ident).+, $builder:ident, wakes: $wakes:literal;)*) => {$(
        $(#[$doc])*
        pub fn $name(&self) -> $type {
            self.settings.$($field).+
        }

        #[doc = concat!("Changes what [`WorldBuilder::", stringify!($builder), "`](crate::WorldBuilder::", stringify!($builder), ") set.")]
        ///
        /// # Errors
        /// If it is out of range.
        pub fn $setter(&mut self, value: $type) -> Result<(), Error> {
            self.edit_settings($wakes, |settings| settings.$($field).+ = value)
        }
    )*};
}

impl World {
    settings! {
        /// How many substeps make a step.
        substeps, set_substeps: u32 = solver.substeps, substeps, wakes: false;
        /// How many swept impacts a body with CCD may take in a step.
        ccd_passes, set_ccd_passes: u32 = ccd_passes, ccd_passes, wakes: false;
        /// Whether bodies without CCD are swept too.
        sweeps, set_sweeps: bool = solver.defers_bounces, sweeps, wakes: false;
        /// The approach speed below which nothing bounces, in m/s, if one was given.
        bounce_threshold, set_bounce_threshold: Option<Real> = solver.bounce_threshold, bounce_threshold, wakes: false;
        /// The greatest speed at which overlapping shapes are pushed apart, in m/s.
        push_out_speed, set_push_out_speed: Real = solver.push_out_speed, push_out_speed, wakes: false;
        /// The gap beyond which a point is no friction anchor, in metres.
        friction_offset_threshold, set_friction_offset_threshold: Real = solver.friction_offset_threshold, friction_offset_threshold, wakes: false;
        /// How far a friction anchor may lift or sink, in metres.
        friction_correlation_distance, set_friction_correlation_distance: Real = solver.friction_correlation_distance, friction_correlation_distance, wakes: false;
        /// Whether bodies fall asleep by themselves. To change it wakes every body.
        may_sleep, set_may_sleep: bool = may_sleep, sleep, wakes: true;
        /// Whether all static bodies count as one towards a force threshold.
        pools_static_forces, set_pool_static_forces: bool = pool_static_forces, pool_static_forces, wakes: false;
    }

    /// Gravity, in m/s².
    pub fn gravity(&self) -> Vec3 {
        self.settings.solver.gravity
    }

    /// Sets gravity, in m/s², and wakes every body.
    ///
    /// # Errors
    /// If it is not finite, or is above 10⁹ along an axis.
    pub fn set_gravity(&mut self, gravity: impl Into<Vec3>) -> Result<(), Error> {
        self.edit_settings(true, |settings| settings.solver.gravity = gravity.into())
    }

    /// The speed below which a body counts as still, in m/s, if one was given. Then the seconds for which it must be still to sleep.
    pub fn sleep_threshold(&self) -> (Option<Real>, Real) {
        (self.settings.solver.sleep_speed, self.settings.solver.sleep_delay)
    }

    /// Changes what [`WorldBuilder::sleep_threshold`](crate::WorldBuilder::sleep_threshold) set, and wakes every body. With no speed,
    /// a body is still while it stays in one place.
    ///
    /// # Errors
    /// If a value is negative, or is not finite.
    pub fn set_sleep_threshold(&mut self, speed: Option<Real>, delay: Real) -> Result<(), Error> {
        self.edit_settings(true, |settings| (settings.solver.sleep_speed, settings.solver.sleep_delay) = (speed, delay))
    }

    /// Changes what [`WorldBuilder::kinematic_pairs`](crate::WorldBuilder::kinematic_pairs) set. Those pairs are filtered again.
    ///
    /// # Errors
    /// If a step was [interrupted](Error::Interrupted).
    pub fn set_kinematic_pairs(
        &mut self,
        with_static: PairFiltering,
        with_kinematic: PairFiltering,
    ) -> Result<(), Error> {
        self.ensure_not_poisoned()?;
        self.pipeline.filter.set_kinematic_pairs([with_static, with_kinematic]);
        self.refilter_bodies(|body| body.kind == BodyKind::Kinematic);
        Ok(())
    }

    /// How many threads may work on a step.
    pub fn threads(&self) -> usize {
        self.executor.threads()
    }

    /// Gives it a new pool of this many threads, the caller's included.
    ///
    /// # Errors
    /// If the count is out of range, or the threads cannot be started.
    pub fn set_threads(&mut self, threads: usize) -> Result<(), Error> {
        start_threads(threads).map(|executor| self.set_executor(executor))
    }

    /// Has it use these threads from now on.
    pub fn set_executor(&mut self, executor: Arc<dyn Executor>) {
        self.executor = executor;
    }

    fn edit_settings(&mut self, wakes: bool, edit: impl FnOnce(&mut WorldSettings)) -> Result<(), Error> {
        self.ensure_not_poisoned()?;
        let mut settings = self.settings.clone();
        edit(&mut settings);
        settings.check()?;
        if (settings.ccd_passes > 0) != (self.settings.ccd_passes > 0) {
            self.pipeline.filter.set_has_ccd(settings.ccd_passes > 0);
            self.refilter_bodies(|_| true);
        }
        self.pipeline.reporter.set_pool_static_forces(settings.pool_static_forces);
        self.settings = settings;
        if wakes {
            self.wake_all_dynamic();
        }
        Ok(())
    }

    fn refilter_bodies(&mut self, is_affected: impl Fn(&BodyInfo) -> bool) {
        let colliders = &self.pipeline.colliders;
        let shapes = colliders.handles().iter().map(Handle::index);
        for shape in
            Vec::from_iter(shapes.filter(|&shape| is_affected(self.bodies.table.info(colliders.get(shape).body))))
        {
            self.edit_colliders().refilter(shape);
        }
    }
}

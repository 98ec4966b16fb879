//! Making a world: the builder of its settings, threads and stages.

use std::fmt;
use std::sync::Arc;

use carom_core::Material;
use carom_filter::{FilterCallback, PairFiltering, Shader};
use carom_math::{Real, Vec3};
use carom_pipeline::{ContactModifier, Pipeline, Stages};
use carom_simd::SimdLevel;
use carom_solver::Solver;
use carom_tasks::{Executor, Pool, Serial};

use crate::error::Error;
use crate::saved::{SaveError, SavedWorld};
use crate::settings::{WorldSettings, check_count};
use crate::world::World;

impl World {
    /// An empty world with the default settings, on the caller's thread.
    pub fn new() -> Self {
        Self::builder().assemble(Arc::new(Serial))
    }

    /// The settings for a new world.
    pub fn builder() -> WorldBuilder {
        WorldBuilder::default()
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

enum Threads {
    Own(usize),
    Shared(Arc<dyn Executor>),
}

/// The settings of a new [`World`]. They are checked by [`build`](Self::build).
#[must_use]
pub struct WorldBuilder {
    settings: WorldSettings,
    threads: Threads,
    stages: Stages,
    saved: Option<SavedWorld>,
}

impl Default for WorldBuilder {
    fn default() -> Self {
        Self { settings: WorldSettings::default(), threads: Threads::Own(1), stages: Stages::default(), saved: None }
    }
}

impl WorldBuilder {
    /// Sets gravity, in m/s². The default is 9.81 along −y.
    pub fn gravity(mut self, gravity: impl Into<Vec3>) -> Self {
        self.settings.solver.gravity = gravity.into();
        self
    }

    /// Sets how many substeps make a step, from 1 to [`World::MAX_SUBSTEPS`]. The default is 4. More make tall stacks
    /// and heavy loads stiffer, at a cost in proportion.
    pub fn substeps(mut self, substeps: u32) -> Self {
        self.settings.solver.substeps = substeps;
        self
    }

    /// Sets whether bodies without [CCD](crate::Body::ccd) are swept where they could otherwise pass through something, or
    /// are about to bounce. The default is true. Turning it off saves a little time.
    pub fn sweeps(mut self, sweeps: bool) -> Self {
        self.settings.solver.defers_bounces = sweeps;
        self
    }

    /// Sets how many impacts a body with [CCD](crate::Body::ccd) may take in a step, up to [`World::MAX_CCD_PASSES`]. The
    /// default is 8. At 0 every body is treated as one without CCD.
    pub fn ccd_passes(mut self, passes: u32) -> Self {
        self.settings.ccd_passes = passes;
        self
    }

    /// Sets the approach speed below which nothing bounces, in m/s. By default a bounce is held back only if what presses
    /// the bodies together would end it within two steps.
    pub fn bounce_threshold(mut self, speed: Real) -> Self {
        self.settings.solver.bounce_threshold = Some(speed);
        self
    }

    /// Sets the greatest speed at which overlapping shapes are pushed apart, in m/s. The default is 3.
    pub fn push_out_speed(mut self, speed: Real) -> Self {
        self.settings.solver.push_out_speed = speed;
        self
    }

    /// Sets the gap, in metres, beyond which a point is no friction anchor. The default is 0.04.
    pub fn friction_offset_threshold(mut self, distance: Real) -> Self {
        self.settings.solver.friction_offset_threshold = distance;
        self
    }

    /// Sets how far, in metres, a friction anchor may lift or sink before it is forgotten. The default is 0.025.
    pub fn friction_correlation_distance(mut self, distance: Real) -> Self {
        self.settings.solver.friction_correlation_distance = distance;
        self
    }

    /// Sets whether bodies may fall asleep. By default they may.
    pub fn sleep(mut self, allowed: bool) -> Self {
        self.settings.may_sleep = allowed;
        self
    }

    /// Has an island fall asleep once no point of it has reached `speed`, in m/s, for `delay` seconds, even if it is
    /// drifting. By default it does so once each body has stayed in one place for 0.5 s, as judged beside its own size.
    pub fn sleep_threshold(mut self, speed: Real, delay: Real) -> Self {
        (self.settings.solver.sleep_speed, self.settings.solver.sleep_delay) = (Some(speed), delay);
        self
    }

    /// Gives the world a pool in which this many threads, the caller's included, work on each step. The default is 1.
    /// Results do not depend on it.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Threads::Own(threads);
        self
    }

    /// Makes the world use these threads in place of a pool of its own.
    pub fn executor(mut self, executor: Arc<dyn Executor>) -> Self {
        self.threads = Threads::Shared(executor);
        self
    }

    /// Sets the instruction set. The default is the processor's best. Results do not depend on it.
    pub fn simd(mut self, level: SimdLevel) -> Self {
        self.settings.solver.simd = level;
        self
    }

    /// Replaces the default [`LayerShader`](carom_filter::LayerShader).
    pub fn shader(mut self, shader: impl Shader + 'static) -> Self {
        self.stages = self.stages.shader(shader);
        self
    }

    /// Sets the callback for the pairs that the shader hands on.
    pub fn filter_callback(mut self, callback: impl FilterCallback) -> Self {
        self.stages = self.stages.filter_callback(callback);
        self
    }

    /// Sets what becomes of the pairs of a kinematic body with static bodies, and with other kinematic ones, before the
    /// shader sees them. By default both are kept, and can report. PhysX suppresses both.
    pub fn kinematic_pairs(mut self, with_static: PairFiltering, with_kinematic: PairFiltering) -> Self {
        self.stages = self.stages.kinematic_pairs(with_static, with_kinematic);
        self
    }

    /// Sets the function that changes the contacts of pairs with `MODIFY_CONTACTS`.
    pub fn contact_modifier(mut self, modifier: impl ContactModifier + 'static) -> Self {
        self.stages = self.stages.contact_modifier(modifier);
        self
    }

    /// Sets whether the forces of all static bodies on a body are added up before they are compared with its force
    /// threshold, as in PhysX. By default each static body counts alone.
    pub fn pool_static_forces(mut self, pooled: bool) -> Self {
        self.settings.pool_static_forces = pooled;
        self
    }

    /// Replaces stages of the collision pipeline.
    pub fn stages(mut self, edit: impl FnOnce(Stages) -> Stages) -> Self {
        self.stages = edit(self.stages);
        self
    }

    /// Replaces stages of the collision pipeline, by an edit that may fail.
    pub fn try_stages<E>(mut self, edit: impl FnOnce(Stages) -> Result<Stages, E>) -> Result<Self, E> {
        self.stages = edit(self.stages)?;
        Ok(self)
    }

    /// Has the world start as a saved one. Its settings, and those of its stages that are Carom's own, replace the
    /// ones given so far; later calls replace those in turn. Threads and the instruction set are not saved.
    ///
    /// ```
    /// # use carom_world::{SavedWorld, World};
    /// let bytes = World::new().save()?.to_bytes()?;
    /// let world = World::builder().threads(2).load(&SavedWorld::from_bytes(&bytes)?).build()?;
    /// # Ok::<(), carom_world::Error>(())
    /// ```
    pub fn load(mut self, saved: &SavedWorld) -> Self {
        saved.apply_settings(&mut self.settings);
        Self { stages: saved.stages().apply(self.stages), saved: Some(saved.clone()), ..self }
    }

    /// Makes the world, which is empty unless it was [loaded](Self::load).
    ///
    /// # Errors
    /// If a setting is out of range, the threads cannot be started, or a saved world is damaged or needs its user's
    /// code.
    pub fn build(mut self) -> Result<World, Error> {
        self.settings.check()?;
        self.stages.check()?;
        let saved = self.saved.take();
        if let Some(what) = saved.as_ref().and_then(|saved| saved.stages().missing_from(&self.stages)) {
            return Err(SaveError::NeedsCode(what).into());
        }
        let executor = match self.threads {
            Threads::Shared(ref executor) => Arc::clone(executor),
            Threads::Own(count) => start_threads(count)?,
        };
        let mut world = self.assemble(executor);
        saved.map(|saved| saved.fill(&mut world)).transpose().map_err(|error| match error {
            Error::Saved(error) => error,
            other => SaveError::damaged(other),
        })?;
        Ok(world)
    }

    /// An empty world, from settings that are known to be valid.
    pub(crate) fn assemble(self, executor: Arc<dyn Executor>) -> World {
        let mut pipeline = Pipeline::new(self.stages);
        pipeline.detector.set_simd(self.settings.solver.simd);
        pipeline.filter.set_has_ccd(self.settings.ccd_passes > 0);
        pipeline.reporter.set_pool_static_forces(self.settings.pool_static_forces);
        World {
            settings: self.settings,
            is_stepping: false,
            executor,
            materials: vec![Material::new()],
            bodies: Default::default(),
            shapes: Default::default(),
            joints: Default::default(),
            articulations: Default::default(),
            vehicles: Default::default(),
            pipeline,
            solver: Solver::default(),
            ccd: Default::default(),
        }
    }
}

pub(crate) fn start_threads(count: usize) -> Result<Arc<dyn Executor>, Error> {
    check_count("the number of threads", count, Pool::MAX_THREADS)?;
    Ok(match count {
        1 => Arc::new(Serial),
        _ => Arc::new(Pool::new(count).map_err(|error| Error::Threads(error.to_string()))?),
    })
}

impl fmt::Debug for WorldBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("WorldBuilder").field("settings", &self.settings).finish_non_exhaustive()
    }
}

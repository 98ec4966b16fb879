//! A scene in progress.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use carom_core::{BodyId, Handle, ShapeId};
use carom_math::Real;
use carom_world::{StepSummary, World};

use crate::SceneError;
use crate::actions::Timeline;
use crate::error::At;
use crate::names::Names;

/// A scene's world, with its names and the actions still to come.
#[derive(Debug)]
pub struct Run {
    world: World,
    names: Names,
    timeline: Timeline,
    timestep: Real,
    steps_planned: u64,
    steps_done: u64,
    step_time: Duration,
    slowest_step: Duration,
}

impl Run {
    pub(crate) fn new(world: World, names: Names, timeline: Timeline, timestep: Real, steps_planned: u64) -> Self {
        let (step_time, slowest_step) = (Duration::ZERO, Duration::ZERO);
        Self { world, names, timeline, timestep, steps_planned, steps_done: 0, step_time, slowest_step }
    }

    /// Applies the actions that are due, and takes one step.
    ///
    /// # Errors
    /// If the world refuses an action.
    pub fn step(&mut self) -> Result<StepSummary, SceneError> {
        self.timeline.prepare(self.steps_done + 1, &mut self.world)?;
        let start = Instant::now();
        let summary = self.world.step(self.timestep).at("timestep")?;
        let elapsed = start.elapsed();
        (self.step_time, self.slowest_step) = (self.step_time + elapsed, self.slowest_step.max(elapsed));
        self.steps_done += 1;
        Ok(summary)
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The length of a step, in seconds.
    pub fn timestep(&self) -> Real {
        self.timestep
    }

    /// How many steps the scene asks for. More may be taken.
    pub fn steps_planned(&self) -> u64 {
        self.steps_planned
    }

    /// How many steps have been taken.
    pub fn steps_done(&self) -> u64 {
        self.steps_done
    }

    /// The wall time of all the steps so far, without the actions.
    pub fn step_time(&self) -> Duration {
        self.step_time
    }

    /// The wall time of the slowest step so far.
    pub fn slowest_step(&self) -> Duration {
        self.slowest_step
    }

    /// The body with this name, though it may have been removed.
    pub fn body(&self, name: &str) -> Option<BodyId> {
        self.names.find_body(name)
    }

    /// The shape with this name, though it may have been removed.
    pub fn shape(&self, name: &str) -> Option<ShapeId> {
        self.names.find_shape(name)
    }

    /// The name of a body. It is empty if the body was never of this scene.
    pub fn body_name(&self, id: BodyId) -> &str {
        if (id.index() as usize) < self.names.body_count() { self.names.body_at(id.index()) } else { "" }
    }

    /// The name of a shape. It is empty if the shape was never of this scene.
    pub fn shape_name(&self, id: ShapeId) -> Cow<'_, str> {
        if (id.index() as usize) < self.names.shape_count() { self.names.shape_at(id.index()) } else { "".into() }
    }
}

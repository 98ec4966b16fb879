//! A scene in progress.

use std::borrow::Cow;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use carom_tasks::Stopwatch;

use carom_core::{ArticulationId, BodyId, Handle, JointId, ShapeId, check};
use carom_events::{Events, Header};
use carom_filter::{LayerShader, PairFlags};
use carom_import::SceneError;
use carom_import::error::Context;
use carom_import::message::unknown;
use carom_import::model::Visual;
use carom_math::Real;
use carom_world::{SavedWorld, Snapshot, StepSummary, World};

use crate::naming::{Naming, unnamed_joint};
use crate::pipeline::PipelineSettings;
use crate::saved;
use crate::script::Script;

/// A scene's world, with its names and the actions still to come.
#[derive(Clone, Debug)]
pub struct Run {
    world: World,
    pub(crate) script: Script,
    files: Vec<PathBuf>,
    /// They are only for a viewer, and are not saved.
    pub(crate) visuals: Vec<(ArticulationId, Arc<[Visual]>)>,
    steps_taken: u64,
    reports: u64,
    step_time: Duration,
    slowest_step: Duration,
}

/// The whole state of a [`Run`] at one moment, in memory.
#[derive(Clone, Debug)]
pub struct RunSnapshot(Snapshot, Script);

/// A run of a world that was built in code. It has no names, rules or actions, and its steps are 1/60 s.
impl From<World> for Run {
    fn from(world: World) -> Self {
        Self::new(world, Script::default(), Vec::new())
    }
}

impl Run {
    pub(crate) fn new(world: World, script: Script, files: Vec<PathBuf>) -> Self {
        Self {
            world,
            script,
            files,
            visuals: Vec::new(),
            steps_taken: 0,
            reports: 0,
            step_time: Duration::ZERO,
            slowest_step: Duration::ZERO,
        }
    }

    /// The world, with the scene's names, rules and actions attached. [`Scene::read`](crate::Scene::read) opens its
    /// file, and goes on from here.
    ///
    /// # Errors
    /// If the world is too large to be saved.
    pub fn save(&self) -> Result<SavedWorld, SceneError> {
        Ok(self.world.save().context("the world")?.with_attachment(&saved::encode(&self.script)?))
    }

    /// A snapshot of the world, with the actions that are still to come.
    ///
    /// # Errors
    /// As for [`World::snapshot`].
    pub fn snapshot(&self) -> Result<RunSnapshot, carom_world::Error> {
        Ok(RunSnapshot(self.world.snapshot()?, self.script.clone()))
    }

    /// Goes back to a snapshot. See [`World::restore`].
    pub fn restore(&mut self, RunSnapshot(world, script): &RunSnapshot) {
        self.world.restore(world);
        self.script.clone_from(script);
    }

    /// Applies the actions that are due, and takes one step.
    ///
    /// # Errors
    /// If the world refuses an action.
    pub fn step(&mut self) -> Result<StepSummary, SceneError> {
        self.step_by(self.script.timestep)
    }

    /// The same, with a step of another length, in seconds. At 0 it is a pause, which is not counted and brings on no action.
    ///
    /// # Errors
    /// If the world refuses the length or an action.
    pub fn step_by(&mut self, duration: Real) -> Result<StepSummary, SceneError> {
        if duration == 0.0 {
            return self.world.step(0.0).context("timestep");
        }
        check::duration("the length of a step", duration).map_err(SceneError::invalid)?;
        self.script.timeline.apply_before(self.script.steps_done + 1, &mut self.world)?;
        let mut clock = Stopwatch::start();
        let summary = self.world.step(duration).context(format_args!("step {}", self.script.steps_done + 1))?;
        self.reports += visit_and_count(self.world.events());
        let elapsed = clock.lap();
        (self.step_time, self.slowest_step) = (self.step_time + elapsed, self.slowest_step.max(elapsed));
        self.script.steps_done += 1;
        self.steps_taken += 1;
        Ok(summary)
    }

    /// Makes every detected pair of solids also report these events and their data, from the next step on. The
    /// motion does not change. A run that is then saved keeps them.
    ///
    /// # Errors
    /// If a flag is not one for reports.
    pub fn report_all(&mut self, reports: PairFlags) -> Result<(), SceneError> {
        let allowed = PairFlags::EVENTS | PairFlags::EXTRA_DATA | PairFlags::NOTIFY_CONTACT_POINTS;
        check::that(allowed.contains(reports), "only flags for reports can be given to every pair")
            .context("the flags")?;
        self.script.timeline.add_reports(reports);
        let rules = self.script.timeline.rules.as_ref();
        rules.into_iter().for_each(|rules| self.world.set_shader(rules.clone()));
        for id in Vec::from_iter(self.world.bodies().flat_map(|body| body.shapes())) {
            let mut shape = self.world.shape_mut(id).context("a shape")?;
            // Setting the data, even unchanged, refilters the shape's pairs. With no rules, the world has the default
            // shader, which takes its flags from that data.
            let data = shape.get().filter_data();
            let data =
                if rules.is_some() { data } else { LayerShader::with_flags(data, LayerShader::flags(data) | reports) };
            shape.set_filter_data(data).context("a shape")?;
        }
        self.world.let_touches_persist();
        Ok(())
    }

    /// The line of the scene file that has the filter rule which now matches two shapes, if any does.
    pub fn rule_line(&self, first: ShapeId, second: ShapeId) -> Option<u32> {
        let data = |shape| self.world.shape(shape).ok().map(|shape| shape.filter_data());
        self.script.timeline.rules.as_ref()?.first_match([data(first)?, data(second)?]).map(|rule| rule.line)
    }

    /// The shapes that the body with this name has, or else the shape with this name.
    ///
    /// # Errors
    /// If nothing has the name, or it has been removed.
    pub fn shapes_named(&self, name: &str) -> Result<Vec<ShapeId>, SceneError> {
        let shapes = match (self.body(name), self.shape(name)) {
            (Some(body), _) => self.world.body(body).map(|body| body.shapes().collect()),
            (None, Some(shape)) => self.world.shape(shape).map(|_| vec![shape]),
            (None, None) => {
                return Err(SceneError::invalid(unknown(
                    "body or shape",
                    name,
                    self.script.names.body_and_shape_names(),
                )));
            }
        };
        shapes.map_err(|_| SceneError::invalid(format_args!("{name:?} has been removed")))
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to edit. If the scene [has rules](Self::has_rules), they read the shapes' filter data in their own way.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Whether a scene's filter rules are the world's shader, so that layers and `notify` mean nothing to it.
    pub fn has_rules(&self) -> bool {
        self.script.timeline.rules.is_some()
    }

    /// Whether it has actions still to come, or forces that it adds in every step.
    pub fn has_actions(&self) -> bool {
        !self.script.timeline.pending.is_empty() || !self.script.timeline.forces.is_empty()
    }

    /// The files that the scene named and read, such as its meshes.
    pub fn files(&self) -> impl Iterator<Item = &Path> + Clone {
        self.files.iter().map(PathBuf::as_path)
    }

    /// The collision stages that the scene asked for.
    pub fn pipeline(&self) -> &PipelineSettings {
        &self.script.pipeline
    }

    /// The length of a step, in seconds.
    pub fn timestep(&self) -> Real {
        self.script.timestep
    }

    /// Sets the length of a step, in seconds.
    ///
    /// # Errors
    /// If it is not from 10⁻⁹ to 1,000.
    pub fn set_timestep(&mut self, timestep: Real) -> Result<(), carom_world::Error> {
        self.script.timestep = check::duration("the timestep", timestep)?;
        Ok(())
    }

    /// How many steps the scene asks for. More may be taken.
    pub fn steps_planned(&self) -> u64 {
        self.script.steps_planned
    }

    /// The number of the last step, counting those before any save.
    pub fn steps_done(&self) -> u64 {
        self.script.steps_done
    }

    /// How many of those steps this run has taken itself.
    pub fn steps_taken(&self) -> u64 {
        self.steps_taken
    }

    /// How many entries, trigger events and joint events its own steps have reported.
    pub fn reports(&self) -> u64 {
        self.reports
    }

    /// The wall time of its own steps and of reading their events, without the actions.
    pub fn step_time(&self) -> Duration {
        self.step_time
    }

    /// The wall time of the slowest step so far.
    pub fn slowest_step(&self) -> Duration {
        self.slowest_step
    }

    /// The body with this name, though it may have been removed.
    pub fn body(&self, name: &str) -> Option<BodyId> {
        self.script.names.find_body(name)
    }

    /// The shape with this name, though it may have been removed.
    pub fn shape(&self, name: &str) -> Option<ShapeId> {
        self.script.names.find_shape(name)
    }

    /// The joint that was given this name, though it may have gone.
    pub fn joint(&self, name: &str) -> Option<JointId> {
        self.script.names.find_joint(name)
    }

    /// The articulation of the robot with this name.
    pub fn robot(&self, name: &str) -> Option<ArticulationId> {
        self.robots().find(|&(_, own)| own == name).map(|(id, _)| id)
    }

    pub(crate) fn robots(&self) -> impl Iterator<Item = (ArticulationId, &str)> {
        (0..).zip(&self.script.names.robots).map(|(index, name)| (ArticulationId::from_parts(index, 0), &**name))
    }

    pub(crate) fn named_joints(&self) -> impl Iterator<Item = (JointId, &str)> {
        self.script.names.named_joints()
    }

    /// The header for a recording of this run, with all its names.
    pub fn recording_header(&self) -> Header {
        let bodies = (0..self.script.names.body_count() as u32)
            .map(|index| (BodyId::from_parts(index, 0), self.script.names.body_name(index)));
        let shapes = (0..self.script.names.shape_count() as u32)
            .map(|index| (ShapeId::from_parts(index, 0), self.script.names.shape_name(index)));
        Header::new(self.script.timestep).name_bodies(bodies).name_shapes(shapes).name_joints(self.named_joints())
    }
}

/// Something that was never part of this scene is named by its handle.
impl Naming for Run {
    fn body_name(&self, id: BodyId) -> Cow<'_, str> {
        if id.generation() == 0 && (id.index() as usize) < self.script.names.body_count() {
            self.script.names.body_name(id.index()).into()
        } else {
            id.to_string().into()
        }
    }

    fn shape_name(&self, id: ShapeId) -> Cow<'_, str> {
        if id.generation() == 0 && (id.index() as usize) < self.script.names.shape_count() {
            self.script.names.shape_name(id.index())
        } else {
            id.to_string().into()
        }
    }

    fn joint_name(&self, id: JointId) -> Cow<'_, str> {
        if id.generation() == 0 { self.script.names.joint_name(id.index()) } else { unnamed_joint(id).into() }
    }
}

/// Reads every entry and point, as a program would, so that the step's time includes that.
fn visit_and_count(events: &Events) -> u64 {
    events.contacts().flat_map(|report| report.entries()).for_each(|entry| {
        black_box((entry.shapes(), entry.events()));
        entry.points().for_each(|point| {
            black_box((point.position(), point.normal(), point.separation(), point.impulse()));
        });
    });
    events.count() as u64
}

//! The pipeline on its own, over a user's collision models.
//!
//! A space owns a body table as a world does. Each model is one body with one collider, and the two are always added
//! and removed together, so **they have the same index and generation**.

mod model;

use carom_core::{BodyKind, Handle, Material, Placement, ShapeId, ShapeTag, Velocity, check, put};
use carom_events::Events;
use carom_filter::Warning;
use carom_math::{Pose, RawRotation, Real, Vec3};
use carom_narrowphase::{Cast, Glide, Spot, Workspace};
use carom_tasks::Executor;

pub use self::model::Model;
use crate::bodies::BodyTable;
use crate::debug::Drawing;
use crate::detect::Foresight;
use crate::error::ModelError;
use crate::pipeline::Pipeline;
use crate::query::SceneQuery;
use crate::report::{BodyDetails, Contact};
use crate::stages::Stages;

/// Two models that will meet within the step, as a continuous intersection method finds them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Approach {
    shapes: [ShapeTag; 2],
    time: Real,
    point: Spot,
}

impl Approach {
    /// The models.
    pub fn shapes(&self) -> [ShapeTag; 2] {
        self.shapes
    }

    /// When they meet, in seconds from the start of the step.
    pub fn time(&self) -> Real {
        self.time
    }

    /// Where they meet, in the world.
    pub fn position(&self) -> Vec3 {
        self.point.position
    }

    /// The unit normal there, from the second model to the first.
    pub fn normal(&self) -> Vec3 {
        self.point.normal
    }
}

/// The last of a step's three calls that has been made.
#[derive(Clone, Copy, Debug, PartialEq)]
enum LastCall {
    Reset,
    Detect,
    Respond,
}

/// In a space nothing is solved, and a body's placement is its own frame.
impl BodyDetails for BodyTable {
    fn pose(&self, body: u32) -> Pose {
        self.placements[body as usize].pose()
    }

    fn solved_velocity(&self, body: u32) -> Velocity {
        self.velocities[body as usize]
    }
}

/// Collision models that their user moves, with no dynamics. A step is [`reset`](Self::reset),
/// [`detect`](Self::detect) and, if it is wanted, [`respond`](Self::respond).
///
/// A model has one handle, whose index is also that of its body and its material in a report.
#[derive(Clone, Debug)]
pub struct Space {
    pipeline: Pipeline,
    bodies: BodyTable,
    materials: Vec<Material>,
    approaches: Vec<Approach>,
    duration: Real,
    last_call: LastCall,
}

impl Space {
    /// An empty space.
    ///
    /// # Errors
    /// If the stages' region is not a box.
    pub fn new(stages: Stages) -> Result<Self, ModelError> {
        stages.check()?;
        let mut pipeline = Pipeline::new(stages);
        pipeline.filter.set_has_ccd(pipeline.is_continuous);
        Ok(Self {
            pipeline,
            bodies: BodyTable::default(),
            materials: Vec::new(),
            approaches: Vec::new(),
            duration: 1.0,
            last_call: LastCall::Respond,
        })
    }

    /// Adds a model.
    ///
    /// # Errors
    /// If a value is out of range, or its kind cannot have its shape.
    pub fn add(
        &mut self,
        Model { kind, mut collider, position, rotation, material }: Model,
    ) -> Result<ShapeId, ModelError> {
        let placement = Placement::from(check::pose(position, rotation)?);
        material.validate()?;
        collider.prepare_for(kind)?;
        self.pipeline.filter.shader().check(collider.filter_data)?;

        self.finish();
        let mut editor = self.pipeline.edit_bodies(&mut self.bodies);
        let index = editor.add(kind, placement, Velocity::default()).index();
        editor.set_user_data(index, collider.user_data);
        editor.set_awake(index, kind != BodyKind::Static);
        put(&mut self.materials, index, material);
        (collider.body, collider.material) = (index, index);
        Ok(self.pipeline.edit_colliders(&self.bodies).add(collider))
    }

    /// Removes a model.
    ///
    /// # Errors
    /// If it is not in this space.
    pub fn remove(&mut self, id: ShapeId) -> Result<(), ModelError> {
        let index = self.index_to_edit(id)?;
        self.pipeline.edit_bodies(&mut self.bodies).remove(index);
        Ok(())
    }

    /// Moves a model.
    ///
    /// # Errors
    /// If it is not in this space, or a number is out of range.
    pub fn set_pose(
        &mut self,
        id: ShapeId,
        position: impl Into<Vec3>,
        rotation: impl Into<RawRotation>,
    ) -> Result<(), ModelError> {
        let placement = Placement::from(check::pose(position.into(), rotation.into())?);
        let index = self.index_to_edit(id)?;
        match self.bodies.info(index).kind {
            BodyKind::Static => self.pipeline.edit_bodies(&mut self.bodies).teleport(index, placement),
            _ => self.pipeline.edit_bodies(&mut self.bodies).move_to(index, placement),
        }
        Ok(())
    }

    /// Says how a model is about to move, in m/s and rad/s, for continuous detection. It moves nothing.
    ///
    /// # Errors
    /// If it is not in this space or is static, or a number is out of range.
    pub fn set_velocity(
        &mut self,
        id: ShapeId,
        linear: impl Into<Vec3>,
        angular: impl Into<Vec3>,
    ) -> Result<(), ModelError> {
        let velocity = Velocity::new(
            check::bounded("a linear velocity", linear.into())?,
            check::bounded("an angular velocity", angular.into())?,
        );
        let index = self.index_to_edit(id)?;
        if self.bodies.info(index).kind == BodyKind::Static {
            return Err(ModelError::WrongKind { what: "a velocity", kind: BodyKind::Static });
        }
        self.bodies.velocities[index as usize] = velocity;
        Ok(())
    }

    /// Begins a step, and clears the last one's events and groups.
    pub fn reset(&mut self) {
        self.finish();
        self.pipeline.reset();
        self.approaches.clear();
        self.last_call = LastCall::Reset;
    }

    /// Finds the [contacts](Self::contacts), and the [approaches](Self::approaches) of the next `duration` seconds.
    ///
    /// # Errors
    /// If the step has not been reset, `duration` is not from 10⁻⁹ to 1,000, or too many models overlap.
    pub fn detect(&mut self, executor: &dyn Executor, duration: Real) -> Result<(), ModelError> {
        check::duration("the length of a step", duration)?;
        self.ensure_after(LastCall::Reset)?;
        self.pipeline.detect(executor, &self.bodies, Foresight { duration, ..Foresight::default() })?;
        (self.last_call, self.duration) = (LastCall::Detect, duration);
        if self.pipeline.is_continuous {
            self.find_approaches(executor);
        }
        Ok(())
    }

    /// Gives the new contacts their responses, makes the groups, calls the contact modifier and makes the events.
    ///
    /// # Errors
    /// Unless the last call was [`detect`](Self::detect).
    pub fn respond(&mut self) -> Result<(), ModelError> {
        self.ensure_after(LastCall::Detect)?;
        self.pipeline.respond(&self.bodies, &self.materials);
        self.finish();
        Ok(())
    }

    /// The models that touch, sorted by their handles. No contact has an impulse.
    pub fn contacts(&self) -> impl Iterator<Item = Contact<'_>> {
        self.pipeline.inspect(&self.bodies).contacts()
    }

    /// The models that are apart and will meet within the step, earliest first, if the method is continuous.
    pub fn approaches(&self) -> &[Approach] {
        &self.approaches
    }

    /// Casts rays and shapes at the models where they are now, and finds overlaps and closest points.
    pub fn query(&self) -> SceneQuery<'_> {
        self.pipeline.query(&self.bodies, &carom_tasks::Serial)
    }

    /// What the last response reported.
    pub fn events(&self) -> &Events {
        self.pipeline.reporter.events()
    }

    /// The models of each group that the group manager made in the last response.
    pub fn groups(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = ShapeId>> {
        self.pipeline
            .responder
            .groups()
            .map(|group| group.map(|body| ShapeId::from_parts(body.index(), body.generation())))
    }

    /// The first of each distinct warning so far. Each was also logged through `tracing`.
    pub fn warnings(&self) -> &[Warning] {
        self.pipeline.warnings.distinct()
    }

    /// The boxes, trees, pairs and contacts.
    pub fn draw(&self) -> Drawing {
        self.pipeline.inspect(&self.bodies).draw()
    }

    fn ensure_after(&self, call: LastCall) -> Result<(), ModelError> {
        if self.last_call == call { Ok(()) } else { Err(ModelError::OutOfOrder) }
    }

    fn index_to_edit(&mut self, id: ShapeId) -> Result<u32, ModelError> {
        let index = self.pipeline.colliders.handles().index_of(id).ok_or(ModelError::NoSuchModel(id))?;
        self.finish();
        Ok(index)
    }

    /// Ends a step that has been detected and not yet reported. An edit or a reset must do this first.
    fn finish(&mut self) {
        if self.last_call == LastCall::Detect {
            self.last_call = LastCall::Respond;
            // There is no solver to give the new manifolds to.
            self.pipeline.pairs.drain_added_edges(|_| {});
            self.pipeline.report(&carom_tasks::Serial, &self.bodies, &self.bodies, self.duration);
        }
    }

    /// Sweeps each pair with a moving model along the models' velocities, to its first touch.
    fn find_approaches(&mut self, executor: &dyn Executor) {
        let Self { pipeline, bodies, approaches, duration, .. } = self;
        let motion = |body: u32| {
            let Velocity { linear, angular, .. } = bodies.velocities[body as usize];
            Glide { start: bodies.pose(body), linear, angular }
        };
        let moving =
            bodies.handles().iter().map(Handle::index).filter(|&body| !bodies.velocities[body as usize].is_zero());
        let paths: Vec<_> = moving.map(|body| (body, motion(body), *duration)).collect();
        let mut ccd = pipeline.ccd(bodies);
        // Detection has covered all but the turning of these paths. If that makes too many pairs, the next one is refused.
        _ = ccd.cover_paths(executor, &paths);

        let mut pairs: Vec<_> = paths.iter().flat_map(|&(body, ..)| ccd.pairs_of(body)).collect();
        pairs.sort_unstable_by_key(|pair| pair.key());
        pairs.dedup_by_key(|pair| pair.key());
        let (mut workspace, mut patches) = (Workspace::default(), Vec::new());
        approaches.extend(pairs.into_iter().filter_map(|pair| {
            let cast = Cast {
                shapes: pair.colliders().map(|collider| &collider.geometry),
                locals: [Pose::identity(); 2],
                glides: pair.bodies().map(motion),
                duration: *duration,
                distance: pair.rest_distance(),
                solid: false,
            };
            let (time, point) = workspace.first_touch(&cast, &mut patches)?;
            Some(Approach { shapes: pair.shapes(), time, point })
        }));
        approaches.sort_by(|a, b| a.time.total_cmp(&b.time));
    }
}

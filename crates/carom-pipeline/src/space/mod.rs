//! The pipeline on its own, over a user's collision models.

mod model;

use carom_core::{BodyId, BodyKind, Handle, Material, Placement, ShapeId, ShapeTag, Velocity, check, put};
use carom_events::Events;
use carom_filter::Warning;
use carom_math::{Pose, RawRotation, Real, Vec3};
use carom_narrowphase::{Cast, Glide, Spot, Workspace};
use carom_tasks::Executor;

pub use self::model::{Model, ModelError};
use crate::{BodyDetails, Contact, Drawing, Motion, Pipeline, SceneQuery, Stages};

/// Two models that will meet within the step, as a continuous intersection method finds them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Approach {
    shapes: [ShapeTag; 2],
    time: Real,
    spot: Spot,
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
        self.spot.position
    }

    /// The unit normal there, from the second model to the first.
    pub fn normal(&self) -> Vec3 {
        self.spot.normal
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Done {
    Reset,
    Detect,
    Respond,
}

#[derive(Clone, Debug, Default)]
struct Poses {
    placements: Vec<Placement>,
    velocities: Vec<Velocity>,
}

impl BodyDetails for Poses {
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
    poses: Poses,
    materials: Vec<Material>,
    approaches: Vec<Approach>,
    duration: Real,
    done: Done,
}

impl Space {
    /// An empty space.
    ///
    /// # Errors
    /// If the stages' region is not a box.
    pub fn new(stages: Stages) -> Result<Self, ModelError> {
        stages.check()?;
        let mut pipeline = Pipeline::new(stages);
        pipeline.set_sweeps(pipeline.colliders.continuous);
        Ok(Self {
            pipeline,
            poses: Poses::default(),
            materials: Vec::new(),
            approaches: Vec::new(),
            duration: 1.0,
            done: Done::Respond,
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
        collider.suit(kind)?;
        self.pipeline.shader().check(collider.filter_data)?;

        self.finish();
        let id = self.pipeline.shapes().upcoming();
        (collider.body, collider.material) = (id.index(), id.index());
        put(&mut self.poses.placements, id.index(), placement);
        put(&mut self.poses.velocities, id.index(), Velocity::default());
        put(&mut self.materials, id.index(), material);
        self.pipeline.add_body(BodyId::from_parts(id.index(), id.generation()), kind);
        self.pipeline.set_body_user_data(id.index(), collider.user_data);
        self.pipeline.set_awake(id.index(), kind != BodyKind::Static);
        Ok(self.pipeline.add_collider(collider, &placement))
    }

    /// Removes a model.
    ///
    /// # Errors
    /// If it is not in this space.
    pub fn remove(&mut self, id: ShapeId) -> Result<(), ModelError> {
        let index = self.index_to_edit(id)?;
        self.pipeline.remove_body(index);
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
        self.poses.placements[index as usize] = placement;
        match self.pipeline.is_awake(index) {
            true => self.pipeline.follow(index, &placement),
            false => self.pipeline.teleport(index, &placement),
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
        if !self.pipeline.is_awake(index) {
            return Err(ModelError::WrongKind { what: "a velocity", kind: BodyKind::Static });
        }
        self.poses.velocities[index as usize] = velocity;
        Ok(())
    }

    /// Begins a step, and clears the last one's events and groups (rule P3).
    pub fn reset(&mut self) {
        self.finish();
        self.pipeline.reset();
        self.approaches.clear();
        self.done = Done::Reset;
    }

    /// Finds the [contacts](Self::contacts), and the [approaches](Self::approaches) of the next `duration` seconds.
    ///
    /// # Errors
    /// If the step has not been reset, or `duration` is not from 10⁻⁹ to 1,000.
    pub fn detect(&mut self, executor: &dyn Executor, duration: Real) -> Result<(), ModelError> {
        check::duration("the length of a step", duration)?;
        self.advance(Done::Reset, Done::Detect)?;
        self.duration = duration;
        self.pipeline.detect(
            executor,
            &Motion { placements: &self.poses.placements, velocities: &self.poses.velocities, duration },
        );
        if self.pipeline.colliders.continuous {
            self.find_approaches(executor);
        }
        Ok(())
    }

    /// Gives the new contacts their responses, makes the groups, calls the contact modifier and makes the events.
    ///
    /// # Errors
    /// Unless the last call was [`detect`](Self::detect).
    pub fn respond(&mut self) -> Result<(), ModelError> {
        self.advance(Done::Detect, Done::Detect)?;
        self.pipeline.respond(&self.materials, &self.poses.placements);
        self.finish();
        Ok(())
    }

    /// The models that touch, sorted by their handles. No contact has an impulse.
    pub fn contacts(&self) -> impl Iterator<Item = Contact<'_>> {
        self.pipeline.contacts(&self.poses.placements)
    }

    /// The models that are apart and will meet within the step, earliest first, if the method is continuous.
    pub fn approaches(&self) -> &[Approach] {
        &self.approaches
    }

    /// Casts rays and shapes at the models where they are now, and finds overlaps and closest points.
    pub fn query(&self) -> SceneQuery<'_> {
        self.pipeline.query(&self.poses.placements, &carom_tasks::Serial)
    }

    /// What the last response reported.
    pub fn events(&self) -> &Events {
        self.pipeline.events()
    }

    /// The models of each group that the group manager made in the last response.
    pub fn groups(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = ShapeId>> {
        self.pipeline.groups().map(|group| group.map(|body| ShapeId::from_parts(body.index(), body.generation())))
    }

    /// The first of each distinct warning so far. Each was also logged through `tracing`.
    pub fn warnings(&self) -> &[Warning] {
        self.pipeline.warnings()
    }

    /// The boxes, trees, pairs and contacts.
    pub fn draw(&self) -> Drawing {
        self.pipeline.draw(&self.poses.placements)
    }

    fn advance(&mut self, from: Done, to: Done) -> Result<(), ModelError> {
        self.done = if self.done == from { Ok(to) } else { Err(ModelError::OutOfOrder) }?;
        Ok(())
    }

    fn index_to_edit(&mut self, id: ShapeId) -> Result<u32, ModelError> {
        let index = self.pipeline.shapes().index_of(id).ok_or(ModelError::NoSuchModel(id))?;
        self.finish();
        Ok(index)
    }

    /// Ends a step that has got as far as detection.
    fn finish(&mut self) {
        if self.advance(Done::Detect, Done::Respond).is_ok() {
            let Poses { placements, velocities } = &self.poses;
            self.pipeline.hand_over_new_edges(|_| {});
            self.pipeline.report(
                &carom_tasks::Serial,
                &Motion { placements, velocities, duration: self.duration },
                &self.poses,
            );
        }
    }

    fn find_approaches(&mut self, executor: &dyn Executor) {
        let Self { pipeline, poses, approaches, duration, .. } = self;
        let glide = |body: u32| {
            let Velocity { linear, angular, .. } = poses.velocities[body as usize];
            Glide { start: poses.pose(body), linear, angular }
        };
        let moving =
            pipeline.shapes().iter().map(Handle::index).filter(|&body| !poses.velocities[body as usize].is_zero());
        let paths: Vec<_> = moving.map(|body| (body, glide(body), *duration)).collect();
        pipeline.cover(executor, &paths);

        let mut pairs: Vec<_> = paths.iter().flat_map(|&(body, ..)| pipeline.sweepables_of(body)).collect();
        pairs.sort_unstable_by_key(|pair| pair.key());
        pairs.dedup_by_key(|pair| pair.key());
        let (mut workspace, mut patches) = (Workspace::default(), Vec::new());
        approaches.extend(pairs.into_iter().filter_map(|pair| {
            let ends = pair.colliders();
            let cast = Cast {
                shapes: ends.map(|end| &end.geometry),
                locals: [Pose::identity(); 2],
                glides: ends.map(|end| glide(end.body)),
                duration: *duration,
                distance: pair.rest_distance(),
                solid: false,
            };
            let (time, spot) = workspace.first_touch(&cast, &mut patches)?;
            Some(Approach { shapes: pipeline.colliders.tags(ends.map(|end| end.body)).1, time, spot })
        }));
        approaches.sort_by(|a, b| a.time.total_cmp(&b.time));
    }
}

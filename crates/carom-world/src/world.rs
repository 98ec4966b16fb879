//! The world, and what can be asked of it as a whole.

use std::fmt;
use std::sync::Arc;

use carom_core::{BodyId, BodyKind, Handle, JointId, Material, ShapeId, check};
use carom_events::Events;
use carom_filter::{Shader, Warning};
use carom_math::Vec3;
use carom_pipeline::{ContactModifier, Drawing, Explanation, Pipeline, SceneQuery};
use carom_solver::{Settings, Solver};
use carom_tasks::{Executor, Serial};

use crate::body::Bodies;
use crate::builder::check_count;
use crate::joint::{Joints, Pins};
use crate::shape::ShapeRecord;
use crate::sweeps::Sweeps;
use crate::{BodyMut, BodyRef, Error, JointMut, JointRef, ShapeMut, ShapeRef, WorldBuilder};

/// Bodies that move and collide.
///
/// A clone shares its geometry and its threads, copies all else, and goes on with the same bits.
pub struct World {
    pub(crate) settings: Settings,
    pub(crate) may_sleep: bool,
    /// Between steps, it is set only if one was cut short by a panic.
    pub(crate) stepping: bool,
    pub(crate) executor: Arc<dyn Executor>,
    pub(crate) materials: Vec<Material>,
    pub(crate) bodies: Bodies,
    /// By the index of the pipeline's collider.
    pub(crate) shapes: Vec<ShapeRecord>,
    pub(crate) joints: Joints,
    pub(crate) pins: Pins,
    pub(crate) pipeline: Pipeline,
    pub(crate) solver: Solver,
    pub(crate) sweeps: Sweeps,
}

carom_core::clone_reusing_memory!(World {
    settings,
    may_sleep,
    stepping,
    executor,
    materials,
    bodies,
    shapes,
    joints,
    pins,
    pipeline,
    solver,
    sweeps
});

impl World {
    /// The most substeps in a step.
    pub const MAX_SUBSTEPS: u32 = 1024;

    /// The most CCD passes in a step.
    pub const MAX_CCD_PASSES: u32 = 1024;

    /// An empty world with the default settings, on the caller's thread.
    pub fn new() -> Self {
        Self::builder().assemble(Arc::new(Serial))
    }

    /// The settings for a new world.
    pub fn builder() -> WorldBuilder {
        WorldBuilder::default()
    }

    /// A body, to read.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn body(&self, id: BodyId) -> Result<BodyRef<'_>, Error> {
        Ok(BodyRef::new(self, self.body_index(id)?))
    }

    /// A body, to edit.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn body_mut(&mut self, id: BodyId) -> Result<BodyMut<'_>, Error> {
        self.check_whole()?;
        Ok(BodyMut::new(self.body_index(id)?, self))
    }

    /// Every body, in an order that depends only on the additions and removals so far.
    pub fn bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        self.bodies.slots.iter().map(|id| BodyRef::new(self, id.index()))
    }

    /// How many bodies there are.
    pub fn body_count(&self) -> usize {
        self.bodies.slots.count()
    }

    /// A shape, to read.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn shape(&self, id: ShapeId) -> Result<ShapeRef<'_>, Error> {
        Ok(ShapeRef::new(self, self.shape_index(id)?))
    }

    /// A shape, to edit.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn shape_mut(&mut self, id: ShapeId) -> Result<ShapeMut<'_>, Error> {
        self.check_whole()?;
        Ok(ShapeMut::new(self.shape_index(id)?, self))
    }

    /// A joint, to read.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn joint(&self, id: JointId) -> Result<JointRef<'_>, Error> {
        Ok(JointRef::new(self, self.joint_index(id)?))
    }

    /// A joint, to edit.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn joint_mut(&mut self, id: JointId) -> Result<JointMut<'_>, Error> {
        self.check_whole()?;
        Ok(JointMut::new(self.joint_index(id)?, self))
    }

    /// Every joint, in an order that depends only on the additions and removals so far.
    pub fn joints(&self) -> impl Iterator<Item = JointRef<'_>> {
        self.joints.slots.iter().map(|id| JointRef::new(self, id.index()))
    }

    /// Casts rays and shapes, and finds overlaps and closest points. It sees the world as it is now, edits included.
    ///
    /// ```
    /// # use carom_world::{Body, Shape, World};
    /// # use carom_pipeline::Probe;
    /// let mut world = World::new();
    /// world.add_body(Body::fixed().shape(Shape::sphere(1.0)))?;
    /// let hit = world.query().nearest(&Probe::ray([0.0, 3.0, 0.0], [0.0, -1.0, 0.0]))?;
    /// assert_eq!(hit.map(|hit| hit.distance()), Some(2.0));
    /// # Ok::<(), carom_world::Error>(())
    /// ```
    pub fn query(&self) -> SceneQuery<'_> {
        self.pipeline.query(&self.bodies.placements, &*self.executor)
    }

    /// Why two shapes do or do not collide and report, wherever they are.
    ///
    /// ```
    /// # use carom_world::{Body, Shape, World};
    /// let mut world = World::new();
    /// let bodies = [1, 2].map(|layer| world.add_body(Body::dynamic().shape(Shape::sphere(1.0).layers(layer, 1))));
    /// let shapes = bodies.map(|body| world.body(body.unwrap()).unwrap().shapes().next().unwrap());
    /// assert!(!world.explain(shapes[0], shapes[1])?.collides());
    /// # Ok::<(), carom_world::Error>(())
    /// ```
    ///
    /// # Errors
    /// If one is not in this world.
    pub fn explain(&self, first: ShapeId, second: ShapeId) -> Result<Explanation, Error> {
        self.shape_index(first).and(self.shape_index(second))?;
        Ok(self.pipeline.explain([first, second]))
    }

    /// What the last step reported. It stays until the next step, and can be cloned to keep.
    pub fn events(&self) -> &Events {
        self.pipeline.events()
    }

    /// The first of each distinct warning that the world has had. Each was also logged through `tracing`.
    pub fn warnings(&self) -> &[Warning] {
        self.pipeline.warnings()
    }

    /// The bodies of each group that the group manager made in the last step. Without one there are none.
    pub fn groups(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = BodyId>> {
        self.pipeline.groups()
    }

    /// The boxes, trees, pairs and contacts, as lines and points for a renderer.
    pub fn draw(&self) -> Drawing {
        self.pipeline.draw(&self.bodies.placements)
    }

    /// Gravity, in m/s².
    pub fn gravity(&self) -> Vec3 {
        self.settings.gravity
    }

    /// Sets gravity, in m/s², and wakes every body.
    ///
    /// # Errors
    /// If it is not finite, or is above 10⁹ along an axis.
    pub fn set_gravity(&mut self, gravity: impl Into<Vec3>) -> Result<(), Error> {
        self.check_whole()?;
        self.settings.gravity = check::bounded("gravity", gravity.into())?;
        let dynamic = self.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
        for body in dynamic.map(|body| body.id().index()).collect::<Vec<_>>() {
            self.wake(body);
        }
        Ok(())
    }

    /// How many substeps make a step.
    pub fn substeps(&self) -> u32 {
        self.settings.substeps
    }

    /// Sets how many substeps make a step.
    ///
    /// # Errors
    /// If it is 0 or above [`MAX_SUBSTEPS`](Self::MAX_SUBSTEPS).
    pub fn set_substeps(&mut self, substeps: u32) -> Result<(), Error> {
        self.check_whole()?;
        check_count("the number of substeps", substeps as usize, Self::MAX_SUBSTEPS as usize)?;
        self.settings.substeps = substeps;
        Ok(())
    }

    /// How many swept impacts a body may take in a step. At 0 nothing is swept.
    pub fn ccd_passes(&self) -> u32 {
        self.sweeps.passes
    }

    /// How many threads may work on a step.
    pub fn threads(&self) -> usize {
        self.executor.threads()
    }

    /// Replaces the filter shader. Pairs that exist keep their verdicts until they are filtered again: see
    /// [`BodyMut::refilter`].
    pub fn set_shader(&mut self, shader: impl Shader + 'static) {
        self.pipeline.set_shader(Arc::new(shader));
    }

    /// Replaces the contact modifier. Pairs that were filtered while there was none must be filtered again to use it.
    pub fn set_contact_modifier(&mut self, modifier: impl ContactModifier + 'static) {
        self.pipeline.set_modifier(Arc::new(modifier));
    }

    /// Waives rule F42 for the present touches, whose pairs must all be filtered again in the next step.
    #[doc(hidden)]
    pub fn let_touches_persist(&mut self) {
        self.pipeline.let_touches_persist();
    }

    pub(crate) fn check_whole(&self) -> Result<(), Error> {
        if self.stepping { Err(Error::Interrupted) } else { Ok(()) }
    }

    pub(crate) fn body_index(&self, id: BodyId) -> Result<u32, Error> {
        self.bodies.slots.index_of(id).ok_or(Error::NoSuchBody(id))
    }

    pub(crate) fn shape_index(&self, id: ShapeId) -> Result<u32, Error> {
        self.pipeline.shapes().index_of(id).ok_or(Error::NoSuchShape(id))
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("World");
        fields.field("bodies", &self.body_count()).field("settings", &self.settings).finish_non_exhaustive()
    }
}

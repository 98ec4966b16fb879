//! The world: what it owns, and what can be asked of it as a whole.
//!
//! Its methods for bodies, shapes, joints, materials, stepping and saving are in the modules of those names.

use std::fmt;
use std::sync::Arc;

use carom_core::TrackedVec;
use carom_core::{BodyId, JointId, Material, ShapeId};
use carom_events::Events;
use carom_filter::{Shader, Warning};
use carom_pipeline::{BodyEditor, ColliderEditor, ContactModifier, Explanation, Pipeline, SceneQuery};
use carom_solver::Solver;
use carom_tasks::Executor;

use crate::articulation::ArticulationStore;
use crate::body::store::BodyStore;
use crate::error::Error;
use crate::joint::store::JointStore;
use crate::settings::{self, WorldSettings};
use crate::shape::record::ShapeRecord;
use crate::step::ccd_scratch::CcdScratch;
use crate::vehicle::VehicleStore;

/// Bodies that move and collide.
///
/// A clone shares its geometry and its threads, copies all else, and goes on with the same bits.
pub struct World {
    pub(crate) settings: WorldSettings,
    /// Between steps it is set only if a panic cut one short, which poisons the world.
    pub(crate) is_stepping: bool,
    pub(crate) executor: Arc<dyn Executor>,
    pub(crate) materials: Vec<Material>,
    pub(crate) bodies: BodyStore,
    /// By the index of the pipeline's collider.
    pub(crate) shapes: TrackedVec<ShapeRecord>,
    pub(crate) joints: JointStore,
    pub(crate) articulations: ArticulationStore,
    pub(crate) vehicles: VehicleStore,
    pub(crate) pipeline: Pipeline,
    pub(crate) solver: Solver,
    /// It is boxed, so that the worlds of a batch exchange it by a pointer.
    pub(crate) ccd: Box<CcdScratch>,
}

carom_core::clone_reusing_memory!(World {
    settings, is_stepping, executor, materials, bodies, shapes, joints, articulations, vehicles, pipeline, solver
} scratch {
    ccd
});

impl World {
    /// The most substeps in a step.
    pub const MAX_SUBSTEPS: u32 = settings::MAX_SUBSTEPS;

    /// The most CCD passes in a step.
    pub const MAX_CCD_PASSES: u32 = settings::MAX_CCD_PASSES;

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
        self.pipeline.query(&self.bodies.table, &*self.executor)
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
        Ok(self.pipeline.inspect(&self.bodies.table).explain([first, second]))
    }

    /// What the last step reported. It stays until the next step, and can be cloned to keep.
    pub fn events(&self) -> &Events {
        self.pipeline.reporter.events()
    }

    /// The first of each distinct warning that the world has had. Each was also logged through `tracing`.
    pub fn warnings(&self) -> &[Warning] {
        self.pipeline.warnings.distinct()
    }

    /// The bodies of each group that the group manager made in the last step. Without one there are none.
    pub fn groups(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = BodyId>> {
        self.pipeline.responder.groups()
    }

    /// Replaces the filter shader. Pairs that exist keep their verdicts until they are filtered again: see
    /// [`BodyMut::refilter`](crate::BodyMut::refilter).
    pub fn set_shader(&mut self, shader: impl Shader + 'static) {
        self.pipeline.filter.set_shader(Arc::new(shader));
    }

    /// Replaces the contact modifier, and wakes the bodies whose contacts call it. Pairs that were filtered while there was
    /// none must be filtered again to use it.
    pub fn set_contact_modifier(&mut self, modifier: impl ContactModifier + 'static) {
        self.pipeline.responder.set_modifier(Arc::new(modifier), &mut self.pipeline.filter);
        self.edit_colliders().after_modifier_edit();
        self.wake_requested();
    }

    /// Lets the present touches report that they persist, though their pairs did not ask for that when they began.
    /// Every pair must be filtered again in the next step.
    #[doc(hidden)]
    pub fn let_touches_persist(&mut self) {
        self.pipeline.pairs.let_touches_persist();
    }

    /// Refuses to go on if a panic in a user's code has left the world half way through a step.
    pub(crate) fn ensure_not_poisoned(&self) -> Result<(), Error> {
        if self.is_stepping { Err(Error::Interrupted) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn body_index(&self, id: BodyId) -> Result<u32, Error> {
        self.bodies.handles().index_of(id).ok_or(Error::NoSuchBody(id))
    }

    pub(crate) fn joint_index(&self, id: JointId) -> Result<u32, Error> {
        self.joints.slots.index_of(id).ok_or(Error::NoSuchJoint(id))
    }

    #[inline]
    pub(crate) fn edit_bodies(&mut self) -> BodyEditor<'_> {
        self.pipeline.edit_bodies(&mut self.bodies.table)
    }

    #[inline]
    pub(crate) fn edit_colliders(&mut self) -> ColliderEditor<'_> {
        self.pipeline.edit_colliders(&self.bodies.table)
    }

    pub(crate) fn shape_index(&self, id: ShapeId) -> Result<u32, Error> {
        self.pipeline.colliders.handles().index_of(id).ok_or(Error::NoSuchShape(id))
    }
}

impl fmt::Debug for World {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("World");
        fields.field("bodies", &self.body_count()).field("settings", &self.settings).finish_non_exhaustive()
    }
}

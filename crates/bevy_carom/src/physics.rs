//! The resource that holds the engine's world, and knows which entity is which part of it.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use carom::{BodyId, BodyMut, BodyRef, JointRef, ShapeMut, ShapeRef, StepSummary, VehicleRef};

use crate::error::{PhysicsError, Refusal};
use crate::journal::Journal;
use crate::record::{Ledger, Record};

/// The engine's world. Use it for forces and impulses, and for whatever has no component. Its calls take Bevy's vectors.
#[derive(Resource, Debug)]
pub struct Physics {
    pub(crate) world: carom::World,
    pub(crate) records: EntityHashMap<Record>,
    pub(crate) ledger: Ledger,
    pub(crate) journal: Journal,
    /// Bodies whose components may be behind the engine, though no step has moved them.
    pub(crate) touched: Vec<Entity>,
    pub(crate) refusals: Vec<Refusal>,
    pub(crate) summary: Option<StepSummary>,
    /// Whether it has yet to look at the entities that were there before it.
    pub(crate) is_new: bool,
}

impl Default for Physics {
    fn default() -> Self {
        Self::new(carom::World::new())
    }
}

impl Physics {
    /// Insert this to have a world of your own building, such as one with threads or a shader.
    pub fn new(world: carom::World) -> Self {
        Self {
            world,
            records: EntityHashMap::default(),
            ledger: Ledger::default(),
            journal: Journal::default(),
            touched: Vec::new(),
            refusals: Vec::new(),
            summary: None,
            is_new: true,
        }
    }

    /// The world, to read. The user data of an entity's body, shape or joint is the entity's bits.
    pub fn world(&self) -> &carom::World {
        &self.world
    }

    /// The world, to change its settings. Leave the steps, and what the entities own, to the plugin.
    pub fn world_mut(&mut self) -> &mut carom::World {
        &mut self.world
    }

    /// What the last step did, and how long it took.
    pub fn summary(&self) -> Option<&StepSummary> {
        self.summary.as_ref()
    }

    /// An entity's body.
    pub fn body(&self, entity: Entity) -> Result<BodyRef<'_>, PhysicsError> {
        Ok(self.world.body(self.body_id(entity)?)?)
    }

    /// An entity's body, to push, teleport, wake or put to sleep.
    pub fn body_mut(&mut self, entity: Entity) -> Result<BodyMut<'_>, PhysicsError> {
        let id = self.body_id(entity)?;
        self.touched.push(entity);
        self.journal.note(entity, || self.records[&entity].clone());
        Ok(self.world.body_mut(id)?)
    }

    /// An entity's shape.
    pub fn shape(&self, entity: Entity) -> Result<ShapeRef<'_>, PhysicsError> {
        Ok(self.world.shape(self.part(entity, "shape", Record::shape_id)?)?)
    }

    /// An entity's shape, to edit the heights and holes of terrain, or to give it a material of your own.
    pub fn shape_mut(&mut self, entity: Entity) -> Result<ShapeMut<'_>, PhysicsError> {
        Ok(self.world.shape_mut(self.part(entity, "shape", Record::shape_id)?)?)
    }

    /// An entity's joint, with its position and its load.
    pub fn joint(&self, entity: Entity) -> Result<JointRef<'_>, PhysicsError> {
        Ok(self.world.joint(self.part(entity, "joint", |record| record.joint)?)?)
    }

    /// An entity's vehicle, with its speed and its wheels.
    pub fn vehicle(&self, entity: Entity) -> Result<VehicleRef<'_>, PhysicsError> {
        Ok(self.world.vehicle(self.body_id(entity)?)?)
    }

    pub(crate) fn body_id(&self, entity: Entity) -> Result<BodyId, PhysicsError> {
        self.part(entity, "body", Record::body_id)
    }

    fn part<T>(&self, entity: Entity, what: &'static str, id: fn(&Record) -> Option<T>) -> Result<T, PhysicsError> {
        self.records.get(&entity).and_then(id).ok_or(PhysicsError::Missing { entity, what })
    }

    /// As [`accept`](Self::accept), for edits that do not depend on each other.
    pub(crate) fn accept_all(&mut self, entity: Entity, outcomes: Vec<Result<(), carom::Error>>) {
        outcomes.into_iter().for_each(|outcome| _ = self.accept(entity, outcome));
    }

    /// Keeps an error for the game to read, since a system that returned it would panic.
    pub(crate) fn accept<T>(&mut self, entity: Entity, outcome: Result<T, impl Into<PhysicsError>>) -> Option<T> {
        outcome.map_err(|error| self.refusals.push(Refusal { entity, error: error.into() })).ok()
    }
}

/// What was added straight to the engine's world has no entity, and gives the placeholder.
pub(crate) fn entity_of(user_data: u64) -> Entity {
    Entity::try_from_bits(user_data).unwrap_or(Entity::PLACEHOLDER)
}

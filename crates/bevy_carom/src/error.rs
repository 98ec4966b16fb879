//! What can go wrong, and how the game hears of it.

use bevy_ecs::prelude::*;

/// Why the plugin could not do something.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PhysicsError {
    /// The engine refused.
    #[error(transparent)]
    Engine(#[from] carom::Error),
    /// An entity gets its body, shape or joint in the first step after it gets the component.
    #[error("{entity} has no {what}, or has not been through a step yet")]
    Missing {
        /// The entity.
        entity: Entity,
        /// What it lacks.
        what: &'static str,
    },
    /// A mesh cannot be read.
    #[error("the mesh gives no collider: {0}")]
    Mesh(String),
    /// Bevy cannot bring back an entity that has been despawned.
    #[error("{0} has been despawned since the snapshot; use `retire` in place of `despawn`, so that it can come back")]
    Despawned(Entity),
    /// A snapshot is not of this world's past.
    #[error("the snapshot is of another world, or an earlier one has been restored since it was taken")]
    Abandoned,
}

impl From<carom::GeometryError> for PhysicsError {
    fn from(error: carom::GeometryError) -> Self {
        carom::Error::from(error).into()
    }
}

impl From<carom::InvalidValue> for PhysicsError {
    fn from(error: carom::InvalidValue) -> Self {
        carom::Error::from(error).into()
    }
}

/// The engine has refused a component's value, and has gone on without it. This is only a message, and is also logged.
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct Refusal {
    /// The entity that has the component.
    pub entity: Entity,
    /// Why.
    pub error: PhysicsError,
}

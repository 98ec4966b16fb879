#![doc = include_str!("../../../docs/guide/bevy.md")]

mod body;
mod character;
mod collider;
mod error;
mod events;
mod frames;
#[cfg(feature = "gizmos")]
mod gizmos;
mod joint;
mod journal;
#[cfg(feature = "mesh")]
mod mesh;
mod physics;
mod plugin;
mod poses;
mod query;
mod record;
mod rollback;
mod sync;
mod vehicle;

pub use carom;
pub use prelude::*;

/// Everything that a game needs.
pub mod prelude {
    pub use carom::{
        CharacterController, ContactEvents, Freedom, JointAxis, JointKind, LockedAxes, Motor, PairFlags, Spring, Wheel,
    };

    pub use crate::body::{
        AngularVelocity, Ccd, Damping, ForceThreshold, GravityScale, LinearVelocity, Locked, Mass, MaxSpeed,
        NeverSleep, PhysicsDisabled, RigidBody, StartAsleep,
    };
    pub use crate::character::{Character, CharacterInput, CharacterState};
    pub use crate::collider::{Collider, CollisionLayers, Density, Friction, ReportContacts, Restitution, Sensor};
    pub use crate::error::{PhysicsError, Refusal};
    pub use crate::events::{Contact, JointBroke, Ricochet, SensorCrossed, SleepChanged};
    #[cfg(feature = "gizmos")]
    pub use crate::gizmos::{CaromGizmoPlugin, DrawPhysics};
    pub use crate::joint::Joint;
    #[cfg(feature = "mesh")]
    pub use crate::mesh::MeshCollider;
    pub use crate::physics::Physics;
    pub use crate::plugin::{CaromPlugin, PhysicsStep, run_fixed_step};
    pub use crate::query::{Hit, Search, SpatialQuery};
    pub use crate::rollback::{PhysicsSnapshot, RetireCommand, RollbackApp};
    pub use crate::vehicle::{Vehicle, VehicleControls, WheelVisual};
}

//! The components of a body. Each can be changed, added or removed at any time.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;

/// Makes an entity a body, whose shapes are the [`Collider`](crate::Collider)s on it and on its descendants.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[require(Transform, LinearVelocity, AngularVelocity)]
pub enum RigidBody {
    /// Forces and contacts move it.
    #[default]
    Dynamic,
    /// Its velocity alone moves it.
    Kinematic,
    /// It goes to its `Transform` in each step, and pushes and carries what it meets on the way.
    Animated,
    /// It does not move.
    Static,
}

impl RigidBody {
    pub(crate) fn kind(self) -> carom::BodyKind {
        match self {
            Self::Dynamic => carom::BodyKind::Dynamic,
            Self::Kinematic | Self::Animated => carom::BodyKind::Kinematic,
            Self::Static => carom::BodyKind::Static,
        }
    }

    /// Whether the engine, and not the game, decides its `Transform`.
    pub(crate) fn moves_itself(self) -> bool {
        matches!(self, Self::Dynamic | Self::Kinematic)
    }
}

/// The velocity of a body's centre of mass in the world, in m/s. Read it or write it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct LinearVelocity(pub Vec3);

/// A body's angular velocity in the world, in rad/s. Read it or write it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct AngularVelocity(pub Vec3);

/// A body's whole mass, in kg. Without it, the mass comes from its colliders' [densities](crate::Density).
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Mass(pub f32);

/// The rates at which a body slows by itself, in 1/s.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Damping {
    /// That of its velocity.
    pub linear: f32,
    /// That of its angular velocity.
    pub angular: f32,
}

/// The factor on a body's gravity. It holds for a [`Character`](crate::Character) too.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct GravityScale(pub f32);

/// The axes of the world along which, or about which, a body cannot move.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Locked(pub carom::LockedAxes);

/// A body's greatest speeds.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct MaxSpeed {
    /// In m/s.
    pub linear: Option<f32>,
    /// In rad/s.
    pub angular: Option<f32>,
}

/// The force, in newtons, whose crossing is [reported](crate::ReportContacts::HARD_HITS).
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct ForceThreshold(pub f32);

/// Lets a fast body's impacts within a step be reported, each as a [`Ricochet`](crate::Ricochet). No body needs it to be stopped by a wall.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ccd;

/// Keeps a body awake.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NeverSleep;

/// Puts a body to sleep as this is added, so that it stays where it is until something disturbs it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StartAsleep;

/// Takes the entity's body, collider and joint out of the simulation. Bevy's `Disabled` does so too.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PhysicsDisabled;

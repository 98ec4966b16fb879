//! What every stage may know about a body. Each struct is one 32-byte row, so eight can be transposed into lanes.

use bytemuck::{Pod, Zeroable};
use carom_math::{Pose, Real, Rotation, Vec3, pose};
use serde::{Deserialize, Serialize};

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BodyKind {
    /// Nothing but a teleport.
    Static,
    /// Its own velocity, whatever it meets.
    Kinematic,
    /// Gravity, forces and contacts.
    #[default]
    Dynamic,
}

impl std::fmt::Display for BodyKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(["static", "kinematic", "dynamic"][*self as usize])
    }
}

/// Where a body's frame is in the world. The solver takes it to lie at the centre of mass, along the principal axes.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Placement {
    /// The origin, in metres.
    pub position: Vec3,
    /// From the body's axes to the world's.
    pub rotation: Rotation,
    padding: Real,
}

impl Placement {
    /// The same as a pose.
    #[inline(always)]
    pub fn pose(&self) -> Pose {
        pose(self.position, self.rotation)
    }

    /// A point of the body's frame, in the world.
    #[inline(always)]
    pub fn point(&self, local: Vec3) -> Vec3 {
        self.position + self.rotation * local
    }
}

impl From<Pose> for Placement {
    #[inline(always)]
    fn from(pose: Pose) -> Self {
        Self { position: pose.translation.vector, rotation: pose.rotation, padding: 0.0 }
    }
}

/// How a body moves, in the world frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Velocity {
    /// Of the origin of its [`Placement`], in m/s.
    pub linear: Vec3,
    /// Right-handed, in rad/s.
    pub angular: Vec3,
    padding: [Real; 2],
}

impl Velocity {
    /// From its two parts.
    #[inline(always)]
    pub fn new(linear: Vec3, angular: Vec3) -> Self {
        Self { linear, angular, padding: [0.0; 2] }
    }

    /// Whether the body is exactly still.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.linear == Vec3::zeros() && self.angular == Vec3::zeros()
    }
}

//! What every stage may know about a body. A velocity is one 32-byte row, so eight can be transposed into lanes.

use bytemuck::{Pod, Zeroable};
use carom_math::{Real, Vec3};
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

/// How a body moves, in the world frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Velocity {
    /// Of the origin of its [`Placement`](crate::Placement), in m/s.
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

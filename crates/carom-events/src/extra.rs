//! The extra data that a contact report can carry: its bodies' velocities and poses.
//!
//! As in PhysX, it is a flat list of items. A [`Marker`] starts each *set* of items that describe one moment.

use carom_math::nalgebra::Quaternion;
use carom_math::{Pose, Real, Rotation, Vec3, pose};
use serde::{Deserialize, Serialize};

/// Starts a set of items, and says which entries and which moment they are about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    pub(crate) index: u16,
    pub(crate) pass: u32,
    pub(crate) time: Real,
}

impl Marker {
    /// The first entry of the report that the set covers.
    pub fn index(&self) -> u16 {
        self.index
    }

    /// 0 for discrete detection. For a swept impact, the number of the CCD pass that found it.
    pub fn pass(&self) -> u32 {
        self.pass
    }

    /// Seconds since the step began.
    pub fn time(&self) -> Real {
        self.time
    }
}

/// The velocities of a report's two bodies. A static body's are zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Velocities {
    pub(crate) linear: [[Real; 3]; 2],
    pub(crate) angular: [[Real; 3]; 2],
}

impl Velocities {
    /// From its parts.
    pub fn new(linear: [Vec3; 2], angular: [Vec3; 2]) -> Self {
        Self { linear: linear.map(Into::into), angular: angular.map(Into::into) }
    }

    /// The velocity of each centre of mass, in m/s.
    pub fn linear(&self) -> [Vec3; 2] {
        self.linear.map(Into::into)
    }

    /// The angular velocity of each body, in rad/s.
    pub fn angular(&self) -> [Vec3; 2] {
        self.angular.map(Into::into)
    }
}

/// The poses of a report's two bodies: of their own frames, not of their centres of mass.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Poses {
    pub(crate) position: [[Real; 3]; 2],
    pub(crate) rotation: [[Real; 4]; 2],
}

pub(crate) fn pose_from_arrays(position: [Real; 3], rotation: [Real; 4]) -> Pose {
    pose(position.into(), Rotation::new_unchecked(Quaternion::from(rotation)))
}

impl Poses {
    /// From the pose of each body.
    pub fn new(poses: [Pose; 2]) -> Self {
        Self {
            position: poses.map(|pose| pose.translation.vector.into()),
            rotation: poses.map(|pose| pose.rotation.coords.into()),
        }
    }

    /// The pose of each body, in the world.
    pub fn get(&self) -> [Pose; 2] {
        [0, 1].map(|side| pose_from_arrays(self.position[side], self.rotation[side]))
    }
}

/// One item of a report's extra data. [`item_sets`](crate::ContactReport::item_sets) is the easier way to read them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ExtraItem {
    /// The velocities before the solver, gravity and forces acted.
    PreSolverVelocity(Velocities),
    /// The velocities after the last substep.
    PostSolverVelocity(Velocities),
    /// The poses at the moment of the event.
    Pose(Poses),
    /// The start of a set.
    Index(Marker),
}

impl ExtraItem {
    /// Its number, as in PhysX's `PxContactPairExtraDataType`.
    pub fn tag(&self) -> u8 {
        match self {
            Self::PreSolverVelocity(_) => 0,
            Self::PostSolverVelocity(_) => 1,
            Self::Pose(_) => 2,
            Self::Index(_) => 3,
        }
    }

    pub(crate) fn marker(&self) -> Option<Marker> {
        if let Self::Index(marker) = *self { Some(marker) } else { None }
    }

    pub(crate) fn swapped(mut self) -> Self {
        match &mut self {
            Self::PreSolverVelocity(both) | Self::PostSolverVelocity(both) => {
                both.linear.reverse();
                both.angular.reverse();
            }
            Self::Pose(both) => {
                both.position.reverse();
                both.rotation.reverse();
            }
            Self::Index(_) => {}
        }
        self
    }
}

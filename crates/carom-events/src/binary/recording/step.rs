//! What a recording holds for each step.

use carom_core::BodyId;
use carom_math::{Pose, Real, Vec3};

use crate::Events;
use crate::extra::pose_from_arrays;

/// A body after a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyState {
    pub(super) id: BodyId,
    pub(super) position: [Real; 3],
    pub(super) rotation: [Real; 4],
    pub(super) linear: [Real; 3],
    pub(super) angular: [Real; 3],
    pub(super) sleeping: bool,
}

impl BodyState {
    /// From its parts.
    pub fn new(id: BodyId, pose: Pose, linear_velocity: Vec3, angular_velocity: Vec3, sleeping: bool) -> Self {
        let (position, rotation) = (pose.translation.vector.into(), pose.rotation.coords.into());
        Self { id, position, rotation, linear: linear_velocity.into(), angular: angular_velocity.into(), sleeping }
    }

    /// The body.
    pub fn id(&self) -> BodyId {
        self.id
    }

    /// Its own frame, in the world.
    pub fn pose(&self) -> Pose {
        pose_from_arrays(self.position, self.rotation)
    }

    /// The velocity of its centre of mass, in m/s.
    pub fn linear_velocity(&self) -> Vec3 {
        self.linear.into()
    }

    /// Its angular velocity, in rad/s.
    pub fn angular_velocity(&self) -> Vec3 {
        self.angular.into()
    }

    /// Whether it is asleep.
    pub fn is_sleeping(&self) -> bool {
        self.sleeping
    }
}

/// One step of a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordedStep {
    pub(super) number: u64,
    pub(super) events: Events,
    pub(super) changed: Vec<BodyState>,
    pub(super) removed: Vec<BodyId>,
    pub(super) attachments: Vec<Vec<u8>>,
}

impl RecordedStep {
    /// The number that the writer gave it.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// What it reported.
    pub fn events(&self) -> &Events {
        &self.events
    }

    /// The bodies that are new or have changed since the step before. The rest are as they were.
    pub fn changed(&self) -> &[BodyState] {
        &self.changed
    }

    /// The bodies that have gone since the step before.
    pub fn removed(&self) -> &[BodyId] {
        &self.removed
    }

    /// What was [attached](crate::RecordingWriter::attach) since the step before.
    pub fn attachments(&self) -> impl Iterator<Item = &[u8]> {
        self.attachments.iter().map(Vec::as_slice)
    }
}

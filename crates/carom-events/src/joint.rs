//! The end of a joint.

use carom_core::{BodyTag, JointTag};
use carom_math::{Real, Vec3};
use serde::{Deserialize, Serialize};

/// Why a joint ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum JointEnding {
    /// Its force or its torque passed its threshold in this step.
    Broke,
    /// One of its bodies was removed before this step.
    BodyRemoved,
}

/// A joint broke, or was removed with one of its bodies. Removing the joint itself gives no event.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct JointEvent {
    pub(crate) joint: JointTag,
    pub(crate) bodies: [BodyTag; 2],
    pub(crate) ending: JointEnding,
    pub(crate) force: [Real; 3],
    pub(crate) torque: [Real; 3],
}

impl JointEvent {
    /// From its parts.
    pub fn new(joint: JointTag, bodies: [BodyTag; 2], ending: JointEnding, force: Vec3, torque: Vec3) -> Self {
        Self { joint, bodies, ending, force: force.into(), torque: torque.into() }
    }

    /// The joint. Its handle is no longer valid.
    pub fn joint(&self) -> JointTag {
        self.joint
    }

    /// Its bodies, in the order that they were given.
    pub fn bodies(&self) -> [BodyTag; 2] {
        self.bodies
    }

    /// Why it ended.
    pub fn ending(&self) -> JointEnding {
        self.ending
    }

    /// The mean force that it put on its second body in its last step, in the world frame, in newtons.
    pub fn force(&self) -> Vec3 {
        self.force.into()
    }

    /// The mean torque that it put on its second body in its last step, about its anchor on that body, in N·m.
    pub fn torque(&self) -> Vec3 {
        self.torque.into()
    }
}

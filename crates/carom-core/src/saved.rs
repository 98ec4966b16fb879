//! The saved forms of what several crates save. A change to one is a change to the format of a saved world.

use carom_math::nalgebra::Quaternion;
use carom_math::{Pose, Real, Rotation, pose};
use serde::{Deserialize, Serialize};

use crate::{InvalidValue, check};

/// A position and a quaternion `[x, y, z, w]`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SavedPose([Real; 3], [Real; 4]);

impl From<Pose> for SavedPose {
    fn from(pose: Pose) -> Self {
        Self(pose.translation.vector.into(), pose.rotation.coords.into())
    }
}

impl SavedPose {
    /// The pose, bit for bit. One frame seen from another may be further off than any that a user can give.
    ///
    /// # Errors
    /// If it is not a pose, or is far out of range.
    pub fn checked(self) -> Result<Pose, InvalidValue> {
        // Two bodies and two shapes on them may each be at the limit, along a diagonal.
        let most = 8.0 * check::MAX_LENGTH;
        self.0.iter().try_for_each(|&part| check::within("a position", part, -most, most).map(drop))?;
        let quaternion = Quaternion::from(check::already_unit("a quaternion's squared length", self.1)?);
        Ok(pose(self.0.into(), Rotation::new_unchecked(quaternion)))
    }
}

/// Which handles are live, and which come next.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedSlots {
    pub(crate) stamps: Vec<u32>,
    pub(crate) free: Vec<u32>,
}

//! Rigid motion at constant velocity.

use carom_math::{Pose, Real, Rotation, Vec3, pose, renormalized, rotation_about};

/// A rigid motion: a frame that moves and turns at constant rates, about its own origin. Box2D calls it a sweep.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Glide {
    /// Where it is at time 0.
    pub start: Pose,
    /// In m/s.
    pub linear: Vec3,
    /// In rad/s.
    pub angular: Vec3,
}

impl Glide {
    /// A motion that stays where it is.
    #[inline]
    pub fn still(start: Pose) -> Self {
        Self { start, linear: Vec3::zeros(), angular: Vec3::zeros() }
    }

    /// Where it is after some seconds.
    #[inline(always)]
    pub fn at(&self, time: Real) -> Pose {
        let position = self.start.translation.vector + self.linear * time;
        let is_unturned = time == 0.0 || self.angular == Vec3::zeros();
        pose(position, if is_unturned { self.start.rotation } else { self.rotation_at(time) })
    }

    fn rotation_at(&self, time: Real) -> Rotation {
        renormalized(rotation_about(self.angular * time) * self.start.rotation)
    }

    /// The same motion, with its clock started some seconds later.
    #[inline(always)]
    pub fn after(&self, time: Real) -> Self {
        Self { start: self.at(time), ..*self }
    }
}

//! The limits, spring and motor of an axis of a joint.

use bytemuck::{Pod, Zeroable};
use carom_math::Real;

/// A spring or a motor. Its force is `stiffness` (position − x) + `damping` (velocity − v), within a limit.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
#[must_use]
pub struct Drive {
    pub(crate) stiffness: Real,
    pub(crate) damping: Real,
    pub(crate) position: Real,
    pub(crate) velocity: Real,
    pub(crate) max_force: Real,
    pub(crate) max_speed: Real,
    /// 1 if it goes to its position as fast as it can stop there, otherwise 0.
    pub(crate) servo: Real,
    padding: Real,
}

impl Drive {
    /// One that does nothing.
    pub fn none() -> Self {
        Self::zeroed()
    }

    /// One with these gains and targets, and no limits.
    pub fn soft(stiffness: Real, damping: Real, position: Real, velocity: Real) -> Self {
        Self { stiffness, damping, position, velocity, max_force: Real::MAX, max_speed: Real::MAX, ..Self::none() }
    }

    /// One that keeps to a position, or else to a velocity, with whatever force that takes.
    pub fn rigid(position: Option<Real>, velocity: Real) -> Self {
        Self { servo: position.map_or(0.0, |_| 1.0), ..Self::soft(0.0, Real::MAX, position.unwrap_or(0.0), velocity) }
    }

    /// Limits its force, and the speed at which it makes for its position.
    pub fn limited(self, max_force: Real, max_speed: Real) -> Self {
        Self { max_force, max_speed, ..self }
    }

    pub(crate) fn acts(&self) -> bool {
        self.max_force > 0.0 && self.stiffness + self.damping > 0.0
    }
}

/// What acts along an axis that is not locked.
#[derive(Clone, Copy, Debug)]
pub struct AxisSettings {
    /// The least and the greatest position.
    pub limits: Option<[Real; 2]>,
    /// The spring.
    pub spring: Drive,
    /// The motor.
    pub motor: Drive,
}

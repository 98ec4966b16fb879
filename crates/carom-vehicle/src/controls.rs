//! What a driver asks of a vehicle.

use carom_core::{InvalidValue, check};
use carom_math::Real;

/// What a driver asks of a vehicle. Each is a fraction of what its wheels can give, and starts at zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Controls {
    pub(crate) throttle: Real,
    pub(crate) steering: Real,
    pub(crate) brake: Real,
    pub(crate) handbrake: Real,
}

impl Controls {
    /// With everything let go.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the drive, from −1 in reverse to 1.
    pub fn throttle(self, throttle: Real) -> Self {
        Self { throttle, ..self }
    }

    /// Sets the steering, from −1 for right to 1 for left.
    pub fn steering(self, steering: Real) -> Self {
        Self { steering, ..self }
    }

    /// Sets the brake, from 0 to 1.
    pub fn brake(self, brake: Real) -> Self {
        Self { brake, ..self }
    }

    /// Sets the handbrake, from 0 to 1.
    pub fn handbrake(self, handbrake: Real) -> Self {
        Self { handbrake, ..self }
    }

    /// The throttle, the steering, the brake and the handbrake.
    pub fn values(&self) -> [Real; 4] {
        [self.throttle, self.steering, self.brake, self.handbrake]
    }

    pub(crate) fn checked(self) -> Result<Self, InvalidValue> {
        check::within("the throttle", self.throttle, -1.0, 1.0)?;
        check::within("the steering", self.steering, -1.0, 1.0)?;
        check::within("the brake", self.brake, 0.0, 1.0)?;
        check::within("the handbrake", self.handbrake, 0.0, 1.0).map(|_| self)
    }
}

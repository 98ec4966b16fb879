//! What may act along one axis of a joint. Along a linear axis units are metres and newtons, and about an angular one
//! radians and N·m.

use carom_core::check::{self, MAX_LENGTH};
use carom_core::{InvalidValue, Material};
use carom_math::Real;
use carom_solver::{AxisSettings, Drive, MAX_SPEED};
use serde::{Deserialize, Serialize};

fn position(what: &'static str, value: Real) -> Result<Real, InvalidValue> {
    check::within(what, value, -MAX_LENGTH, MAX_LENGTH)
}

fn gain(what: &'static str, value: Real) -> Result<Real, InvalidValue> {
    check::within(what, value, 0.0, Material::MAX_STIFFNESS)
}

/// A spring and a damper along one axis of a joint. It is implicit, so any stiffness is stable.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Spring {
    pub(crate) stiffness: Real,
    pub(crate) damping: Real,
    pub(crate) rest: Option<Real>,
}

impl Spring {
    /// From a stiffness, in N/m or N·m/rad, and a damping, in N·s/m or N·m·s/rad.
    pub fn new(stiffness: Real, damping: Real) -> Self {
        Self { stiffness, damping, rest: None }
    }

    /// Sets the position at which it is slack. The default is 0, or for a distance joint its length when it was added.
    pub fn rest(self, position: Real) -> Self {
        Self { rest: Some(position), ..self }
    }

    fn drive(self, default_rest: Real) -> Result<Drive, InvalidValue> {
        let rest = position("a spring's rest position", self.rest.unwrap_or(default_rest))?;
        Ok(Drive::soft(
            gain("a spring's stiffness", self.stiffness)?,
            gain("a spring's damping", self.damping)?,
            rest,
            0.0,
        ))
    }
}

/// A motor along one axis of a joint. Its force never exceeds its limit, and it keeps its bodies awake while it runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Motor {
    pub(crate) position: Option<Real>,
    pub(crate) velocity: Real,
    pub(crate) max_force: Real,
    pub(crate) max_speed: Option<Real>,
    pub(crate) gains: Option<[Real; 2]>,
}

impl Motor {
    /// One that keeps to a velocity, with a force or torque of up to `max_force`. At 0 it is dry friction.
    pub fn velocity(velocity: Real, max_force: Real) -> Self {
        Self { position: None, velocity, max_force, max_speed: None, gains: None }
    }

    /// A servo: it goes to a position as fast as it can still stop there, and holds it against up to `max_force`.
    pub fn position(position: Real, max_force: Real) -> Self {
        Self { position: Some(position), ..Self::velocity(0.0, max_force) }
    }

    /// Limits the speed at which it moves towards its position.
    pub fn max_speed(self, speed: Real) -> Self {
        Self { max_speed: Some(speed), ..self }
    }

    /// Sets the velocity at which its target position is moving, so that it follows without lag.
    pub fn feed_forward(self, velocity: Real) -> Self {
        Self { velocity, ..self }
    }

    /// Makes it a PD controller, like PhysX's drives: `stiffness` times the error in position, plus `damping` times
    /// the error in velocity.
    pub fn gains(self, stiffness: Real, damping: Real) -> Self {
        Self { gains: Some([stiffness, damping]), ..self }
    }

    fn drive(self) -> Result<Drive, InvalidValue> {
        let target = self.position.map(|target| position("a motor's position", target)).transpose()?;
        let velocity = check::within("a motor's velocity", self.velocity, -MAX_SPEED, MAX_SPEED)?;
        let drive = match self.gains {
            Some([k, c]) => Drive::soft(
                gain("a motor's stiffness", k)?,
                gain("a motor's damping", c)?,
                target.unwrap_or(0.0),
                velocity,
            ),
            None => Drive::rigid(target, velocity),
        };
        if target.is_none() && (self.max_speed.is_some() || self.gains.is_some_and(|[stiffness, _]| stiffness > 0.0)) {
            return Err(InvalidValue::Inconsistent(
                "a motor with no position can have no stiffness and no maximum speed",
            ));
        }
        let max_speed = check::non_negative("a motor's maximum speed", self.max_speed.unwrap_or(Real::MAX))?;
        Ok(drive.limited(check::non_negative("a motor's maximum force", self.max_force)?, max_speed))
    }
}

/// An axis along which a joint may move, and what acts along it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Freedom {
    pub(crate) limits: Option<[Real; 2]>,
    pub(crate) spring: Option<Spring>,
    pub(crate) motor: Option<Motor>,
}

impl Freedom {
    /// With nothing acting along it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the least and the greatest position.
    pub fn limits(self, min: Real, max: Real) -> Self {
        Self { limits: Some([min, max]), ..self }
    }

    /// Gives it a spring.
    pub fn spring(self, spring: Spring) -> Self {
        Self { spring: Some(spring), ..self }
    }

    /// Gives it a motor.
    pub fn motor(self, motor: Motor) -> Self {
        Self { motor: Some(motor), ..self }
    }

    /// Whether it has a motor.
    pub fn has_motor(&self) -> bool {
        self.motor.is_some()
    }

    /// The solver's settings for an axis whose positions lie within `range`. It is `None` if nothing acts along the
    /// axis.
    pub(super) fn solver_settings(
        self,
        range: [Real; 2],
        default_rest: Real,
    ) -> Result<Option<AxisSettings>, InvalidValue> {
        for limit in self.limits.into_iter().flatten() {
            check::within("a joint's limit", limit, range[0], range[1])?;
        }
        if self.limits.is_some_and(|[min, max]| min > max) {
            return Err(InvalidValue::Inconsistent("a joint's lower limit must not be above its upper limit"));
        }
        let spring = self.spring.map_or(Ok(Drive::none()), |spring| spring.drive(default_rest))?;
        let motor = self.motor.map_or(Ok(Drive::none()), Motor::drive)?;
        Ok((self != Self::new()).then_some(AxisSettings { limits: self.limits, spring, motor }))
    }
}

//! `carom.Joint`.

use carom::math::Real;
use carom::{JointAxis, JointKind};
use pyo3::prelude::*;

use crate::arrays::{Array, Fixed};
use crate::descriptions::{FreedomDef, MotorDef, SpringDef};
use crate::errors::Result;
use crate::handles::{Body, Joint, properties, views};
use crate::words::Word;

views!(Joint, JointRef joint, JointMut joint_mut);

properties! { Joint joint;
    /// What it leaves free.
    kind: Word<JointKind> = Word(joint.kind());
    /// Along its main axis, in radians or metres.
    position: Real = joint.position();
    /// The rate of that.
    velocity: Real = joint.velocity();
    /// The mean force or torque of its motor in the last step.
    motor_force: Real = joint.motor_force();
    /// The mean force that it carried in the last step, in newtons.
    force: Array = joint.force();
    /// The mean torque, in N·m.
    torque: Array = joint.torque();
    /// The force at which it breaks.
    break_force: Option<Real> = joint.break_thresholds()[0],
        set_break_force(force: Option<Real>) joint.set_break_thresholds(force, joint.get().break_thresholds()[1])?;
    /// The torque at which it breaks.
    break_torque: Option<Real> = joint.break_thresholds()[1],
        set_break_torque(torque: Option<Real>) joint.set_break_thresholds(joint.get().break_thresholds()[0], torque)?;
    /// The half angles of the cone that it may swing in, about y and z.
    cone: Option<(Real, Real)> = joint.cone().map(<(Real, Real)>::from),
        set_cone(angles: Option<Fixed<2>>) joint.set_cone(angles.map(Fixed::get))?;
    /// Whether it acts.
    enabled: bool = joint.is_enabled(), set_enabled(enabled: bool) joint.set_enabled(enabled);
    /// Whether its two bodies collide.
    collide: bool = joint.collides(), set_collide(collide: bool) joint.set_collide(collide);
    /// A number of the user's own.
    user_data: u64 = joint.user_data(), set_user_data(user_data: u64) joint.set_user_data(user_data);
}

#[pymethods]
impl Joint {
    /// The bodies that it joins.
    #[getter]
    fn bodies(&self, py: Python<'_>) -> Result<(Body, Body)> {
        self.read(|joint| Ok(joint.bodies().map(|id| Body::of(self.world.bind(py), id)).into()))
    }

    /// Its position, its velocity and its motor's force along any axis.
    fn along(&self, axis: Word<JointAxis>) -> Result<(Real, Real, Real)> {
        self.read(|own| Ok((own.position_along(axis.0), own.velocity_along(axis.0), own.motor_force_along(axis.0))))
    }

    /// Replaces the least and the greatest position along its main axis.
    fn set_limits(&self, limits: Option<Fixed<2>>) -> Result<()> {
        self.edit(|joint| Ok(joint.set_limits(limits.map(Fixed::get))?))
    }

    /// Replaces the spring on its main axis.
    fn set_spring(&self, py: Python<'_>, spring: Option<SpringDef>) -> Result<()> {
        let spring = spring.map(|own| own.build(py)).transpose()?;
        self.edit(|joint| Ok(joint.set_spring(spring)?))
    }

    /// Replaces the motor on its main axis, or on another.
    #[pyo3(signature = (motor, axis = None))]
    fn set_motor(&self, py: Python<'_>, motor: Option<MotorDef>, axis: Option<Word<JointAxis>>) -> Result<()> {
        let motor = motor.map(|own| own.build(py)).transpose()?;
        self.edit(|joint| Ok(joint.set_motor_along(axis.map_or(joint.get().kind().main_axis(), |own| own.0), motor)?))
    }

    /// Replaces all that acts along an axis. On a six-axis joint, `None` locks it.
    fn set_freedom(&self, py: Python<'_>, axis: Word<JointAxis>, freedom: Option<FreedomDef>) -> Result<()> {
        let freedom = freedom.map(|own| own.build(py)).transpose()?;
        self.edit(|joint| Ok(joint.set_freedom(axis.0, freedom)?))
    }

    /// Adds a force or a torque along its main axis, or another, for the next step.
    #[pyo3(signature = (force, axis = None))]
    fn add_force(&self, force: Real, axis: Option<Word<JointAxis>>) -> Result<()> {
        self.edit(|joint| Ok(joint.add_force_along(axis.map_or(joint.get().kind().main_axis(), |own| own.0), force)?))
    }

    /// Takes it out of its world.
    fn remove(&self) -> Result<()> {
        self.world.get().edit(|world| Ok(world.remove_joint(self.id)?))
    }
}

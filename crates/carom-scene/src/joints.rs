//! A scene's joints.

use std::collections::BTreeMap;

use carom_core::BodyKind;
use carom_math::Real;
use carom_world::{Freedom, Joint, JointAxis, JointKind, Motor, Spring, World};
use serde::Deserialize;

use crate::SceneError;
use crate::error::At;
use crate::format::{Name, Quaternion, Vector};
use crate::json::Word;
use crate::names::Names;

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct JointEntry {
    #[serde(default, rename = "$line", skip_serializing)]
    pub(crate) line: u32,
    pub(crate) name: Option<Name>,
    #[cfg_attr(test, schemars(with = "crate::schema::Choice<JointKind>"))]
    kind: JointKind,
    pub(crate) bodies: [Word; 2],
    anchor: Option<Vector>,
    anchors: Option<[Vector; 2]>,
    axis: Option<Vector>,
    rotation: Option<Quaternion>,
    limits: Option<[Real; 2]>,
    spring: Option<SpringEntry>,
    motor: Option<Box<MotorEntry>>,
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "BTreeMap<crate::schema::Choice<JointAxis>, FreedomEntry>"))]
    axes: BTreeMap<JointAxis, FreedomEntry>,
    cone: Option<[Real; 2]>,
    break_force: Option<Real>,
    break_torque: Option<Real>,
    #[serde(default)]
    collide: bool,
    #[serde(default)]
    user_data: u64,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct FreedomEntry {
    limits: Option<[Real; 2]>,
    spring: Option<SpringEntry>,
    motor: Option<MotorEntry>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
struct SpringEntry {
    stiffness: Real,
    damping: Real,
    rest: Option<Real>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct MotorEntry {
    position: Option<Real>,
    velocity: Option<Real>,
    max_force: Option<Real>,
    max_speed: Option<Real>,
    stiffness: Option<Real>,
    damping: Option<Real>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct SetMotor {
    pub(crate) joint: Word,
    #[cfg_attr(test, schemars(with = "Option<crate::schema::Choice<JointAxis>>"))]
    pub(crate) axis: Option<JointAxis>,
    pub(crate) motor: Option<MotorEntry>,
}

/// Calls a builder's method if there is a value for it.
fn with<B, T>(builder: B, value: Option<T>, set: impl FnOnce(B, T) -> B) -> B {
    match value {
        Some(value) => set(builder, value),
        None => builder,
    }
}

impl MotorEntry {
    pub(crate) fn build(self, place: &str) -> Result<Motor, SceneError> {
        let max_force = self.max_force.unwrap_or(Real::MAX);
        let motor = match (self.position, self.velocity) {
            (Some(position), velocity) => with(Motor::position(position, max_force), velocity, Motor::feed_forward),
            (None, Some(velocity)) => Motor::velocity(velocity, max_force),
            (None, None) => return Err(SceneError::invalid(place, "a motor needs a `position` or a `velocity`")),
        };
        let gains =
            self.stiffness.or(self.damping).map(|_| [self.stiffness, self.damping].map(Option::unwrap_or_default));
        Ok(with(with(motor, self.max_speed, Motor::max_speed), gains, |motor, [k, c]| motor.gains(k, c)))
    }
}

impl FreedomEntry {
    fn build(self, place: &str) -> Result<Freedom, SceneError> {
        let spring =
            self.spring.map(|entry| with(Spring::new(entry.stiffness, entry.damping), entry.rest, Spring::rest));
        let freedom = with(Freedom::new(), self.limits, |freedom, [least, most]| freedom.limits(least, most));
        let motor = self.motor.map(|motor| motor.build(place)).transpose()?;
        Ok(with(with(freedom, spring, Freedom::spring), motor, Freedom::motor))
    }
}

impl JointEntry {
    pub(crate) fn add(&self, index: u32, names: &Names, world: &mut World) -> Result<(), SceneError> {
        let place = &format!("joint {:?}", names.joint_at(index));
        let fault = |message: &str| Err(SceneError::invalid(place, message));
        let bodies = [names.body_named(place, &self.bodies[0])?, names.body_named(place, &self.bodies[1])?];
        let main = FreedomEntry { limits: self.limits, spring: self.spring, motor: self.motor.as_deref().copied() };
        let main = Some(main.build(place)?).filter(|main| *main != Freedom::new());
        if bodies[0] == bodies[1] {
            return fault("a joint needs two different bodies");
        } else if bodies.iter().all(|&body| world.body(body).is_ok_and(|body| body.kind() != BodyKind::Dynamic)) {
            return fault("neither of its bodies is dynamic");
        } else if self.anchor.is_some() && self.anchors.is_some() || self.axis.is_some() && self.rotation.is_some() {
            return fault("give `anchor` or `anchors`, and `axis` or `rotation`, not both");
        } else if main.is_some() && self.axes.contains_key(&self.kind.main_axis()) {
            return fault("its main axis is given twice: in `axes`, and by `limits`, `spring` or `motor`");
        }

        let mut joint = Joint::new(self.kind, bodies[0], bodies[1]).collide(self.collide).user_data(self.user_data);
        joint = with(joint, self.anchor, Joint::anchor);
        joint = with(joint, self.anchors, |joint, [first, second]| joint.anchors(first, second));
        joint = with(with(joint, self.axis, Joint::axis), self.rotation, Joint::rotation);
        joint = with(joint, self.cone, |joint, [about_y, about_z]| joint.cone(about_y, about_z));
        joint = with(with(joint, self.break_force, Joint::break_force), self.break_torque, Joint::break_torque);
        joint = with(joint, main, |joint, main| joint.free(self.kind.main_axis(), main));
        for (&axis, freedom) in &self.axes {
            joint = joint.free(axis, freedom.build(place)?);
        }
        world.add_joint(joint).map(drop).at(place)
    }
}

//! The items of `actions`.

use serde::Deserialize;

use super::joint::{JointAxis, Motor};
use super::material::Material;
use super::rule::Rule;
use super::{convert_all, exactly_one, robot};
use crate::error::{AtLine, Context, SceneError};
use crate::json::located::Reference;
use crate::model::{ActionDef, EditDef, Point, Quaternion, Vector};

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(in crate::json) struct Action {
    #[serde(default, rename = "$line")]
    pub(in crate::json) line: u32,
    /// The step that it comes just before, from 1.
    pub(in crate::json) step: u64,
    /// Removes the body of this name, with its shapes and joints.
    remove_body: Option<Reference>,
    /// Removes the shape of this name.
    remove_shape: Option<Reference>,
    /// Removes the joint of this name, unless it has broken.
    remove_joint: Option<Reference>,
    /// Sets or clears a joint's motor.
    set_motor: Option<SetMotor>,
    /// Gives a material new values.
    set_material: Option<SetMaterial>,
    /// Sets a body's velocity.
    set_velocity: Option<SetVelocity>,
    /// Teleports a body.
    set_pose: Option<SetPose>,
    /// Sets a force and a torque that act on a body in every step from then on.
    set_force: Option<SetForce>,
    /// Strikes a body.
    apply_impulse: Option<ApplyImpulse>,
    /// Sets gravity, in m/s².
    set_gravity: Option<Vector>,
    /// Changes the drive of a robot's joint.
    set_drive: Option<robot::SetDrive>,
    /// Teleports a robot's hinge or slide.
    set_joint: Option<robot::SetJoint>,
    /// Sets the control of a robot's actuator.
    set_control: Option<robot::SetControl>,
    /// Filters a body's pairs again.
    pub(in crate::json) refilter: Option<Refilter>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SetMotor {
    /// The joint's name.
    joint: Reference,
    /// The default is its main axis.
    axis: Option<JointAxis>,
    /// With none, the motor is taken away.
    motor: Option<Motor>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SetMaterial {
    /// The material's name.
    material: Reference,
    /// Its new values.
    to: Material,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SetVelocity {
    /// The body's name.
    body: Reference,
    /// Of its centre of mass, in m/s. With none, it stays as it is.
    linear: Option<Vector>,
    /// In rad/s. With none, it stays as it is.
    angular: Option<Vector>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SetPose {
    /// The body's name.
    body: Reference,
    /// In metres. With none, it stays as it is.
    position: Option<Point>,
    /// A quaternion, as x, y, z, w. With none, it stays as it is.
    rotation: Option<Quaternion>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SetForce {
    /// The body's name.
    body: Reference,
    /// At its centre of mass, in newtons.
    #[serde(default)]
    force: Vector,
    /// In N·m.
    #[serde(default)]
    torque: Vector,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct ApplyImpulse {
    /// The body's name.
    body: Reference,
    /// In N·s.
    impulse: Vector,
    /// A point of the world, in metres. The default is the centre of mass.
    point: Option<Point>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(in crate::json) struct Refilter {
    /// The body's name.
    body: Reference,
    /// Rules that first replace all of the scene's.
    pub(in crate::json) filter: Option<Vec<Rule>>,
}

impl Action {
    pub(super) fn into_model(self) -> Result<ActionDef, SceneError> {
        let (line, step) = (self.line, self.step);
        Ok(ActionDef { line, step, edit: self.into_edit(&ActionDef::subject(step)).at_line(line)? })
    }

    fn into_edit(self, subject: &str) -> Result<EditDef, SceneError> {
        let set_motor = self.set_motor.map(|SetMotor { joint, axis, motor }| {
            let motor = motor.map(Motor::into_model).transpose().context(subject);
            motor.map(|motor| EditDef::SetMotor { joint: joint.0, axis: axis.map(Into::into), motor })
        });
        let set_material = self.set_material.map(|SetMaterial { material, to }| {
            to.into_model(subject).map(|to| EditDef::SetMaterial { material: material.0, to })
        });
        let refilter = self.refilter.map(|Refilter { body, filter }| {
            let rules = filter.map(|rules| convert_all(rules, |rule, _| rule.into_model())).transpose();
            rules.map(|rules| EditDef::Refilter { body: body.0, rules })
        });
        let edits = [
            self.remove_body.map(|body| EditDef::RemoveBody(body.0)),
            self.remove_shape.map(|shape| EditDef::RemoveShape(shape.0)),
            self.remove_joint.map(|joint| EditDef::RemoveJoint(joint.0)),
            set_motor.transpose()?,
            set_material.transpose()?,
            self.set_velocity.map(|SetVelocity { body, linear, angular }| EditDef::SetVelocity {
                body: body.0,
                linear,
                angular,
            }),
            self.set_pose.map(|SetPose { body, position, rotation }| EditDef::SetPose {
                body: body.0,
                position,
                rotation,
            }),
            self.set_force.map(|SetForce { body, force, torque }| EditDef::SetForce { body: body.0, force, torque }),
            self.apply_impulse.map(|ApplyImpulse { body, impulse, point }| EditDef::ApplyImpulse {
                body: body.0,
                impulse,
                point,
            }),
            self.set_gravity.map(EditDef::SetGravity),
            refilter.transpose()?,
        ];
        let commands = robot::commands(self.set_drive, self.set_joint, self.set_control).into_iter().flatten();
        exactly_one(edits.into_iter().flatten().chain(commands.map(|(name, command)| EditDef::Command(name, command))))
            .ok_or("an action has exactly one edit")
            .context(subject)
    }
}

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
    pub(in crate::json) step: u64,
    remove_body: Option<Reference>,
    remove_shape: Option<Reference>,
    remove_joint: Option<Reference>,
    set_motor: Option<SetMotor>,
    set_material: Option<SetMaterial>,
    set_velocity: Option<SetVelocity>,
    set_pose: Option<SetPose>,
    set_force: Option<SetForce>,
    apply_impulse: Option<ApplyImpulse>,
    set_gravity: Option<Vector>,
    set_drive: Option<robot::SetDrive>,
    set_joint: Option<robot::SetJoint>,
    set_control: Option<robot::SetControl>,
    pub(in crate::json) refilter: Option<Refilter>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SetMotor {
    joint: Reference,
    axis: Option<JointAxis>,
    motor: Option<Motor>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SetMaterial {
    material: Reference,
    to: Material,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SetVelocity {
    body: Reference,
    linear: Option<Vector>,
    angular: Option<Vector>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SetPose {
    body: Reference,
    position: Option<Point>,
    rotation: Option<Quaternion>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SetForce {
    body: Reference,
    #[serde(default)]
    force: Vector,
    #[serde(default)]
    torque: Vector,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct ApplyImpulse {
    body: Reference,
    impulse: Vector,
    point: Option<Point>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(in crate::json) struct Refilter {
    body: Reference,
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

//! A scene's timed edits, as they wait for their steps.

use std::collections::BTreeMap;

use carom_core::{BodyId, JointId, Material, MaterialId, ShapeId};
use carom_filter::PairFlags;
use carom_math::Vec3;
use carom_world::{Error, JointAxis, Motor, World, WorldBuilder};
use serde::{Deserialize, Serialize};

use crate::SceneError;
use crate::error::{At, OnLine};
use crate::format::{Quaternion, Vector};
use crate::rules::Rules;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Edit {
    RemoveBody(BodyId),
    RemoveShape(ShapeId),
    RemoveJoint(JointId),
    SetMotor(JointId, Option<JointAxis>, Option<Motor>),
    SetMaterial(MaterialId, Material),
    SetVelocity(BodyId, Option<Vector>, Option<Vector>),
    SetPose(BodyId, Option<Vector>, Option<Quaternion>),
    SetForce(BodyId, Vector, Vector),
    ApplyImpulse(BodyId, Vector, Option<Vector>),
    SetGravity(Vector),
    Refilter(BodyId, Option<Rules>),
}

pub(crate) struct Action {
    pub(crate) line: u32,
    pub(crate) step: u64,
    pub(crate) edit: Edit,
}

/// The edits still to come, and the forces and the rules that earlier ones left on. It is saved with a run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Timeline {
    /// With the step that each comes before, last first.
    edits: Vec<(u64, Edit)>,
    forces: BTreeMap<BodyId, [Vector; 2]>,
    rules: Option<Rules>,
}

pub(crate) fn place(step: u64) -> String {
    format!("the action at step {step}")
}

impl Timeline {
    /// The actions are in order. It tries each motor on its joint, and puts back what was there.
    pub(crate) fn new(actions: Vec<Action>, rules: Rules, world: &mut World) -> Result<Self, SceneError> {
        for Action { line, step, edit } in &actions {
            let Edit::SetMotor(joint, axis, motor) = *edit else { continue };
            let tried = world.joint_mut(joint).and_then(|mut joint| {
                let axis = axis.unwrap_or(joint.get().kind().main_axis());
                let before = joint.get().freedom(axis);
                joint.set_motor_along(axis, motor).and_then(|()| joint.set_freedom(axis, before))
            });
            tried.at(place(*step)).on(*line)?;
        }
        let edits = actions.into_iter().rev().map(|action| (action.step, action.edit)).collect();
        Ok(Self { edits, forces: BTreeMap::new(), rules: Some(rules) })
    }

    /// A builder with the rules that are in force.
    pub(crate) fn equip(&self, builder: WorldBuilder) -> WorldBuilder {
        match &self.rules {
            Some(rules) => builder.shader(rules.clone()).contact_modifier(rules.clone()),
            None => builder,
        }
    }

    pub(crate) fn rules(&self) -> Option<&Rules> {
        self.rules.as_ref()
    }

    /// Adds flags to the rules in force, and to those still to come.
    pub(crate) fn add_reports(&mut self, reports: PairFlags) {
        let coming = self
            .edits
            .iter_mut()
            .filter_map(|(_, edit)| if let Edit::Refilter(_, rules) = edit { rules.as_mut() } else { None });
        coming.chain(&mut self.rules).for_each(|rules| rules.reports |= reports);
    }

    /// Does what comes before a step.
    pub(crate) fn prepare(&mut self, step: u64, world: &mut World) -> Result<(), SceneError> {
        while let Some((_, edit)) = self.edits.pop_if(|(at, _)| *at <= step) {
            self.apply(edit, world).at(place(step))?;
        }
        for (&body, &[force, torque]) in &self.forces {
            let pushed = world.body_mut(body).and_then(|mut body| body.add_force(force).and(body.add_torque(torque)));
            pushed.at(format_args!("a force in step {step}"))?;
        }
        Ok(())
    }

    fn apply(&mut self, edit: Edit, world: &mut World) -> Result<(), Error> {
        match edit {
            Edit::RemoveBody(body) => {
                self.forces.remove(&body);
                world.remove_body(body)
            }
            Edit::RemoveShape(shape) => world.remove_shape(shape),
            Edit::RemoveJoint(joint) | Edit::SetMotor(joint, ..) if world.joint(joint).is_err() => Ok(()),
            Edit::RemoveJoint(joint) => world.remove_joint(joint),
            Edit::SetMotor(joint, None, motor) => world.joint_mut(joint)?.set_motor(motor),
            Edit::SetMotor(joint, Some(axis), motor) => world.joint_mut(joint)?.set_motor_along(axis, motor),
            Edit::SetMaterial(id, material) => world.set_material(id, material),
            Edit::SetVelocity(body, linear, angular) => {
                let now = world.body(body)?;
                let linear = linear.map_or(now.linear_velocity(), Vec3::from);
                let angular = angular.map_or(now.angular_velocity(), Vec3::from);
                world.body_mut(body)?.set_velocity(linear, angular)
            }
            Edit::SetPose(body, position, rotation) => {
                let now = world.body(body)?;
                let position = position.map_or(now.position(), Vec3::from);
                let rotation = rotation.unwrap_or(now.rotation().coords.into());
                world.body_mut(body)?.set_pose(position, rotation)
            }
            Edit::SetForce(body, force, torque) => {
                self.forces.insert(body, [force, torque]);
                Ok(())
            }
            Edit::ApplyImpulse(body, impulse, None) => world.body_mut(body)?.apply_impulse(impulse),
            Edit::ApplyImpulse(body, impulse, Some(point)) => world.body_mut(body)?.apply_impulse_at(impulse, point),
            Edit::SetGravity(gravity) => world.set_gravity(gravity),
            Edit::Refilter(body, rules) => {
                if let Some(rules) = rules {
                    world.set_shader(rules.clone());
                    world.set_contact_modifier(rules.clone());
                    self.rules = Some(rules);
                }
                world.body_mut(body).map(|mut body| body.refilter())
            }
        }
    }
}

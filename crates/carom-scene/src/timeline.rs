//! A scene's timed edits, as they wait for their steps.

use std::collections::BTreeMap;

use carom_core::{ArticulationId, BodyId, JointId, Material, MaterialId, ShapeId};
use carom_filter::PairFlags;
use carom_import::SceneError;
use carom_import::error::Context;
use carom_import::model::{ActionDef, MotorDef, Name, Quaternion, RobotCommand, Vector};
use carom_math::Vec3;
use carom_world::{JointAxis, World};

use crate::motor::build_motor;
use crate::precision;
use crate::rules::Rules;
use carom_import::model::Point;

/// A model's [`EditDef`](carom_import::model::EditDef), with handles in place of names.
#[derive(Clone, Debug)]
pub(crate) enum Edit {
    RemoveBody(BodyId),
    RemoveShape(ShapeId),
    RemoveJoint(JointId),
    SetMotor { joint: JointId, axis: Option<JointAxis>, motor: Option<MotorDef> },
    SetMaterial { material: MaterialId, to: Material },
    SetVelocity { body: BodyId, linear: Option<Vector>, angular: Option<Vector> },
    SetPose { body: BodyId, position: Option<Point>, rotation: Option<Quaternion> },
    SetForce { body: BodyId, force: Vector, torque: Vector },
    ApplyImpulse { body: BodyId, impulse: Vector, point: Option<Point> },
    SetGravity(Vector),
    Command { robot: ArticulationId, name: Name, command: RobotCommand },
    Refilter { body: BodyId, rules: Option<Rules> },
}

/// An edit, and the step that it comes before.
#[derive(Clone, Debug)]
pub(crate) struct Action {
    pub(crate) step: u64,
    pub(crate) edit: Edit,
}

/// The edits still to come, and the forces and the rules that are in effect.
#[derive(Clone, Debug, Default)]
pub(crate) struct Timeline {
    /// The next one is last.
    pub(crate) pending: Vec<Action>,
    /// The force and the torque that are applied to a body in every step.
    pub(crate) forces: BTreeMap<BodyId, [Vector; 2]>,
    /// A world that no scene made has none, and uses the default shader.
    pub(crate) rules: Option<Rules>,
}

impl Timeline {
    /// Adds report flags to the rules in effect, and to those still to come.
    pub(crate) fn add_reports(&mut self, reports: PairFlags) {
        let pending = self.pending.iter_mut().filter_map(|action| match &mut action.edit {
            Edit::Refilter { rules, .. } => rules.as_mut(),
            _ => None,
        });
        pending.chain(&mut self.rules).for_each(|rules| rules.reports |= reports);
    }

    /// Applies the edits that are due before a step, and then the constant forces.
    pub(crate) fn apply_before(&mut self, step: u64, world: &mut World) -> Result<(), SceneError> {
        while let Some(action) = self.pending.pop_if(|action| action.step <= step) {
            self.apply(action.edit, world).context(ActionDef::subject(step))?;
        }
        // The world's owner may have removed a body.
        self.forces.retain(|&body, _| world.body(body).is_ok());
        for (&body, &[force, torque]) in &self.forces {
            let applied = world.body_mut(body).and_then(|mut body| body.add_force(force).and(body.add_torque(torque)));
            applied.context(format_args!("a force in step {step}"))?;
        }
        Ok(())
    }

    fn apply(&mut self, edit: Edit, world: &mut World) -> Result<(), Box<dyn std::error::Error>> {
        Ok(match edit {
            Edit::Command { robot, name, command } => return crate::command::apply(robot, &name, &command, world),
            Edit::RemoveBody(body) => {
                self.forces.remove(&body);
                world.remove_body(body)
            }
            Edit::RemoveShape(shape) => world.remove_shape(shape),
            // The joint has broken, which a scene cannot foresee.
            Edit::RemoveJoint(joint) | Edit::SetMotor { joint, .. } if world.joint(joint).is_err() => Ok(()),
            Edit::RemoveJoint(joint) => world.remove_joint(joint),
            Edit::SetMotor { joint, axis: None, motor } => world.joint_mut(joint)?.set_motor(motor.map(build_motor)),
            Edit::SetMotor { joint, axis: Some(axis), motor } => {
                world.joint_mut(joint)?.set_motor_along(axis, motor.map(build_motor))
            }
            Edit::SetMaterial { material, to } => world.set_material(material, to),
            Edit::SetVelocity { body, linear, angular } => {
                let current = world.body(body)?;
                let linear = linear.map_or(current.linear_velocity(), Vec3::from);
                let angular = angular.map_or(current.angular_velocity(), Vec3::from);
                world.body_mut(body)?.set_velocity(linear, angular)
            }
            Edit::SetPose { body, position, rotation } => {
                let current = world.body(body)?;
                let position = position.map_or(current.precise_position(), precision::point);
                let rotation = rotation.unwrap_or(current.rotation().coords.into());
                world.body_mut(body)?.set_precise_pose(position, rotation)
            }
            Edit::SetForce { body, force, torque } => {
                self.forces.insert(body, [force, torque]);
                Ok(())
            }
            Edit::ApplyImpulse { body, impulse, point: None } => world.body_mut(body)?.apply_impulse(impulse),
            Edit::ApplyImpulse { body, impulse, point: Some(point) } => {
                world.body_mut(body)?.apply_impulse_at_precise(impulse, precision::point(point))
            }
            Edit::SetGravity(gravity) => world.set_gravity(gravity),
            Edit::Refilter { body, rules } => {
                if let Some(rules) = rules {
                    world.set_shader(rules.clone());
                    world.set_contact_modifier(rules.clone());
                    self.rules = Some(rules);
                }
                world.body_mut(body).map(|mut body| body.refilter())
            }
        }?)
    }
}

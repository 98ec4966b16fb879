//! Resolves the names in a model's actions, and checks that each action can be applied when its step comes.

use std::collections::BTreeSet;

use carom_core::{BodyId, BodyKind, Handle, InvalidValue, JointId, ShapeId, check};
use carom_import::SceneError;
use carom_import::error::{AtLine, Context};
use carom_import::model::{ActionDef, BodyDef, EditDef, JointDef, NameRef, PlacedRobot, Vector};
use carom_world::World;

use super::materials::{self, Materials};
use crate::motor::build_motor;
use crate::names::Names;
use crate::rules::{Rules, Selectors};
use crate::timeline::{Action, Edit};

pub(super) struct ActionResolver<'a> {
    names: &'a Names,
    bodies: &'a [BodyDef],
    /// The bodies from this one on are links.
    first_link: usize,
    joints: &'a [JointDef],
    materials: &'a Materials,
    is_continuous: bool,
    removed: Removed,
}

/// What the actions so far have removed.
#[derive(Default)]
struct Removed {
    bodies: BTreeSet<BodyId>,
    shapes: BTreeSet<ShapeId>,
    joints: BTreeSet<JointId>,
}

impl<'a> ActionResolver<'a> {
    pub(super) fn new(
        names: &'a Names,
        (bodies, robots): (&'a [BodyDef], &[PlacedRobot]),
        joints: &'a [JointDef],
        materials: &'a Materials,
        is_continuous: bool,
    ) -> Self {
        let first_link = bodies.len().saturating_sub(robots.iter().map(|placed| placed.robot.links.len()).sum());
        Self { names, bodies, first_link, joints, materials, is_continuous, removed: Removed::default() }
    }

    /// The actions must be in the order of their steps.
    pub(super) fn resolve_all(
        mut self,
        defs: &[ActionDef],
        selectors: &mut Selectors,
    ) -> Result<Vec<Action>, SceneError> {
        defs.iter().map(|def| self.resolve(def, selectors).at_line(def.line)).collect()
    }

    fn resolve(&mut self, def: &ActionDef, selectors: &mut Selectors) -> Result<Action, SceneError> {
        use BodyKind::{Dynamic, Kinematic, Static};

        let subject = &ActionDef::subject(def.step);
        check_values(&def.edit).context(subject)?;
        if let EditDef::RemoveBody(body) | EditDef::SetVelocity { body, .. } | EditDef::SetPose { body, .. } = &def.edit
            && self.names.find_body(body).is_some_and(|body| body.index() as usize >= self.first_link)
        {
            return Err(SceneError::invalid_in(
                subject,
                format_args!("body {body:?} is a link, which only its joints can move"),
            ));
        }
        let edit = match def.edit {
            EditDef::Command(ref name, command) => {
                let (robot, name) = self.names.resolve_robot(name, subject)?;
                Edit::Command { robot, name: name.into(), command }
            }
            EditDef::RemoveBody(ref name) => {
                let body = self.body(name, Static, subject)?;
                self.removed.bodies.insert(body);
                Edit::RemoveBody(body)
            }
            EditDef::RemoveShape(ref name) => {
                let shape = self.names.resolve_shape(name, subject)?;
                if !self.removed.shapes.insert(shape) || self.removed.bodies.contains(&self.names.body_of(shape)) {
                    return Err(already_removed("shape", name, subject));
                }
                Edit::RemoveShape(shape)
            }
            EditDef::RemoveJoint(ref name) => {
                let joint = self.joint(name, subject)?;
                self.removed.joints.insert(joint);
                Edit::RemoveJoint(joint)
            }
            EditDef::SetMotor { ref joint, axis, motor } => {
                Edit::SetMotor { joint: self.joint(joint, subject)?, axis, motor }
            }
            EditDef::SetMaterial { ref material, to } => Edit::SetMaterial {
                material: self.materials.find(material, subject)?,
                to: materials::validated(to, subject)?,
            },
            EditDef::SetVelocity { ref body, linear, angular } => {
                Edit::SetVelocity { body: self.body(body, Kinematic, subject)?, linear, angular }
            }
            EditDef::SetPose { ref body, position, rotation } => {
                Edit::SetPose { body: self.body(body, Static, subject)?, position, rotation }
            }
            EditDef::SetForce { ref body, force, torque } => {
                Edit::SetForce { body: self.body(body, Dynamic, subject)?, force, torque }
            }
            EditDef::ApplyImpulse { ref body, impulse, point } => {
                Edit::ApplyImpulse { body: self.body(body, Dynamic, subject)?, impulse, point }
            }
            EditDef::SetGravity(gravity) => Edit::SetGravity(gravity),
            EditDef::Refilter { ref body, ref rules } => {
                let rules = rules.as_ref().map(|rules| Rules::new(rules, self.is_continuous, selectors)).transpose()?;
                Edit::Refilter { body: self.body(body, Static, subject)?, rules }
            }
        };
        if def.step == 0 {
            return Err(SceneError::invalid_in(subject, "the first step is step 1"));
        }
        Ok(Action { step: def.step, edit })
    }

    /// A body that has not been removed, and can move at least as freely as one of `min_kind`.
    fn body(&self, name: &NameRef, min_kind: BodyKind, subject: &str) -> Result<BodyId, SceneError> {
        let body = self.names.resolve_body(name, subject)?;
        let fault = match (min_kind, self.bodies[body.index() as usize].kind) {
            _ if self.removed.bodies.contains(&body) => return Err(already_removed("body", name, subject)),
            (BodyKind::Dynamic, BodyKind::Static | BodyKind::Kinematic) => "is not dynamic",
            (BodyKind::Kinematic, BodyKind::Static) => "is static",
            _ => return Ok(body),
        };
        Err(SceneError::invalid_in(subject, format_args!("body {name:?} {fault}")))
    }

    /// A joint that has not been removed, though it may have broken.
    fn joint(&self, name: &NameRef, subject: &str) -> Result<JointId, SceneError> {
        let joint = self.names.resolve_joint(name, subject)?;
        let mut bodies =
            self.joints[joint.index() as usize].bodies.iter().filter_map(|body| self.names.find_body(body));
        let is_removed = self.removed.joints.contains(&joint) || bodies.any(|body| self.removed.bodies.contains(&body));
        if is_removed { Err(already_removed("joint", name, subject)) } else { Ok(joint) }
    }
}

fn already_removed(noun: &str, name: &NameRef, subject: &str) -> SceneError {
    SceneError::invalid_in(subject, format_args!("{noun} {name:?} has been removed by then"))
}

fn check_values(edit: &EditDef) -> Result<(), InvalidValue> {
    let finite = |what, vector: Vector| check::vector(what, vector.into()).map(drop);
    let placed =
        |what, point: Option<[f64; 3]>| point.map_or(Ok(()), |point| check::precise(what, point.into()).map(drop));
    let bounded =
        |what, vector: Option<Vector>| vector.map_or(Ok(()), |vector| check::bounded(what, vector.into()).map(drop));
    match *edit {
        EditDef::SetVelocity { linear, angular, .. } => {
            bounded("a velocity", linear).and(bounded("a velocity", angular))
        }
        EditDef::SetPose { position, rotation, .. } => {
            placed("a position", position)?;
            rotation.map_or(Ok(()), |rotation| check::rotation("a rotation's quaternion", rotation.into()).map(drop))
        }
        EditDef::SetForce { force, torque, .. } => {
            finite("a force or a torque", force).and(finite("a force or a torque", torque))
        }
        EditDef::ApplyImpulse { impulse, point, .. } => {
            finite("an impulse", impulse).and(placed("an impulse's point", point))
        }
        EditDef::SetGravity(gravity) => bounded("gravity", Some(gravity)),
        _ => Ok(()),
    }
}

/// Checks the motor that an action sets, by trying it on its joint and then restoring the joint.
pub(super) fn check_motor(action: &Action, world: &mut World) -> Result<(), SceneError> {
    let Edit::SetMotor { joint, axis, motor } = action.edit else { return Ok(()) };
    let tried = world.joint_mut(joint).and_then(|mut joint| {
        let axis = axis.unwrap_or(joint.get().kind().main_axis());
        let before = joint.get().freedom(axis);
        joint.set_motor_along(axis, motor.map(build_motor)).and_then(|()| joint.set_freedom(axis, before))
    });
    tried.context(ActionDef::subject(action.step))
}

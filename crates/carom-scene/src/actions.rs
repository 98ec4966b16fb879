//! A scene's timed edits. All that can be checked is checked before the first step.

use std::collections::{BTreeMap, BTreeSet};

use carom_core::{BodyId, BodyKind, Handle, JointId, Material, MaterialId, ShapeId, check};
use carom_filter::PairFlags;
use carom_math::Vec3;
use carom_world::{Error, JointAxis, Motor, World, WorldBuilder};
use serde::{Deserialize, Serialize};

use crate::SceneError;
use crate::error::{At, OnLine};
use crate::format::{ActionEntry, BodyEntry, Quaternion, Vector};
use crate::joints::JointEntry;
use crate::json::Word;
use crate::materials::Materials;
use crate::names::Names;
use crate::rules::{Rules, Selectors};

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Edit {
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

/// The edits still to come, and the forces and the rules that earlier ones left on. It is saved with a run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Timeline {
    /// With the step that each comes before, last first.
    edits: Vec<(u64, Edit)>,
    forces: BTreeMap<BodyId, [Vector; 2]>,
    rules: Option<Rules>,
}

fn place(step: u64) -> String {
    format!("the action at step {step}")
}

pub(crate) struct Resolver<'a> {
    names: &'a Names,
    bodies: &'a [BodyEntry],
    joints: &'a [JointEntry],
    materials: &'a Materials,
    selectors: &'a mut Selectors,
    removed_bodies: BTreeSet<BodyId>,
    removed_shapes: BTreeSet<ShapeId>,
    removed_joints: BTreeSet<JointId>,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(
        names: &'a Names,
        bodies: &'a [BodyEntry],
        joints: &'a [JointEntry],
        materials: &'a Materials,
        selectors: &'a mut Selectors,
    ) -> Self {
        let (removed_bodies, removed_shapes, removed_joints) = Default::default();
        Self { names, bodies, joints, materials, selectors, removed_bodies, removed_shapes, removed_joints }
    }

    /// A joint that has not been removed, though it may have broken.
    fn joint(&self, place: &str, name: &Word) -> Result<JointId, SceneError> {
        let fault = |message: &str| SceneError::invalid(place, format_args!("joint {name:?} {message}"));
        let joint = self.names.joint_named(place, name)?;
        let mut bodies =
            self.joints[joint.index() as usize].bodies.iter().filter_map(|body| self.names.find_body(body));
        let gone = self.removed_joints.contains(&joint) || bodies.any(|body| self.removed_bodies.contains(&body));
        if gone { Err(fault("has been removed by then")) } else { Ok(joint) }
    }

    /// A body that is still there, and is of this kind or a freer one.
    fn body(&self, place: &str, name: &Word, least: BodyKind) -> Result<BodyId, SceneError> {
        let fault = |message: &str| Err(SceneError::invalid(place, format_args!("body {name:?} {message}")));
        match self.names.body_named(place, name)? {
            body if self.removed_bodies.contains(&body) => fault("has been removed by then"),
            body if self.bodies[body.index() as usize].kind >= least => Ok(body),
            _ => fault(if least == BodyKind::Dynamic { "is not dynamic" } else { "is static" }),
        }
    }

    fn resolve(&mut self, entry: &ActionEntry) -> Result<Edit, SceneError> {
        let place = &place(entry.step);
        let finite = |what, vectors: &[Option<Vector>]| {
            vectors.iter().flatten().try_for_each(|&vector| check::vector(what, vector.into()).map(drop)).at(place)
        };
        let mut edits = Vec::new();
        if let Some(name) = &entry.remove_body {
            let body = self.body(place, name, BodyKind::Static)?;
            self.removed_bodies.insert(body);
            edits.push(Edit::RemoveBody(body));
        }
        if let Some(name) = &entry.remove_shape {
            let fault = |message: &str| SceneError::invalid(place, format_args!("shape {name:?} {message}"));
            let shape = self.names.shape_named(place, name)?;
            if !self.removed_shapes.insert(shape) || self.removed_bodies.contains(&self.names.body_of(shape)) {
                return Err(fault("has been removed by then"));
            }
            edits.push(Edit::RemoveShape(shape));
        }
        if let Some(name) = &entry.remove_joint {
            let joint = self.joint(place, name)?;
            self.removed_joints.insert(joint);
            edits.push(Edit::RemoveJoint(joint));
        }
        if let Some(set) = &entry.set_motor {
            let motor = set.motor.map(|motor| motor.build(place)).transpose()?;
            edits.push(Edit::SetMotor(self.joint(place, &set.joint)?, set.axis, motor));
        }
        if let Some(set) = &entry.set_material {
            edits.push(Edit::SetMaterial(self.materials.find(&set.material, || place.clone())?, set.to.build(place)?));
        }
        if let Some(set) = &entry.set_velocity {
            finite("a velocity", &[set.linear, set.angular])?;
            edits.push(Edit::SetVelocity(self.body(place, &set.body, BodyKind::Kinematic)?, set.linear, set.angular));
        }
        if let Some(set) = &entry.set_pose {
            set.position.map(|position| check::point("a position", position.into())).transpose().at(place)?;
            set.rotation
                .map(|rotation| check::rotation("a rotation's quaternion", rotation.into()))
                .transpose()
                .at(place)?;
            edits.push(Edit::SetPose(self.body(place, &set.body, BodyKind::Static)?, set.position, set.rotation));
        }
        if let Some(set) = &entry.set_force {
            finite("a force or a torque", &[Some(set.force), Some(set.torque)])?;
            edits.push(Edit::SetForce(self.body(place, &set.body, BodyKind::Dynamic)?, set.force, set.torque));
        }
        if let Some(apply) = &entry.apply_impulse {
            finite("an impulse or its point", &[Some(apply.impulse), apply.point])?;
            edits.push(Edit::ApplyImpulse(
                self.body(place, &apply.body, BodyKind::Dynamic)?,
                apply.impulse,
                apply.point,
            ));
        }
        finite("gravity", &[entry.set_gravity])?;
        edits.extend(entry.set_gravity.map(Edit::SetGravity));
        if let Some(refilter) = &entry.refilter {
            let rules = refilter.filter.as_ref().map(|rules| Rules::new(rules, self.selectors)).transpose()?;
            edits.push(Edit::Refilter(self.body(place, &refilter.body, BodyKind::Static)?, rules));
        }
        match <[Edit; 1]>::try_from(edits) {
            _ if entry.step == 0 => Err(SceneError::invalid(place, "the first step is step 1")),
            Ok([edit]) => Ok(edit),
            Err(_) => Err(SceneError::invalid(place, "an action has exactly one edit")),
        }
    }
}

impl Timeline {
    pub(crate) fn new(
        mut entries: Vec<ActionEntry>,
        rules: Rules,
        resolver: &mut Resolver<'_>,
    ) -> Result<Self, SceneError> {
        entries.sort_by_key(|entry| entry.step);
        let edits = entries.iter().map(|entry| Ok((entry.step, resolver.resolve(entry).on(entry.line)?)));
        let mut edits = edits.collect::<Result<Vec<_>, SceneError>>()?;
        edits.reverse();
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

    /// Tries each motor on its joint, and puts back what was there.
    pub(crate) fn check(&self, world: &mut World) -> Result<(), SceneError> {
        for (step, edit) in &self.edits {
            let Edit::SetMotor(joint, axis, motor) = *edit else { continue };
            let tried = world.joint_mut(joint).and_then(|mut joint| {
                let axis = axis.unwrap_or(joint.get().kind().main_axis());
                let before = joint.get().freedom(axis);
                joint.set_motor_along(axis, motor).and_then(|()| joint.set_freedom(axis, before))
            });
            tried.at(place(*step))?;
        }
        Ok(())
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

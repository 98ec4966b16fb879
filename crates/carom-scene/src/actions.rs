//! From a file's actions to edits. All that can be checked is checked before the first step.

use std::collections::BTreeSet;

use carom_core::{BodyId, BodyKind, Handle, JointId, ShapeId, check};

use crate::SceneError;
use crate::error::{At, OnLine};
use crate::format::{ActionEntry, BodyEntry, Vector};
use crate::joints::JointEntry;
use crate::json::Word;
use crate::materials::Materials;
use crate::names::Names;
use crate::rules::{Rules, Selectors};
use crate::timeline::{Action, Edit, place};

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

    /// In the order of their steps.
    pub(crate) fn resolve_all(&mut self, mut entries: Vec<ActionEntry>) -> Result<Vec<Action>, SceneError> {
        entries.sort_by_key(|entry| entry.step);
        let action = |entry: &ActionEntry| {
            Ok(Action { line: entry.line, step: entry.step, edit: self.resolve(entry).on(entry.line)? })
        };
        entries.iter().map(action).collect()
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
        let bounded = |what, vectors: &[Option<Vector>]| {
            vectors.iter().flatten().try_for_each(|&vector| check::bounded(what, vector.into()).map(drop)).at(place)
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
            bounded("a velocity", &[set.linear, set.angular])?;
            edits.push(Edit::SetVelocity(self.body(place, &set.body, BodyKind::Kinematic)?, set.linear, set.angular));
        }
        if let Some(set) = &entry.set_pose {
            bounded("a position", &[set.position])?;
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
            finite("an impulse", &[Some(apply.impulse)])?;
            bounded("an impulse's point", &[apply.point])?;
            edits.push(Edit::ApplyImpulse(
                self.body(place, &apply.body, BodyKind::Dynamic)?,
                apply.impulse,
                apply.point,
            ));
        }
        bounded("gravity", &[entry.set_gravity])?;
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

//! Adds, edits and removes the engine's joints.

use bevy_ecs::prelude::*;
use bevy_math::{Isometry3d, Quat, Vec3};
use carom::math::Pose;
use carom::{BodyRef, JointId, JointMut};

use super::Edit;
use crate::prelude::*;

impl Physics {
    pub(super) fn apply_joint(&mut self, edit: &mut Edit) {
        let Edit { entity, ref mut record, ref new } = *edit;
        let id = record.joint.take().filter(|&id| self.world.joint(id).is_ok());
        match (id, record.parts.joint.as_deref(), new.joint.as_deref()) {
            (Some(id), Some(old), Some(joint)) if (old.bodies, old.mounting) == (joint.bodies, joint.mounting) => {
                let outcomes = self.world.joint_mut(id).map(|mut own| {
                    if record.parts.is_enabled() != new.is_enabled() {
                        own.set_enabled(new.is_enabled());
                    }
                    apply_settings(&mut own, old, joint)
                });
                self.accept_all(entity, outcomes.unwrap_or_default());
                record.joint = Some(id);
            }
            (id, _, joint) => {
                let removed = id.map_or(Ok(()), |id| self.world.remove_joint(id));
                self.accept(entity, removed);
                self.ledger.waiting.swap_remove(&entity);
                record.joint = joint.and_then(|joint| self.add_joint(entity, joint, new.is_enabled()));
            }
        }
    }

    /// Makes the joints that were waiting for a body, and those that have just lost one.
    pub(super) fn retry_joints(&mut self, loose: Vec<Entity>) {
        let waiting = std::mem::take(&mut self.ledger.waiting);
        for entity in waiting.into_iter().chain(loose) {
            let Some(record) =
                self.records.get(&entity).filter(|own| own.joint.is_none_or(|id| self.world.joint(id).is_err()))
            else {
                continue;
            };
            self.journal.note(entity, || record.clone());
            let (joint, is_enabled) = (record.parts.joint.clone(), record.parts.is_enabled());
            let id = joint.and_then(|joint| self.add_joint(entity, &joint, is_enabled));
            self.records.entry(entity).and_modify(|record| record.joint = id);
        }
    }

    fn add_joint(&mut self, entity: Entity, joint: &Joint, is_enabled: bool) -> Option<JointId> {
        let [Ok(first), Ok(second)] = joint.bodies.map(|body| self.body(body)) else {
            self.ledger.waiting.insert(entity);
            return None;
        };
        let added = self.world.add_joint(describe(joint, [first, second]).user_data(entity.to_bits()));
        let id = self.accept(entity, added)?;
        let edited = self.world.joint_mut(id).and_then(|mut own| {
            own.set_enabled(is_enabled);
            own.set_break_thresholds(joint.break_force, joint.break_torque)
        });
        self.accept(entity, edited);
        Some(id)
    }
}

fn describe(joint: &Joint, bodies: [BodyRef<'_>; 2]) -> carom::Joint {
    let (mounting, pose) = (joint.mounting, |own: Isometry3d| Pose::from((Vec3::from(own.translation), own.rotation)));
    let mut own = carom::Joint::new(mounting.kind, bodies[0].id(), bodies[1].id()).collide(joint.collide);
    if let Some([first, second]) = mounting.frames {
        own = own.local_frames(pose(first), pose(second));
    } else {
        // An axis of no length gives a rotation that is not finite, which the engine refuses.
        let turn = Quat::from_rotation_arc(Vec3::X, mounting.axis.normalize());
        own = own.rotation((Quat::from(bodies[0].rotation()) * turn).to_array());
        let in_world = |side: usize| {
            let arm = bodies[side].rotation() * carom::math::Vec3::from(mounting.anchors[side]?);
            Some(bodies[side].precise_position() + arm.cast::<f64>())
        };
        if let Some(first) = in_world(0) {
            let unset = if mounting.kind == JointKind::Distance { bodies[1].precise_position() } else { first };
            own = own.precise_anchors(first, in_world(1).unwrap_or(unset));
        }
    }
    own = joint.freedoms.iter().fold(own, |own, &(axis, freedom)| own.free(axis, freedom));
    own = joint.limits.into_iter().fold(own, |own, [min, max]| own.limits(min, max));
    own = joint.motor.into_iter().fold(own, carom::Joint::motor);
    own = joint.spring.into_iter().fold(own, carom::Joint::spring);
    joint.cone.into_iter().fold(own, |own, [about_y, about_z]| own.cone(about_y, about_z))
}

fn apply_settings(joint: &mut JointMut<'_>, old: &Joint, new: &Joint) -> Vec<Result<(), carom::Error>> {
    let mut outcomes = Vec::new();
    for (axis, _) in old.freedoms.iter().filter(|own| new.freedoms.iter().all(|new| new.0 != own.0)) {
        outcomes.push(joint.set_freedom(*axis, (new.mounting.kind != JointKind::SixAxis).then(Freedom::new)));
    }
    for &(axis, freedom) in new.freedoms.iter().filter(|own| !old.freedoms.contains(own)) {
        outcomes.push(joint.set_freedom(axis, freedom));
    }
    if old.limits != new.limits {
        outcomes.push(joint.set_limits(new.limits));
    }
    if old.motor != new.motor {
        outcomes.push(joint.set_motor(new.motor));
    }
    if old.spring != new.spring {
        outcomes.push(joint.set_spring(new.spring));
    }
    if old.cone != new.cone {
        outcomes.push(joint.set_cone(new.cone));
    }
    if old.collide != new.collide {
        joint.set_collide(new.collide);
    }
    if (old.break_force, old.break_torque) != (new.break_force, new.break_torque) {
        outcomes.push(joint.set_break_thresholds(new.break_force, new.break_torque));
    }
    outcomes
}

//! Adds, edits and removes the engine's bodies.

use bevy_ecs::prelude::*;
use bevy_math::{DVec3, Vec3};
use bevy_transform::components::Transform;
use carom::{Body, BodyMut};

use super::Edit;
use crate::frames::{ancestors, compose, frame_above};
use crate::physics::entity_of;
use crate::poses::{Shown, pose_of};
use crate::prelude::*;
use crate::record::BodyRecord;
use crate::record::parts::Parts;

impl Physics {
    /// A body that goes takes its joints along. Their entities are added to `loose_joints`.
    pub(super) fn apply_body(&mut self, world: &mut World, edit: &mut Edit, loose_joints: &mut Vec<Entity>) {
        let Edit { entity, ref mut record, ref new } = *edit;
        let above = || ancestors(world, entity).filter_map(|own| own.get::<RigidBody>());
        let is_alone = new.collider.is_some() && above().next().is_none();
        let (kind, is_carried) =
            (new.body.or(is_alone.then_some(RigidBody::Static)), above().any(|own| own.moves_itself()));
        if kind == Some(RigidBody::Animated) {
            self.ledger.animated.insert(entity)
        } else {
            self.ledger.animated.swap_remove(&entity)
        };
        if kind.is_some() && is_carried {
            self.ledger.carried.insert(entity)
        } else {
            self.ledger.carried.remove(&entity)
        };
        let Some(kind) = kind else {
            if let Some(body) = record.body.take().and_then(|own| self.world.body(own.id).ok()) {
                let joints = body.joints().filter_map(|joint| self.world.joint(joint).ok());
                loose_joints.extend(joints.map(|joint| entity_of(joint.user_data())));
                let removed = self.world.remove_body(body.id());
                self.accept(entity, removed);
            }
            return world.get_entity_mut(entity).into_iter().for_each(|mut own| _ = own.remove::<Shown>());
        };

        let (local, frame) = (world.get::<Transform>(entity).copied().unwrap_or_default(), frame_above(world, entity));
        let Transform { translation, rotation, .. } = compose(frame, local);
        let (frame, none) = ((!is_carried).then_some(frame), Parts::default());
        let (id, old) = match &record.body {
            Some(own) => (own.id, &record.parts),
            None => {
                let body = Body::new(kind.kind()).position(translation).rotation(rotation.to_array());
                let added = self.world.add_body(body.user_data(entity.to_bits()));
                let Some(id) = self.accept(entity, added) else { return };
                (id, &none)
            }
        };
        let before = record.body.replace(BodyRecord { id, kind, frame });
        let Ok(mut body) = self.world.body_mut(id) else { return };
        let mut outcomes = Vec::new();
        let has_new_kind = before.as_ref().is_some_and(|own| own.kind != kind);
        if has_new_kind {
            outcomes.push(body.set_kind(kind.kind()));
        }
        let has_new_frame =
            before.as_ref().is_some_and(|own| own.frame != frame && frame.is_some() || old.parent != new.parent);
        if has_new_frame && kind != RigidBody::Animated {
            outcomes.push(body.set_pose(translation, rotation.to_array()));
        }
        apply_settings(&mut body, old, new, &mut outcomes);
        // A static body cannot have one.
        if old.threshold != new.threshold || has_new_kind && new.threshold.is_some() {
            outcomes.push(body.set_force_threshold(new.threshold.map(|own| own.0)));
        }

        let (poses, velocities) =
            ([pose_of(body.get()); 2], [body.get().linear_velocity(), body.get().angular_velocity()].map(Vec3::from));
        let (mut own, is_led) = (world.entity_mut(entity), kind == RigidBody::Animated);
        match own.get_mut::<Shown>().filter(|_| before.is_some()) {
            Some(mut shown) => {
                shown.is_led = is_led;
                if has_new_frame {
                    (shown.transform, shown.poses) = (local, poses);
                }
                if has_new_kind && kind != RigidBody::Static {
                    shown.velocities = velocities;
                }
            }
            None => _ = own.insert(Shown { id, transform: local, velocities, poses, is_led }),
        }
        own.insert_if_new((LinearVelocity(velocities[0]), AngularVelocity(velocities[1])));
        self.touched.extend(has_new_kind.then_some(entity));

        if old.vehicle != new.vehicle || new.vehicle.is_some() && has_new_kind && self.world.vehicle(id).is_err() {
            outcomes.push(match &new.vehicle {
                Some(vehicle) => self.world.add_vehicle(id, (*vehicle.0).clone()),
                None if self.world.vehicle(id).is_ok() => self.world.remove_vehicle(id),
                None => Ok(()),
            });
        }
        self.accept_all(entity, outcomes);
    }

    /// Teleports a body whose `Transform` the game has written. What it left alone may be interpolated or rounded, and is not applied.
    pub(super) fn apply_transform(&mut self, world: &mut World, entity: Entity) {
        let (frame, Some(&local)) = (frame_above(world, entity), world.get::<Transform>(entity)) else { return };
        let Some(mut shown) = world.get_mut::<Shown>(entity) else { return };
        let written = std::mem::replace(&mut shown.transform, local);
        let [old, new] = [written, local].map(|own| compose(frame, own));
        if shown.is_led || (old.translation, old.rotation) == (new.translation, new.rotation) {
            return;
        }
        let moved = self.body_mut(entity).and_then(|mut body| {
            let kept = DVec3::from(body.get().precise_position());
            let position = DVec3::select(old.translation.cmpeq(new.translation), kept, new.translation.as_dvec3());
            let rotation = if old.rotation == new.rotation { pose_of(body.get()).rotation } else { new.rotation };
            body.set_precise_pose(position, rotation.to_array())?;
            // A part that stays as it was goes on being interpolated, as the position of a body that is turned in every frame must.
            let pose = pose_of(body.get());
            if old.translation != new.translation {
                shown.poses[0].translation = pose.translation;
            }
            if old.rotation != new.rotation {
                shown.poses[0].rotation = pose.rotation;
            }
            shown.poses[1] = pose;
            Ok(())
        });
        if self.accept(entity, moved).is_none() {
            shown.transform = written;
            world.entity_mut(entity).insert(written);
        }
    }

    pub(super) fn apply_velocity(&mut self, world: &mut World, entity: Entity) {
        let (Some(&LinearVelocity(linear)), Some(&AngularVelocity(angular))) = (world.get(entity), world.get(entity))
        else {
            return;
        };
        let Some(mut shown) = world.get_mut::<Shown>(entity).filter(|own| own.velocities != [linear, angular]) else {
            return;
        };
        let old = std::mem::replace(&mut shown.velocities, [linear, angular]);
        let set = self.body_mut(entity).and_then(|mut body| {
            // The other one may have been given an impulse since it was shown.
            let linear = if linear == old[0] { body.get().linear_velocity() } else { linear.into() };
            let angular = if angular == old[1] { body.get().angular_velocity() } else { angular.into() };
            Ok(body.set_velocity(linear, angular)?)
        });
        if self.accept(entity, set).is_none() {
            shown.velocities = old;
            world.entity_mut(entity).insert((LinearVelocity(old[0]), AngularVelocity(old[1])));
        }
    }
}

fn apply_settings(body: &mut BodyMut<'_>, old: &Parts, new: &Parts, outcomes: &mut Vec<Result<(), carom::Error>>) {
    if old.mass != new.mass {
        outcomes.push(match new.mass {
            Some(Mass(mass)) => body.set_mass(mass),
            None => body.use_densities(),
        });
    }
    if old.damping != new.damping {
        let Damping { linear, angular } = new.damping.unwrap_or_default();
        outcomes.push(body.set_damping(linear, angular));
    }
    if old.gravity_scale != new.gravity_scale {
        outcomes.push(body.set_gravity_scale(new.gravity_scale.map_or(1.0, |own| own.0)));
    }
    if old.locked != new.locked {
        outcomes.push(body.set_locked_axes(new.locked.map_or(LockedAxes::empty(), |own| own.0)));
    }
    if old.max_speed != new.max_speed {
        let MaxSpeed { linear, angular } = new.max_speed.unwrap_or_default();
        outcomes.push(body.set_max_speeds(linear, angular));
    }
    if old.never_sleep != new.never_sleep {
        outcomes.push(body.set_may_sleep(new.never_sleep.is_none()));
    }
    if old.ccd != new.ccd {
        body.set_ccd(new.ccd.is_some());
    }
    if old.is_enabled() != new.is_enabled() {
        outcomes.push(body.set_enabled(new.is_enabled()));
    }
}

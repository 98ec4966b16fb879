//! Adds, edits and removes the engine's shapes.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use carom::{Shape, ShapeId};

use super::Edit;
use crate::frames::{ancestors, compose, frame_above};
use crate::prelude::*;
use crate::record::parts::Parts;
use crate::record::{ShapeRecord, ShapeSettings};

impl Physics {
    pub(super) fn apply_shape(&mut self, world: &World, edit: &mut Edit) {
        let new = self.settings_of(world, edit.entity, &edit.new);
        let old = edit.record.shape.take().filter(|own| self.world.shape(own.id).is_ok());
        edit.record.shape = match (old, new) {
            (Some(ShapeRecord { id, settings }), Some(new)) if settings.body == new.body => {
                self.edit_shape(edit.entity, id, &settings, &new);
                Some(ShapeRecord { id, settings: new })
            }
            (old, new) => {
                let removed = old.map_or(Ok(()), |own| self.world.remove_shape(own.id));
                self.accept(edit.entity, removed);
                new.and_then(|settings| {
                    let added = self.add_shape(edit.entity, &settings);
                    Some(ShapeRecord { id: self.accept(edit.entity, added)?, settings })
                })
            }
        };
    }

    fn settings_of(&self, world: &World, entity: Entity, own: &Parts) -> Option<ShapeSettings> {
        let (collider, mut between) = (own.collider.clone()?, Vec::new());
        let mut upward = world.get_entity(entity).into_iter().chain(ancestors(world, entity));
        let owner = upward.find(|own| {
            own.contains::<RigidBody>() || {
                between.push(own.get().copied().unwrap_or_default());
                false
            }
        });
        let owner = owner.or_else(|| {
            between.clear();
            world.get_entity(entity).ok()
        })?;
        let scale = compose(frame_above(world, owner.id()), owner.get().copied().unwrap_or_default()).scale;
        Some(ShapeSettings {
            body: self.body_id(owner.id()).ok()?,
            collider,
            local: between.into_iter().rev().fold(Transform::from_scale(scale), compose),
            surface: (own.friction.or(owner.get().copied()), own.restitution.or(owner.get().copied())),
            density: own.density.or(owner.get().copied()).unwrap_or_default(),
            layers: own.layers.or(owner.get().copied()).unwrap_or_default(),
            reports: own.reports.or(owner.get().copied()).map_or(PairFlags::empty(), ReportContacts::flags),
            is_sensor: own.sensor.is_some(),
            is_enabled: own.is_enabled(),
        })
    }

    fn add_shape(&mut self, entity: Entity, new: &ShapeSettings) -> Result<ShapeId, PhysicsError> {
        // A bad material or density must not cost the body its shape.
        let material = self.ledger.materials.find(&mut self.world, new.surface);
        let material = self.accept(entity, material).unwrap_or(self.world.default_material());
        let shape = Shape::new(new.collider.scaled(new.local.scale)?)
            .position(new.local.translation)
            .rotation(new.local.rotation.to_array())
            .material(material)
            .layers(new.layers.membership, new.layers.mask)
            .notify(new.reports)
            .trigger(new.is_sensor)
            .enabled(new.is_enabled)
            .user_data(entity.to_bits());
        let added = self.world.body_mut(new.body)?.add_shape(shape.clone().density(new.density.0));
        added.or_else(|error| {
            let id = self.world.body_mut(new.body)?.add_shape(shape)?;
            self.refusals.push(Refusal { entity, error: error.into() });
            Ok(id)
        })
    }

    fn edit_shape(&mut self, entity: Entity, id: ShapeId, old: &ShapeSettings, new: &ShapeSettings) {
        let material = (old.surface != new.surface).then(|| self.ledger.materials.find(&mut self.world, new.surface));
        let Ok(mut shape) = self.world.shape_mut(id) else { return };
        let mut outcomes = Vec::from_iter(material.map(|material| shape.set_material(material?)));
        if (&old.collider, old.local.scale) != (&new.collider, new.local.scale) {
            outcomes
                .push(new.collider.scaled(new.local.scale).map_err(Into::into).and_then(|own| shape.set_geometry(own)));
        }
        if (old.local.translation, old.local.rotation) != (new.local.translation, new.local.rotation) {
            outcomes.push(shape.set_local_pose(new.local.translation, new.local.rotation.to_array()));
        }
        if old.density != new.density {
            outcomes.push(shape.set_density(new.density.0));
        }
        if old.layers != new.layers {
            outcomes.push(shape.set_layers(new.layers.membership, new.layers.mask));
        }
        if old.reports != new.reports {
            outcomes.push(shape.set_notify(new.reports));
        }
        if old.is_sensor != new.is_sensor {
            outcomes.push(shape.set_trigger(new.is_sensor));
        }
        if old.is_enabled != new.is_enabled {
            shape.set_enabled(new.is_enabled);
        }
        self.accept_all(entity, outcomes);
    }
}

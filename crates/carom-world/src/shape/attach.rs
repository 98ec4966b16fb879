//! Checking shapes, putting them on bodies and taking them off.

use carom_core::{BodyKind, Handle, NONE, ShapeId, check};
use carom_pipeline::{Collider, Offsets, SelfCollision};

use super::description::Shape;
use super::record::{ShapeRecord, checked_density};
use crate::body::inertia::ShapeMass;
use crate::error::Error;
use crate::world::World;
use carom_math::Vec3;

/// A shape that can be attached without fail.
pub(crate) struct CheckedShape {
    collider: Collider,
    record: ShapeRecord,
    self_collision: SelfCollision,
}

impl CheckedShape {
    pub(crate) fn mass(&self) -> ShapeMass {
        self.record.mass(&self.collider)
    }
}

impl Shape {
    /// Checks it for a body of this kind in this world.
    pub(crate) fn checked(self, world: &World, kind: BodyKind) -> Result<CheckedShape, Error> {
        let record =
            ShapeRecord { pose: check::pose(self.position, self.rotation)?, density: checked_density(self.density)? };
        let offsets = self
            .contact_offset
            .map_or_else(|| Offsets::automatic(self.rest_offset), |contact| Offsets::new(contact, self.rest_offset))?;
        let material = world.material_index(self.material.unwrap_or(world.default_material()))?;
        world.pipeline.filter.shader().check(self.filter_data)?;
        let mut collider = Collider::new(
            NONE,
            if self.scale == Vec3::repeat(1.0) { self.geometry } else { self.geometry.scaled(self.scale)? },
        );
        (collider.notify, collider.has_own_words, collider.enabled) = (self.notify, self.has_own_words, self.enabled);
        (collider.offsets, collider.material, collider.trigger) = (offsets, material, self.trigger);
        collider.triangle_materials = self.triangle_materials.map(|all| world.material_indices(all)).transpose()?;
        collider.prepare_for(kind)?;
        (collider.filter_data, collider.user_data) = (self.filter_data, self.user_data);
        Ok(CheckedShape { collider, record, self_collision: self.self_collision })
    }
}

impl World {
    /// Removes a shape from its body, whose mass follows, and wakes what it touched.
    ///
    /// # Errors
    /// If it is not in this world, or what is left would have a mass that is out of range.
    pub fn remove_shape(&mut self, id: ShapeId) -> Result<(), Error> {
        self.ensure_not_poisoned()?;
        let shape = self.shape_index(id)?;
        let body = self.pipeline.colliders.get(shape).body;
        let inertia = self.inertia_with(body, Some(shape), ShapeMass::ZERO)?;
        self.edit_colliders().remove(shape);
        self.finish_shape_edit(body, shape, inertia);
        Ok(())
    }

    /// Puts a shape on a body. The body's mass is for the caller to update.
    pub(crate) fn attach(
        &mut self,
        body: u32,
        CheckedShape { mut collider, record, self_collision }: CheckedShape,
    ) -> ShapeId {
        (collider.body, collider.local) = (body, self.bodies.placement_frame(body).inv_mul(&record.pose));
        let id = self.edit_colliders().add(collider);
        self.pipeline.colliders.set_self_collision(id.index(), self_collision);
        self.shapes.put(id.index(), record);
        id
    }
}

//! Putting shapes on bodies and taking them off, with the mass that follows.

use carom_core::{BodyKind, Handle, NONE, ShapeId, check, put};
use carom_geometry::MassProperties;
use carom_math::{Pose, Real};
use carom_pipeline::{Collider, Offsets};

use crate::body::Principal;
use crate::{Error, Shape, World};

/// What the world keeps of a shape, beside the pipeline's collider.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShapeRecord {
    /// In the body's own frame.
    pub(crate) pose: Pose,
    pub(crate) density: Real,
}

impl ShapeRecord {
    pub(crate) fn mass(&self, collider: &Collider) -> MassProperties {
        let mass = collider.geometry.mass_properties(self.density);
        let weightless = collider.trigger || self.density == 0.0 || mass == MassProperties::ZERO;
        if weightless { MassProperties::ZERO } else { mass.moved(&self.pose) }
    }
}

/// A shape that can be attached without fail.
pub(crate) struct CheckedShape {
    collider: Collider,
    record: ShapeRecord,
}

impl CheckedShape {
    pub(crate) fn mass(&self) -> MassProperties {
        self.record.mass(&self.collider)
    }
}

pub(super) fn checked_density(density: Real) -> Result<Real, Error> {
    Ok(check::non_negative("a density", density)?)
}

impl Shape {
    pub(crate) fn checked(self, world: &World, kind: BodyKind) -> Result<CheckedShape, Error> {
        let record =
            ShapeRecord { pose: check::pose(self.position, self.rotation)?, density: checked_density(self.density)? };
        let offsets = Offsets::new(self.contact_offset, self.rest_offset)?;
        let material = world.material_index(self.material.unwrap_or(world.default_material()))?;
        world.pipeline.shader().check(self.filter_data)?;
        let mut collider = Collider::new(NONE, self.geometry);
        (collider.offsets, collider.material, collider.trigger) = (offsets, material, self.trigger);
        collider.triangle_materials = self.triangle_materials.map(|all| world.material_indices(all)).transpose()?;
        collider.suit(kind)?;
        (collider.filter_data, collider.user_data) = (self.filter_data, self.user_data);
        Ok(CheckedShape { collider, record })
    }
}

impl World {
    /// Removes a shape from its body, whose mass follows, and wakes what it touched.
    ///
    /// # Errors
    /// If it is not in this world, or what is left would have a mass that is out of range.
    pub fn remove_shape(&mut self, id: ShapeId) -> Result<(), Error> {
        self.check_whole()?;
        let shape = self.shape_index(id)?;
        let body = self.pipeline.collider(shape).body;
        let principal = self.principal_with(body, Some(shape), MassProperties::ZERO)?;
        self.pipeline.remove_collider(shape);
        self.reshaped(body, principal);
        Ok(())
    }

    pub(crate) fn attach(&mut self, body: u32, CheckedShape { mut collider, record }: CheckedShape) -> ShapeId {
        (collider.body, collider.local) = (body, self.bodies.records[body as usize].anchor().inv_mul(&record.pose));
        let id = self.pipeline.add_collider(collider, &self.bodies.placements[body as usize]);
        put(&mut self.shapes, id.index(), record);
        id
    }

    /// The mass that a body's shapes give it, leaving one out. A body that is not dynamic is not weighed.
    pub(crate) fn mass_of_shapes(&self, body: u32, without: Option<u32>) -> MassProperties {
        if self.bodies.records[body as usize].kind != BodyKind::Dynamic {
            return MassProperties::ZERO;
        }
        let shapes = self.pipeline.colliders_of(body).filter(|&shape| Some(shape) != without);
        let masses = shapes.map(|shape| self.shapes[shape as usize].mass(self.pipeline.collider(shape)));
        masses.fold(MassProperties::ZERO, MassProperties::joined)
    }

    /// The mass that a body would have without one shape and with some mass added.
    pub(crate) fn principal_with(
        &self,
        body: u32,
        without: Option<u32>,
        added: MassProperties,
    ) -> Result<Principal, Error> {
        let record = &self.bodies.records[body as usize];
        match record.kind {
            BodyKind::Dynamic => record.principal.for_shapes(self.mass_of_shapes(body, without).joined(added)),
            _ => Ok(record.principal),
        }
    }

    /// Ends an edit of a body's shapes or mass.
    pub(crate) fn reshaped(&mut self, body: u32, principal: Principal) {
        self.reweigh(body, principal, self.bodies.records[body as usize].kind);
        self.wake(body);
    }
}

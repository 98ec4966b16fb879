//! A collision model before it is added to a space.

use carom_core::{BodyKind, Material};
use carom_filter::FilterData;
use carom_geometry::Geometry;
use carom_math::{RawRotation, Vec3};

use crate::colliders::{Collider, Offsets};

/// One shape that moves on its own. Its values are checked when it is added.
#[derive(Clone, Debug)]
#[must_use]
pub struct Model {
    pub(super) kind: BodyKind,
    pub(super) collider: Collider,
    pub(super) position: Vec3,
    pub(super) rotation: RawRotation,
    pub(super) material: Material,
}

impl Model {
    /// One at the origin. In SOFA's words a dynamic model is *simulated*, and a kinematic one is only *moving*.
    pub fn new(kind: BodyKind, geometry: impl Into<Geometry>) -> Self {
        let collider = Collider::new(0, geometry.into());
        Self { kind, collider, position: Vec3::zeros(), rotation: RawRotation::IDENTITY, material: Material::new() }
    }

    /// Sets where it is, in metres.
    pub fn position(self, position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Sets its rotation, as a quaternion `[x, y, z, w]` of any length but zero.
    pub fn rotation(self, rotation: impl Into<RawRotation>) -> Self {
        Self { rotation: rotation.into(), ..self }
    }

    /// Sets its material, for the contact manager.
    pub fn material(self, material: Material) -> Self {
        Self { material, ..self }
    }

    /// Sets its contact and rest offsets, for the intersection method.
    pub fn offsets(mut self, offsets: Offsets) -> Self {
        self.collider.offsets = offsets;
        self
    }

    /// Sets whether it only reports what enters and leaves it.
    pub fn trigger(mut self, trigger: bool) -> Self {
        self.collider.trigger = trigger;
        self
    }

    /// Sets its data for the shader.
    pub fn filter_data(mut self, data: impl Into<FilterData>) -> Self {
        self.collider.filter_data = data.into();
        self
    }

    /// Sets a number that Carom only keeps and reports.
    pub fn user_data(mut self, user_data: u64) -> Self {
        self.collider.user_data = user_data;
        self
    }
}

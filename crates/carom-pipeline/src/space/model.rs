//! A collision model before it is added to a space, and why one can be refused.

use carom_core::{BodyKind, InvalidValue, Material, ShapeId};
use carom_filter::{FilterData, InvalidFilterData};
use carom_geometry::{Geometry, GeometryError};
use carom_math::{RawRotation, Vec3};

use crate::{Collider, Offsets};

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

/// Why a shape, or a call on a [`Space`](crate::Space), was refused. Nothing was changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A number is not usable.
    #[error(transparent)]
    Value(#[from] InvalidValue),
    /// A shape cannot be made.
    #[error(transparent)]
    Geometry(#[from] GeometryError),
    /// The shader cannot use the filter data.
    #[error(transparent)]
    FilterData(#[from] InvalidFilterData),
    /// A shape of triangles was to be a trigger.
    #[error("a mesh or a height field cannot be a trigger")]
    MeshTrigger,
    /// The body is of the wrong kind for what was asked.
    #[error("a {kind} body cannot have {what}")]
    WrongKind {
        /// What was asked for.
        what: &'static str,
        /// The kind of the body.
        kind: BodyKind,
    },
    /// A shape was not given one material for each of its triangles.
    #[error("the shape has {triangles} triangles, and was given {materials} materials for them")]
    TriangleMaterials {
        /// How many triangles it has. Only a mesh or a height field has any.
        triangles: usize,
        /// How many materials were given.
        materials: usize,
    },
    /// The model has been removed, or belongs to another space.
    #[error("{0} is not in this space")]
    NoSuchModel(ShapeId),
    /// The steps were called out of turn.
    #[error("`detect` must come straight after `reset`, and `respond` straight after `detect`")]
    OutOfOrder,
}

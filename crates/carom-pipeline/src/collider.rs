//! A shape on a body.

use std::sync::Arc;

use carom_core::check::{self, MAX_LENGTH};
use carom_core::{BodyKind, InvalidValue};
use carom_filter::FilterData;
use carom_geometry::{Form, Geometry, SolidMesh};
use carom_math::{Pose, Real, max};

use crate::ModelError;

/// How near a shape must be to another to touch it, and to rest on it, in metres (rules M33 to M35).
///
/// A pair uses the sums of its two shapes' offsets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offsets {
    contact: Real,
    rest: Real,
}

impl Offsets {
    /// From a contact offset, which is at least zero, and a rest offset, which is less.
    ///
    /// # Errors
    /// If they are not so.
    pub fn new(contact: Real, rest: Real) -> Result<Self, InvalidValue> {
        check::within("a contact offset", contact, 0.0, MAX_LENGTH)?;
        if check::within("a rest offset", rest, -MAX_LENGTH, MAX_LENGTH)? >= contact {
            return Err(InvalidValue::Inconsistent("a shape's contact offset must be greater than its rest offset"));
        }
        Ok(Self { contact, rest })
    }

    /// From a rest offset and the range beyond it. With no range it has the default one.
    pub(crate) fn beyond(rest: Real, range: Real) -> Self {
        Self { contact: max(rest + if range > 0.0 { range } else { Self::default().contact }, 0.0), rest }
    }

    /// Points are made within this distance.
    #[inline]
    pub fn contact(self) -> Real {
        self.contact
    }

    /// Rigid shapes settle at this distance.
    #[inline]
    pub fn rest(self) -> Real {
        self.rest
    }
}

impl Default for Offsets {
    /// A contact offset of 2 cm, and no rest offset.
    fn default() -> Self {
        Self { contact: 0.02, rest: 0.0 }
    }
}

/// A shape on a body.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Collider {
    /// The index of its body.
    pub body: u32,
    /// Its shape, [validated](Geometry::validated).
    pub geometry: Geometry,
    /// Where the shape is in the frame of the body's placement.
    pub local: Pose,
    /// The offsets that it asks for. The intersection method has the last word.
    pub offsets: Offsets,
    /// The index of its material.
    pub material: u32,
    /// For a mesh or a height field, the index of each triangle's material, in place of that one.
    pub triangle_materials: Option<Arc<[u32]>>,
    /// Whether it only senses overlap. It must then be convex or a plane.
    pub trigger: bool,
    /// For the shader.
    pub filter_data: FilterData,
    /// For the user.
    pub user_data: u64,
}

impl Collider {
    /// A shape at its body's origin, with material 0.
    pub fn new(body: u32, geometry: Geometry) -> Self {
        let (local, offsets, filter_data) = (Pose::identity(), Offsets::default(), FilterData::default());
        Self {
            body,
            geometry,
            local,
            offsets,
            material: 0,
            triangle_materials: None,
            trigger: false,
            filter_data,
            user_data: 0,
        }
    }

    pub(crate) fn vacant() -> Self {
        Self::new(0, Geometry::Sphere { radius: 0.0 })
    }

    /// Checks its geometry, and gives that the form that it takes on a body of this kind.
    ///
    /// # Errors
    /// If a size is out of range, or such a body cannot have such a shape.
    #[doc(hidden)]
    pub fn suit(&mut self, kind: BodyKind) -> Result<(), ModelError> {
        let wrong_kind = |what| ModelError::WrongKind { what, kind };
        if let Some(materials) = self.triangle_materials.as_deref().map(<[u32]>::len) {
            let triangles =
                if let Form::Surface(surface) = self.geometry.form() { surface.triangle_count() } else { 0 };
            if kind == BodyKind::Dynamic {
                return Err(wrong_kind("a material for each triangle"));
            } else if materials != triangles || triangles == 0 {
                return Err(ModelError::TriangleMaterials { triangles, materials });
            }
        }
        self.geometry = match (self.geometry.clone().validated()?, kind) {
            (Geometry::Mesh(_) | Geometry::SolidMesh(_) | Geometry::HeightField(_), _) if self.trigger => {
                Err(ModelError::MeshTrigger)
            }
            (Geometry::Plane { .. }, BodyKind::Kinematic | BodyKind::Dynamic) => Err(wrong_kind("a plane")),
            (Geometry::HeightField(_), BodyKind::Dynamic) => Err(wrong_kind("a height field")),
            (Geometry::Mesh(mesh), BodyKind::Dynamic) => Ok(Geometry::SolidMesh(SolidMesh::new(&mesh)?)),
            (geometry, _) => Ok(geometry),
        }?;
        Ok(())
    }

    /// The index of the material at a triangle. Where there is none, give `u32::MAX`.
    #[inline(always)]
    pub fn material_at(&self, triangle: u32) -> u32 {
        self.triangle_materials.as_deref().and_then(|all| all.get(triangle as usize)).copied().unwrap_or(self.material)
    }
}

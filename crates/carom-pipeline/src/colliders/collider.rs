//! A shape on a body, and which shapes each kind of body can have.

use std::sync::Arc;

use carom_core::BodyKind;
use carom_filter::{FilterData, PairFlags};
use carom_geometry::Geometry;
use carom_math::Pose;

use super::Offsets;
use crate::error::ModelError;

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
    /// The offsets that it asks for. The intersection method decides which it gets.
    pub offsets: Offsets,
    /// The index of its material.
    pub material: u32,
    /// For a mesh or a height field, the index of each triangle's material, which then replaces `material`.
    pub triangle_materials: Option<Arc<[u32]>>,
    /// Whether it only senses overlap. It must then be convex or a plane.
    pub trigger: bool,
    /// What the filter shader is shown.
    pub filter_data: FilterData,
    /// The flags that it asks for its contact pairs. They are word 2 of its filter data, unless it has words of its own.
    pub notify: PairFlags,
    /// Whether the user has given all four words. Its `notify` flags are then added to the shader's verdict.
    pub has_own_words: bool,
    /// Whether it takes part at all. One that does not has no box and no pairs.
    pub enabled: bool,
    /// A number that Carom only keeps and reports.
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
            notify: PairFlags::empty(),
            has_own_words: false,
            enabled: true,
            user_data: 0,
        }
    }

    /// What fills the slot of a removed collider.
    pub(crate) fn vacant() -> Self {
        Self::new(0, Geometry::Sphere { radius: 0.0 })
    }

    /// Checks its geometry, and converts it to the form that it has on a body of this kind.
    ///
    /// # Errors
    /// If a size is out of range, or such a body cannot have such a shape.
    #[doc(hidden)]
    pub fn prepare_for(&mut self, kind: BodyKind) -> Result<(), ModelError> {
        let wrong_kind = |what| ModelError::WrongKind { what, kind };
        if let Some(materials) = self.triangle_materials.as_deref().map(<[u32]>::len) {
            let triangles = self.geometry.triangle_count();
            if kind == BodyKind::Dynamic {
                return Err(wrong_kind("a material for each triangle"));
            } else if materials != triangles || triangles == 0 {
                return Err(ModelError::TriangleMaterials { triangles, materials });
            }
        }
        let geometry = self.geometry.clone().validated()?;
        let shape = geometry.properties();
        self.geometry = match kind {
            _ if self.trigger && !shape.can_be_trigger => return Err(ModelError::MeshTrigger),
            BodyKind::Kinematic if !shape.can_be_kinematic => return Err(wrong_kind(geometry.noun())),
            BodyKind::Dynamic if !shape.can_be_dynamic => return Err(wrong_kind(geometry.noun())),
            BodyKind::Dynamic => geometry.into_solid()?,
            BodyKind::Static | BodyKind::Kinematic => geometry,
        };
        Ok(())
    }

    /// The index of the material at a triangle. For a shape with no triangles, pass `u32::MAX`.
    #[inline(always)]
    pub fn material_at(&self, triangle: u32) -> u32 {
        self.triangle_materials.as_deref().and_then(|all| all.get(triangle as usize)).copied().unwrap_or(self.material)
    }
}

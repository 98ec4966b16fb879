//! Each shape at another size.

use carom_core::InvalidValue;
use carom_math::{Real, Vec3};

use crate::error::GeometryError;
use crate::geometry::Geometry;
use crate::mesh::SolidMesh;
use crate::scale::Scale;

impl Geometry {
    /// The shape with each coordinate multiplied by a factor, whose size is from 10⁻⁶ to 10⁶. A negative one mirrors it.
    ///
    /// A hull or a mesh still shares its data, so many sizes of one cost little. A height field is copied.
    ///
    /// # Errors
    /// If a size is out of range, a height field is mirrored, or the result is no shape that Carom has, as an ellipsoid is not.
    /// For those, scale the shape's [hull](Self::to_hull).
    pub fn scaled(&self, factors: impl Into<Vec3>) -> Result<Self, GeometryError> {
        let scale = Scale::new(factors.into())?;
        let (size, is_upended) = (scale.factors().abs(), scale.factors().y < 0.0);
        let uneven = || GeometryError::UnevenScale { shape: self.noun() };
        let across = || if size.x == size.z { Ok(size.x) } else { Err(uneven()) };
        let even = || across().and_then(|factor| if factor == size.y { Ok(factor) } else { Err(uneven()) });
        let ends = |bottom: Real, top: Real| {
            if is_upended { [top, bottom] } else { [bottom, top] }.map(|radius| radius * size.x)
        };
        let tapered = |radii: [Real; 2], half_height: Real| {
            across().map(|_| Self::TaperedCylinder {
                bottom_radius: radii[0],
                top_radius: radii[1],
                half_height: half_height * size.y,
            })
        };
        match *self {
            _ if scale == Scale::NONE => self.clone(),
            Self::Sphere { radius } => Self::Sphere { radius: radius * even()? },
            Self::Cuboid { half_extents } => Self::Cuboid { half_extents: half_extents.component_mul(&size) },
            Self::Capsule { radius, half_height } => {
                Self::Capsule { radius: radius * even()?, half_height: half_height * size.y }
            }
            Self::Cylinder { radius, half_height } => {
                Self::Cylinder { radius: radius * across()?, half_height: half_height * size.y }
            }
            Self::Cone { radius, half_height } if is_upended => tapered(ends(radius, 0.0), half_height)?,
            Self::Cone { radius, half_height } => {
                Self::Cone { radius: radius * across()?, half_height: half_height * size.y }
            }
            Self::TaperedCylinder { bottom_radius, top_radius, half_height } => {
                tapered(ends(bottom_radius, top_radius), half_height)?
            }
            Self::TaperedCapsule { bottom_radius, top_radius, half_height } => {
                let [bottom_radius, top_radius] = ends(bottom_radius, top_radius);
                Self::TaperedCapsule { bottom_radius, top_radius, half_height: half_height * even()? }
            }
            Self::RoundedCuboid { half_extents, edge_radius } => {
                Self::RoundedCuboid { half_extents: half_extents * even()?, edge_radius: edge_radius * size.x }
            }
            Self::RoundedCylinder { radius, half_height, edge_radius } => Self::RoundedCylinder {
                radius: radius * even()?,
                half_height: half_height * size.x,
                edge_radius: edge_radius * size.x,
            },
            Self::Plane { normal } => Self::Plane { normal: scale.undo(normal) },
            Self::Hull(ref hull) => hull.with_scale(Scale::new(scale.apply(hull.scale()))?)?.into(),
            Self::Mesh(ref mesh) => mesh.with_scale(Scale::new(scale.apply(mesh.scale()))?)?.into(),
            Self::SolidMesh(ref solid) => {
                SolidMesh::new(&solid.mesh().with_scale(Scale::new(scale.apply(solid.mesh().scale()))?)?)?.into()
            }
            Self::HeightField(_) if size != scale.factors() => {
                return Err(InvalidValue::Inconsistent("a height field cannot be mirrored").into());
            }
            Self::HeightField(ref field) => field.scaled(size)?.into(),
        }
        .validated()
    }

    /// A hull or a mesh without its scale, and that scale. Any other shape has none.
    #[doc(hidden)]
    pub fn unscaled(&self) -> Option<(Self, Vec3)> {
        let factors = match self {
            Self::Hull(hull) => hull.scale(),
            Self::Mesh(mesh) => mesh.scale(),
            Self::SolidMesh(solid) => solid.mesh().scale(),
            _ => return None,
        };
        let base = match self {
            _ if factors == Scale::NONE.factors() => return None,
            Self::Hull(hull) => hull.with_scale(Scale::NONE).map(Self::from),
            Self::Mesh(mesh) => mesh.with_scale(Scale::NONE).map(Self::from),
            Self::SolidMesh(solid) => {
                solid.mesh().with_scale(Scale::NONE).and_then(|mesh| SolidMesh::new(&mesh)).map(Self::from)
            }
            _ => return None,
        };
        base.ok().map(|base| (base, factors))
    }
}

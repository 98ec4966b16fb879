//! Every kind of shape.

use carom_core::check::{self, MAX_LENGTH};
use carom_math::{Aabb, Frame, Real, Vec3, largest_axis, splat};

use crate::{Convex, ConvexHull, GeometryError, HeightField, MassProperties, SolidMesh, Surface, TriangleMesh};

/// A shape in its own frame. Lengths are in metres.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Geometry {
    /// A ball about the origin.
    Sphere {
        /// Its radius.
        radius: Real,
    },
    /// A box about the origin.
    Cuboid {
        /// Half its size along x, y and z.
        half_extents: Vec3,
    },
    /// All points within `radius` of a segment along y.
    Capsule {
        /// Its radius.
        radius: Real,
        /// Half the distance between the centres of its caps. It may be zero.
        half_height: Real,
    },
    /// A cylinder along y.
    Cylinder {
        /// Its radius.
        radius: Real,
        /// Half its height.
        half_height: Real,
    },
    /// All space behind a plane through the origin.
    Plane {
        /// Points out of the solid side.
        normal: Vec3,
    },
    /// A convex polyhedron.
    Hull(ConvexHull),
    /// One-sided triangles with no inside.
    Mesh(TriangleMesh),
    /// The volume that a mesh encloses, as convex pieces.
    SolidMesh(SolidMesh),
    /// One-sided terrain on a grid.
    HeightField(HeightField),
}

/// A shape as collision detection sees it.
#[derive(Clone, Copy, Debug)]
pub enum Form<'a> {
    /// One convex solid.
    Convex(Convex<'a>),
    /// Several convex solids.
    Pieces(&'a [ConvexHull]),
    /// A half space, with its outward unit normal.
    Plane(Vec3),
    /// Triangles.
    Surface(Surface<'a>),
}

impl<'a> Form<'a> {
    /// Its convex solids, of which a plane or a surface has none.
    #[inline]
    pub fn solids(self) -> impl Iterator<Item = Convex<'a>> {
        let (whole, pieces) = match self {
            Self::Convex(solid) => (Some(solid), &[][..]),
            Self::Pieces(pieces) => (None, pieces),
            Self::Plane(_) | Self::Surface(_) => (None, &[][..]),
        };
        whole.into_iter().chain(pieces.iter().map(Convex::Hull))
    }
}

impl Geometry {
    /// The same shape with its sizes checked and, for a plane, its normal of unit length.
    ///
    /// # Errors
    /// If a size is not finite or not from 1 µm to 10⁹ m, or a normal is zero.
    pub fn validated(self) -> Result<Self, GeometryError> {
        match self {
            Self::Sphere { radius } => {
                check::length("a sphere's radius", radius)?;
            }
            Self::Cuboid { half_extents } => {
                half_extents.iter().try_for_each(|&half| check::length("a box's half extent", half).map(drop))?;
            }
            Self::Capsule { radius, half_height } => {
                check::length("a capsule's radius", radius)?;
                check::within("a capsule's half height", half_height, 0.0, MAX_LENGTH)?;
            }
            Self::Cylinder { radius, half_height } => {
                check::length("a cylinder's radius", radius)?;
                check::length("a cylinder's half height", half_height)?;
            }
            Self::Plane { normal } => return Ok(Self::Plane { normal: check::unit("a plane's normal", normal)? }),
            Self::Hull(_) | Self::Mesh(_) | Self::SolidMesh(_) | Self::HeightField(_) => {}
        }
        Ok(self)
    }

    /// What collision detection works with.
    #[inline(always)]
    #[doc(hidden)]
    pub fn form(&self) -> Form<'_> {
        match *self {
            Self::Sphere { radius } => Form::Convex(Convex::Sphere { radius }),
            Self::Cuboid { half_extents } => Form::Convex(Convex::Cuboid(half_extents)),
            Self::Capsule { radius, half_height } => Form::Convex(Convex::Capsule { radius, half_height }),
            Self::Cylinder { radius, half_height } => Form::Convex(Convex::Cylinder { radius, half_height }),
            Self::Plane { normal } => Form::Plane(normal),
            Self::Hull(ref hull) => Form::Convex(Convex::Hull(hull)),
            Self::Mesh(ref mesh) => Form::Surface(Surface::Mesh(mesh)),
            Self::SolidMesh(ref solid) => match solid.pieces() {
                [whole] => Form::Convex(Convex::Hull(whole)),
                pieces => Form::Pieces(pieces),
            },
            Self::HeightField(ref field) => Form::Surface(Surface::HeightField(field)),
        }
    }

    /// A box that holds the shape when it is placed at `frame`.
    #[inline]
    pub fn bounds(&self, frame: &Frame) -> Aabb {
        match self.form() {
            Form::Convex(convex) => convex.bounds(frame),
            Form::Pieces(pieces) => {
                pieces.iter().fold(Aabb::EMPTY, |all, piece| all.union(&Convex::Hull(piece).bounds(frame)))
            }
            Form::Plane(normal) => half_space_bounds(frame.vector(normal), frame.origin),
            Form::Surface(surface) => surface.bounds().transformed(frame),
        }
    }

    /// The mass of the shape at a density in kg/m³. Planes, meshes and height fields have none.
    pub fn mass_properties(&self, density: Real) -> MassProperties {
        let at_unit_density = match *self {
            Self::Sphere { radius } => MassProperties::of_capsule(radius, 0.0),
            Self::Cuboid { half_extents } => MassProperties::of_cuboid(half_extents),
            Self::Capsule { radius, half_height } => MassProperties::of_capsule(radius, half_height),
            Self::Cylinder { radius, half_height } => MassProperties::of_cylinder(radius, half_height),
            Self::Hull(ref hull) => hull.unit_mass(),
            Self::SolidMesh(ref solid) => solid.unit_mass(),
            Self::Plane { .. } | Self::Mesh(_) | Self::HeightField(_) => MassProperties::ZERO,
        };
        at_unit_density.scaled(density.into())
    }
}

/// All of the space that bodies can be in, less the open side if the plane is square to an axis.
fn half_space_bounds(normal: Vec3, origin: Vec3) -> Aabb {
    // A body's position, its shape's and that shape's size may each be at the limit.
    let mut bounds = Aabb::around(Vec3::zeros(), splat(4.0 * MAX_LENGTH));
    if normal.iter().filter(|&&part| part != 0.0).count() == 1 {
        let axis = largest_axis(normal.abs());
        let open_side = if normal[axis] > 0.0 { &mut bounds.high } else { &mut bounds.low };
        open_side[axis] = origin[axis];
    }
    bounds
}

impl From<ConvexHull> for Geometry {
    fn from(hull: ConvexHull) -> Self {
        Self::Hull(hull)
    }
}

impl From<TriangleMesh> for Geometry {
    fn from(mesh: TriangleMesh) -> Self {
        Self::Mesh(mesh)
    }
}

impl From<SolidMesh> for Geometry {
    fn from(solid: SolidMesh) -> Self {
        Self::SolidMesh(solid)
    }
}

impl From<HeightField> for Geometry {
    fn from(field: HeightField) -> Self {
        Self::HeightField(field)
    }
}

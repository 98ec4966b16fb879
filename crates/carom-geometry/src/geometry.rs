//! [`Geometry`], the shape that users give, and [`Form`], the four ways in which collision detection treats shapes.
//!
//! [`Geometry::form`] lists every shape, and the other methods here ask the form.

use carom_core::check::{self, MAX_LENGTH};
use carom_math::{Aabb, Frame, Pose, Real, Vec3, max};

use crate::convex::ConvexShape;
use crate::error::GeometryError;
use crate::hull::ConvexHull;
use crate::mass::MassProperties;
use crate::mesh::{HeightField, SolidMesh, Surface, TriangleMesh};
use crate::properties::ShapeProperties;
use crate::ray::{Ray, RayHit};
use crate::shapes::{Capsule, Convex, Cuboid, Cylinder, Frustum, RoundedCuboid, Sphere, TaperedCapsule, pieces, plane};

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
    /// A cone along y, with its tip at the top.
    Cone {
        /// That of its base.
        radius: Real,
        /// Half its height.
        half_height: Real,
    },
    /// The hull of two discs about y. One radius may be zero.
    TaperedCylinder {
        /// That of the lower disc.
        bottom_radius: Real,
        /// That of the upper one.
        top_radius: Real,
        /// Half its height.
        half_height: Real,
    },
    /// The hull of two balls on y.
    TaperedCapsule {
        /// That of the lower ball.
        bottom_radius: Real,
        /// That of the upper one.
        top_radius: Real,
        /// Half the distance between their centres.
        half_height: Real,
    },
    /// A box whose edges and corners have been rounded off.
    RoundedCuboid {
        /// Half its whole size along x, y and z.
        half_extents: Vec3,
        /// The radius of its edges, which is less than each of those.
        edge_radius: Real,
    },
    /// A cylinder along y whose rims have been rounded off.
    RoundedCylinder {
        /// Its whole radius.
        radius: Real,
        /// Half its whole height.
        half_height: Real,
        /// The radius of its rims, which is less than each of those.
        edge_radius: Real,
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
        whole.into_iter().chain(pieces.iter().map(ConvexHull::as_convex))
    }
}

impl Geometry {
    /// A pose of a body that puts this shape, at `local` on it, in the same place. For a plane it is the one that is nearest to
    /// the origin, where points of the plane's own frame are rounded least.
    #[doc(hidden)]
    #[inline]
    pub fn nearest_equivalent(&self, mut pose: Pose, local: &Pose) -> Pose {
        if let Self::Plane { normal } = self {
            let normal = pose.rotation * (local.rotation * normal);
            pose.translation.vector = normal * normal.dot(&pose.translation.vector);
        }
        pose
    }

    /// The same shape with its sizes checked and, for a plane, its normal of unit length.
    ///
    /// # Errors
    /// If a size is not finite or not from 1 µm to 10⁹ m, or a normal is zero.
    pub fn validated(self) -> Result<Self, GeometryError> {
        match self.form() {
            Form::Convex(convex) => convex.validate()?,
            Form::Plane(normal) => return Ok(Self::Plane { normal: check::unit("a plane's normal", normal)? }),
            Form::Pieces(_) | Form::Surface(_) => {}
        }
        Ok(self)
    }

    /// What collision detection works with.
    #[inline(always)]
    #[doc(hidden)]
    pub fn form(&self) -> Form<'_> {
        match *self {
            Self::Sphere { radius } => Form::Convex(Convex::Sphere(Sphere { radius })),
            Self::Cuboid { half_extents } => Form::Convex(Convex::Cuboid(Cuboid { half: half_extents })),
            Self::Capsule { radius, half_height } => Form::Convex(Convex::Capsule(Capsule { radius, half_height })),
            Self::Cylinder { radius, half_height } => Form::Convex(Convex::Cylinder(Cylinder { radius, half_height })),
            Self::Cone { radius, half_height } => {
                Form::Convex(Convex::Frustum(Frustum { radii: [radius, 0.0], half_height, rounding: 0.0 }))
            }
            Self::TaperedCylinder { bottom_radius, top_radius, half_height } => {
                Form::Convex(Convex::Frustum(Frustum {
                    radii: [bottom_radius, top_radius],
                    half_height,
                    rounding: 0.0,
                }))
            }
            Self::TaperedCapsule { bottom_radius, top_radius, half_height } => {
                Form::Convex(Convex::TaperedCapsule(TaperedCapsule { radii: [bottom_radius, top_radius], half_height }))
            }
            Self::RoundedCuboid { half_extents, edge_radius: radius } => {
                Form::Convex(Convex::RoundedCuboid(RoundedCuboid {
                    core: Cuboid { half: half_extents.add_scalar(-radius) },
                    radius,
                }))
            }
            Self::RoundedCylinder { radius, half_height, edge_radius: rounding } => {
                Form::Convex(Convex::Frustum(Frustum {
                    radii: [radius - rounding; 2],
                    half_height: half_height - rounding,
                    rounding,
                }))
            }
            Self::Plane { normal } => Form::Plane(normal),
            Self::Hull(ref hull) => Form::Convex(hull.as_convex()),
            Self::Mesh(ref mesh) => Form::Surface(Surface::Mesh(mesh)),
            Self::SolidMesh(ref solid) => match solid.pieces() {
                [whole] => Form::Convex(whole.as_convex()),
                pieces => Form::Pieces(pieces),
            },
            Self::HeightField(ref field) => Form::Surface(Surface::HeightField(field)),
        }
    }

    /// A box that holds the shape when it is placed at `frame`.
    #[inline(always)]
    pub fn bounds(&self, frame: &Frame) -> Aabb {
        // Every awake shape's box is wanted in every step, and the commonest take less time than a call would.
        match self.form() {
            Form::Convex(Convex::Cuboid(cuboid)) => cuboid.bounds(frame),
            Form::Convex(Convex::Sphere(sphere)) => sphere.bounds(frame),
            Form::Convex(Convex::Capsule(capsule)) => capsule.bounds(frame),
            _ => self.any_bounds(frame),
        }
    }

    fn any_bounds(&self, frame: &Frame) -> Aabb {
        match self.form() {
            Form::Convex(convex) => convex.bounds(frame),
            Form::Pieces(hulls) => pieces::bounds(hulls, frame),
            Form::Plane(normal) => plane::bounds(normal, frame),
            Form::Surface(surface) => surface.bounds().transformed(frame),
        }
    }

    /// The mass of the shape at a density in kg/m³. Planes, meshes and height fields have none.
    pub fn mass_properties(&self, density: Real) -> MassProperties {
        let at_unit_density = match (self, self.form()) {
            (Self::SolidMesh(solid), _) => solid.unit_mass(),
            (_, Form::Convex(convex)) => convex.unit_mass(),
            _ => MassProperties::ZERO,
        };
        at_unit_density.scaled(density.into())
    }

    /// Where a ray with a unit direction first meets the shape, within a finite `limit`. Triangles have two sides. A
    /// ray that starts inside a solid meets it at once, unless it is `free_to_leave`.
    #[inline]
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, limit: Real, free_to_leave: bool) -> Option<RayHit> {
        let ray = Ray { origin, along: direction };
        let inside = match self.form() {
            Form::Convex(convex) => convex.clip_ray(ray),
            Form::Pieces(hulls) if free_to_leave => pieces::clip_ray_from_outside(hulls, ray),
            Form::Pieces(hulls) => pieces::clip_ray(hulls, ray),
            Form::Plane(normal) => plane::clip_ray(normal, ray),
            Form::Surface(surface) => return surface.cast_ray(ray, limit),
        };
        ray.hit_on_solid(inside, limit, free_to_leave)
    }
}

#[doc(hidden)]
impl Geometry {
    /// The facts about the shape that do not depend on where it is.
    #[inline]
    pub fn properties(&self) -> ShapeProperties {
        let of_form = match self.form() {
            Form::Convex(convex) => convex.properties(),
            Form::Pieces(hulls) => pieces::properties(hulls),
            Form::Plane(_) => plane::PROPERTIES,
            Form::Surface(surface) => surface.properties(),
        };
        // Whether a mesh is allowed as a trigger must not depend on how many pieces it happens to split into.
        ShapeProperties { can_be_trigger: of_form.can_be_trigger && !matches!(self, Self::SolidMesh(_)), ..of_form }
    }

    /// A bound on how far the core reaches from the origin when the shape is placed at `frame`, in metres.
    #[inline]
    pub fn core_reach(&self, frame: &Frame) -> Real {
        let reach = |solid: Convex<'_>| solid.core_radius() + frame.point(solid.centre()).norm();
        match self.form() {
            Form::Convex(solid) => reach(solid),
            Form::Pieces(pieces) => pieces.iter().map(ConvexHull::as_convex).map(reach).fold(0.0, max),
            Form::Plane(_) => MAX_LENGTH,
            Form::Surface(surface) => surface.properties().outer_radius + frame.point(surface.bounds().centre()).norm(),
        }
    }

    /// What messages call the shape, with its article: "a plane".
    pub fn noun(&self) -> &'static str {
        match (self, self.form()) {
            (Self::HeightField(_), _) => "a height field",
            (Self::SolidMesh(_), _) | (_, Form::Pieces(_) | Form::Surface(_)) => "a mesh",
            (_, Form::Convex(convex)) => convex.noun(),
            (_, Form::Plane(_)) => "a plane",
        }
    }

    /// How many triangles a triangle mesh or a height field has, counting those with no area. Other shapes have none.
    pub fn triangle_count(&self) -> usize {
        if let Form::Surface(surface) = self.form() { surface.triangle_count() } else { 0 }
    }

    /// The shape as a dynamic body holds it: a triangle mesh becomes the volume that it encloses, and any other shape
    /// stays as it is.
    ///
    /// # Errors
    /// If a mesh encloses no volume, or cannot be split into convex pieces.
    pub fn into_solid(self) -> Result<Self, GeometryError> {
        if let Self::Mesh(mesh) = &self { SolidMesh::new(mesh).map(Self::SolidMesh) } else { Ok(self) }
    }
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

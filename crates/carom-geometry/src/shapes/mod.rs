//! A file for each shape, and [`Convex`], which sends a question to the file of the shape that is asked.

mod capsule;
mod cuboid;
mod cylinder;
mod frustum;
mod hull;
pub(crate) mod pieces;
pub(crate) mod plane;
mod revolved;
mod rounded_cuboid;
mod sphere;
mod tapered_capsule;
mod triangle;

use carom_core::InvalidValue;
use carom_math::{Aabb, Frame, Real, Vec3};
use carom_simd::{Baseline, Wide, WideVector};

pub use self::capsule::Capsule;
pub use self::cuboid::Cuboid;
pub use self::cylinder::Cylinder;
pub use self::frustum::Frustum;
pub use self::rounded_cuboid::RoundedCuboid;
pub use self::sphere::Sphere;
pub use self::tapered_capsule::TaperedCapsule;
pub use self::triangle::Triangle;
use crate::convex::{ConvexShape, Face};
use crate::hull::{ConvexHull, ScaledHull};
use crate::mass::MassProperties;
use crate::properties::ShapeProperties;
use crate::ray::{Interval, Ray};

/// Any convex shape, in its own frame: a *core* grown by a [rounding radius](Self::rounding).
#[derive(Clone, Copy, Debug)]
pub enum Convex<'a> {
    /// A ball.
    Sphere(Sphere),
    /// A rounded segment.
    Capsule(Capsule),
    /// A box.
    Cuboid(Cuboid),
    /// A cylinder.
    Cylinder(Cylinder),
    /// A cone, a tapered cylinder or a rounded one.
    Frustum(Frustum),
    /// The hull of two balls.
    TaperedCapsule(TaperedCapsule),
    /// A box with round edges.
    RoundedCuboid(RoundedCuboid),
    /// A polyhedron that shares the data of one of another size.
    ScaledHull(&'a ScaledHull),
    /// A polyhedron, at the size that it was made with.
    Hull(&'a ConvexHull),
    /// One triangle of a surface. Its inner radius is infinite.
    Triangle(&'a Triangle),
}

/// Evaluates `$call` with `$shape` bound to the shape inside. Unlike a `dyn` call, each arm can be inlined.
macro_rules! dispatch {
    ($convex:expr, $shape:ident => $call:expr) => {
        match *$convex {
            Convex::Sphere($shape) => $call,
            Convex::Capsule($shape) => $call,
            Convex::Cuboid($shape) => $call,
            Convex::Cylinder($shape) => $call,
            Convex::Frustum($shape) => $call,
            Convex::TaperedCapsule($shape) => $call,
            Convex::RoundedCuboid($shape) => $call,
            Convex::ScaledHull($shape) => $call,
            Convex::Hull($shape) => $call,
            Convex::Triangle($shape) => $call,
        }
    };
}

impl ConvexHull {
    /// It, with its scale, as a convex solid.
    #[inline(always)]
    pub fn as_convex(&self) -> Convex<'_> {
        self.1.as_deref().map_or(Convex::Hull(self), Convex::ScaledHull)
    }
}

impl Convex<'_> {
    pub(crate) fn noun(&self) -> &'static str {
        dispatch!(self, shape => shape.noun())
    }

    /// What the layers above need to know of it.
    #[inline]
    pub fn properties(&self) -> ShapeProperties {
        ShapeProperties {
            inner_radius: self.inner_radius(),
            outer_radius: self.core_radius() + self.rounding(),
            rounding_radius: self.rounding(),
            ..dispatch!(self, shape => shape.properties())
        }
    }

    pub(crate) fn validate(&self) -> Result<(), InvalidValue> {
        dispatch!(self, shape => shape.validate())
    }

    pub(crate) fn unit_mass(&self) -> MassProperties {
        dispatch!(self, shape => shape.unit_mass())
    }

    /// How far the surface lies outside the core, in metres.
    #[inline(always)]
    pub fn rounding(&self) -> Real {
        dispatch!(self, shape => shape.rounding())
    }

    /// A point well inside.
    #[inline(always)]
    pub fn centre(&self) -> Vec3 {
        dispatch!(self, shape => shape.centre())
    }

    /// The radius of a ball about the centre that fits inside the shape, in metres.
    #[inline(always)]
    pub fn inner_radius(&self) -> Real {
        dispatch!(self, shape => shape.inner_radius())
    }

    /// The radius of a ball about the centre that holds the core, in metres.
    #[inline]
    pub fn core_radius(&self) -> Real {
        dispatch!(self, shape => shape.core_radius())
    }

    /// Whether the core is a single point.
    #[inline(always)]
    pub fn has_point_core(&self) -> bool {
        dispatch!(self, shape => shape.has_point_core())
    }

    /// Whether turning the shape about its y axis leaves it in the same place.
    #[inline(always)]
    pub fn is_symmetric_about_y(&self) -> bool {
        dispatch!(self, shape => shape.is_symmetric_about_y())
    }

    /// A box that holds the shape when it is placed at `frame`.
    #[inline(always)]
    pub fn bounds(&self, frame: &Frame) -> Aabb {
        dispatch!(self, shape => shape.bounds(frame))
    }

    /// The point of the core that lies farthest along `toward`, and its number for [`vertex`](Self::vertex).
    #[inline(always)]
    pub fn support(&self, toward: Vec3) -> (Vec3, u16) {
        dispatch!(self, shape => shape.support(toward))
    }

    /// For eight vectors, a bound on how far the core extends from its centre along each, times their `length`.
    #[inline(always)]
    pub fn wide_extent(&self, along: WideVector<Baseline>, length: Wide<Baseline>) -> Wide<Baseline> {
        dispatch!(self, shape => shape.wide_extent(along, length))
    }

    /// The vertex of the core with this number, if there is one. GJK restarts from the vertices at which it ended.
    #[inline(always)]
    pub fn vertex(&self, number: u16) -> Option<Vec3> {
        dispatch!(self, shape => shape.vertex(number))
    }

    /// Fills an empty `face` with the flat part of the core that best faces the unit vector `toward`.
    #[inline]
    pub fn face(&self, toward: Vec3, face: &mut Face) {
        dispatch!(self, shape => shape.face(toward, face))
    }

    #[inline(always)]
    pub(crate) fn clip_ray(&self, ray: Ray) -> Option<Interval> {
        dispatch!(self, shape => shape.clip_ray(ray))
    }

    /// [`support`](Self::support) for a shape that is placed at `frame`, with the direction and the point both in the
    /// outer frame.
    #[inline(always)]
    pub fn support_in(&self, frame: &Frame, toward: Vec3) -> (Vec3, u16) {
        let (point, number) = self.support(frame.local_vector(toward));
        (frame.point(point), number)
    }
}

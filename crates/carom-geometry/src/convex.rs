//! What every convex shape must answer. Each file of `shapes/` gives the answers for one shape.
//!
//! A convex shape is a *core* grown by a rounding radius, which Jolt calls the convex radius. A sphere's core is a
//! point and a capsule's is a segment. Other shapes are their own core. Everything is in the shape's own frame.

use arrayvec::ArrayVec;
use carom_core::InvalidValue;
use carom_math::{Aabb, Frame, Real, Vec3};
use carom_simd::{Baseline, Wide, WideVector};

use crate::mass::MassProperties;
use crate::properties::ShapeProperties;
use crate::ray::{Interval, Ray};

/// The most corners that stand for one face. A face with more is thinned evenly.
pub const MAX_FACE_CORNERS: usize = 32;

/// A flat part of a core: a point, a segment or a convex polygon.
#[derive(Clone, Debug, Default)]
pub struct Face {
    /// Counter-clockwise about the normal.
    pub corners: ArrayVec<Vec3, MAX_FACE_CORNERS>,
    /// Outward, for a polygon. Zero otherwise.
    pub normal: Vec3,
    /// If the face is a disc, its radius, and its corners are eight points of its rim. Otherwise zero.
    pub disc_radius: Real,
    /// Tells the faces of one solid apart.
    pub id: u32,
}

impl Face {
    /// Makes an empty face the segment along y whose middle has the x and z of `middle`.
    #[inline(always)]
    pub(crate) fn set_segment_along_y(&mut self, middle: Vec3, half_height: Real) {
        self.corners.push(Vec3::new(middle.x, half_height, middle.z));
        self.corners.push(Vec3::new(middle.x, -half_height, middle.z));
    }
}

/// One convex shape. The narrow phase calls these in its inner loops, so small ones should be `#[inline(always)]`.
pub(crate) trait ConvexShape {
    /// What messages call the shape, with its article.
    fn noun(&self) -> &'static str;

    /// The facts about the shape that do not depend on its size. The caller fills in the three radii.
    fn properties(&self) -> ShapeProperties;

    /// Checks the sizes that a user gave.
    fn validate(&self) -> Result<(), InvalidValue> {
        Ok(())
    }

    /// Its mass at a density of 1 kg/m³.
    fn unit_mass(&self) -> MassProperties;

    /// How far the surface lies outside the core, in metres.
    #[inline(always)]
    fn rounding(&self) -> Real {
        0.0
    }

    /// A point well inside.
    #[inline(always)]
    fn centre(&self) -> Vec3 {
        Vec3::zeros()
    }

    /// The radius of a ball about the centre that fits inside the shape, in metres.
    fn inner_radius(&self) -> Real;

    /// The radius of a ball about the centre that holds the core, in metres.
    fn core_radius(&self) -> Real;

    /// Whether the core is a single point.
    #[inline(always)]
    fn has_point_core(&self) -> bool {
        false
    }

    /// Whether turning the shape about its y axis leaves it in the same place.
    #[inline(always)]
    fn is_symmetric_about_y(&self) -> bool {
        false
    }

    /// A box that holds the shape when it is placed at `frame`.
    fn bounds(&self, frame: &Frame) -> Aabb;

    /// The point of the core that lies farthest along `toward`, and its number for [`vertex`](Self::vertex).
    fn support(&self, toward: Vec3) -> (Vec3, u16);

    /// For eight vectors, a bound on how far the core extends from its centre along each, times their `length`.
    #[inline(always)]
    fn wide_extent(&self, _along: WideVector<Baseline>, length: Wide<Baseline>) -> Wide<Baseline> {
        length * self.core_radius()
    }

    /// The vertex of the core with this number, if there is one. GJK restarts from the vertices at which it ended.
    fn vertex(&self, number: u16) -> Option<Vec3>;

    /// Fills an empty `face` with the flat part of the core that best faces the unit vector `toward`.
    fn face(&self, toward: Vec3, face: &mut Face);

    /// The part of the ray's line that is inside the shape.
    fn clip_ray(&self, ray: Ray) -> Option<Interval>;
}

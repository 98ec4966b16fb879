//! The sphere: a point with a rounding radius.

use std::f64::consts::PI;

use carom_core::{InvalidValue, check};
use carom_math::{Aabb, Frame, Real, Vec3, splat};

use crate::convex::{ConvexShape, Face};
use crate::mass::MassProperties;
use crate::properties::{PairRank, ShapeProperties};
use crate::ray::{Interval, Ray};

/// A ball about the origin.
#[derive(Clone, Copy, Debug)]
pub struct Sphere {
    /// In metres.
    pub radius: Real,
}

impl ConvexShape for Sphere {
    fn noun(&self) -> &'static str {
        "a sphere"
    }

    #[inline]
    fn properties(&self) -> ShapeProperties {
        ShapeProperties { pair_rank: PairRank(10), is_curved: true, ..ShapeProperties::POLYHEDRON }
    }

    fn validate(&self) -> Result<(), InvalidValue> {
        check::length("a sphere's radius", self.radius).map(drop)
    }

    fn unit_mass(&self) -> MassProperties {
        let r = f64::from(self.radius);
        let mass = 4.0 / 3.0 * PI * r * r * r;
        MassProperties::centred(mass, [0.4 * mass * r * r; 3])
    }

    #[inline(always)]
    fn rounding(&self) -> Real {
        self.radius
    }

    #[inline(always)]
    fn inner_radius(&self) -> Real {
        self.radius
    }

    #[inline(always)]
    fn core_radius(&self) -> Real {
        0.0
    }

    #[inline(always)]
    fn has_point_core(&self) -> bool {
        true
    }

    #[inline(always)]
    fn is_symmetric_about_y(&self) -> bool {
        true
    }

    #[inline(always)]
    fn bounds(&self, frame: &Frame) -> Aabb {
        Aabb::around(frame.origin, splat(self.radius))
    }

    #[inline(always)]
    fn support(&self, _toward: Vec3) -> (Vec3, u16) {
        (Vec3::zeros(), 0)
    }

    #[inline(always)]
    fn vertex(&self, number: u16) -> Option<Vec3> {
        (number == 0).then(Vec3::zeros)
    }

    #[inline(always)]
    fn face(&self, _toward: Vec3, face: &mut Face) {
        face.corners.push(Vec3::zeros());
    }

    #[inline(always)]
    fn clip_ray(&self, ray: Ray) -> Option<Interval> {
        ray.ball(self.radius)
    }
}

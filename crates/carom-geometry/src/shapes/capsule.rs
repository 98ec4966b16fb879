//! The capsule: a segment along y with a rounding radius. Vertex 0 is the top of the segment, and vertex 1 the bottom.

use std::f64::consts::PI;

use carom_core::InvalidValue;
use carom_core::check::{self, MAX_LENGTH};
use carom_math::{Aabb, Frame, Real, Vec3, sign, splat};
use carom_simd::{Baseline, Wide, WideVector};

use super::cylinder::Cylinder;
use crate::convex::{ConvexShape, Face};
use crate::mass::MassProperties;
use crate::properties::{PairRank, ShapeProperties};
use crate::ray::{Interval, Ray};

/// All points within `radius` of a segment along y.
#[derive(Clone, Copy, Debug)]
pub struct Capsule {
    /// In metres.
    pub radius: Real,
    /// Half the length of the segment, in metres.
    pub half_height: Real,
}

impl ConvexShape for Capsule {
    fn noun(&self) -> &'static str {
        "a capsule"
    }

    #[inline]
    fn properties(&self) -> ShapeProperties {
        ShapeProperties { pair_rank: PairRank(20), is_curved: true, ..ShapeProperties::POLYHEDRON }
    }

    fn validate(&self) -> Result<(), InvalidValue> {
        check::length("a capsule's radius", self.radius)?;
        check::within("a capsule's half height", self.half_height, 0.0, MAX_LENGTH).map(drop)
    }

    fn unit_mass(&self) -> MassProperties {
        let Self { radius, half_height } = *self;
        let (r, h) = (f64::from(radius), f64::from(half_height));
        let mass = 4.0 / 3.0 * PI * r * r * r;
        let along = 0.4 * mass * r * r;
        // Each cap's centre of mass is 3r/8 from its flat side.
        let across = along + mass * (h * h + 0.75 * h * r);
        MassProperties::centred(mass, [across, along, across]).joined(Cylinder { radius, half_height }.unit_mass())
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
        self.half_height
    }

    #[inline(always)]
    fn is_symmetric_about_y(&self) -> bool {
        true
    }

    #[inline(always)]
    fn bounds(&self, frame: &Frame) -> Aabb {
        Aabb::around(frame.origin, frame.extents(Vec3::new(0.0, self.half_height, 0.0)) + splat(self.radius))
    }

    #[inline(always)]
    fn support(&self, toward: Vec3) -> (Vec3, u16) {
        (Vec3::new(0.0, sign(toward.y) * self.half_height, 0.0), u16::from(toward.y < 0.0))
    }

    #[inline(always)]
    fn wide_extent(&self, along: WideVector<Baseline>, _length: Wide<Baseline>) -> Wide<Baseline> {
        along.y.abs() * self.half_height
    }

    #[inline(always)]
    fn vertex(&self, number: u16) -> Option<Vec3> {
        let side = if number & 1 == 0 { 1.0 } else { -1.0 };
        (number < 2).then(|| Vec3::new(0.0, side * self.half_height, 0.0))
    }

    #[inline(always)]
    fn face(&self, _toward: Vec3, face: &mut Face) {
        face.set_segment_along_y(Vec3::zeros(), self.half_height);
    }

    #[inline]
    fn clip_ray(&self, ray: Ray) -> Option<Interval> {
        let tube = ray.tube(self.radius)?;
        let cap = |height: Real| Ray { origin: ray.origin - Vec3::y() * height, ..ray }.ball(self.radius);
        let caps = Interval::union(cap(self.half_height), cap(-self.half_height));
        Interval::union(caps, ray.slab(1, self.half_height).and_then(|slab| tube.intersection(slab)))
    }
}

//! The rounded box: a box for its core, with a rounding radius.

use std::f64::consts::PI;

use carom_core::{InvalidValue, check};
use carom_math::{Aabb, Frame, Real, Vec3, direction, max, min};
use carom_simd::{Baseline, Wide, WideVector};

use super::cuboid::Cuboid;
use super::revolved::QuarterDisc;
use crate::convex::{ConvexShape, Face};
use crate::mass::MassProperties;
use crate::properties::{PairRank, ShapeProperties};
use crate::ray::{Interval, Ray};

/// All points within a radius of a box.
#[derive(Clone, Copy, Debug)]
pub struct RoundedCuboid {
    pub(crate) core: Cuboid,
    pub(crate) radius: Real,
}

impl ConvexShape for RoundedCuboid {
    fn noun(&self) -> &'static str {
        "a rounded box"
    }

    fn properties(&self) -> ShapeProperties {
        ShapeProperties { pair_rank: PairRank(35), is_curved: true, ..ShapeProperties::POLYHEDRON }
    }

    fn validate(&self) -> Result<(), InvalidValue> {
        check::length("a rounded box's edge radius", self.radius)?;
        self.core
            .half
            .iter()
            .try_for_each(|&half| check::length("a rounded box's half extent, less its edge radius,", half).map(drop))
    }

    /// Across an axis, a slice is a rectangle grown by w. That is the radius r beside the core, and √(r² − u²) at u beyond it.
    fn unit_mass(&self) -> MassProperties {
        let (half, r) = (self.core.half.cast::<f64>(), f64::from(self.radius));
        let (quarter, cube) = (QuarterDisc::new(r), |length: f64| length * length * length);
        let [(volume, x), (_, y), (_, z)] = [0, 1, 2].map(|axis| {
            let (a, b, c) = (half[axis], half[(axis + 1) % 3], half[(axis + 2) % 3]);
            let (rectangle, sides) = (4.0 * b * c, 4.0 * (b + c));
            let whole = rectangle + sides * r + PI * r * r;
            let volume = whole * a + rectangle * r + sides * quarter.area + 2.0 * PI * quarter.u;
            let of_corners = PI * (2.0 * a * a * quarter.u + 4.0 * a * quarter.uv + quarter.uuu);
            let squared = (whole * cube(a) + rectangle * (cube(a + r) - cube(a))) / 3.0
                + sides * quarter.squared_from(a)
                + of_corners;
            (2.0 * volume, 2.0 * squared)
        });
        MassProperties::centred(volume, [y + z, x + z, x + y])
    }

    fn rounding(&self) -> Real {
        self.radius
    }

    fn inner_radius(&self) -> Real {
        self.core.inner_radius() + self.radius
    }

    fn core_radius(&self) -> Real {
        self.core.core_radius()
    }

    fn bounds(&self, frame: &Frame) -> Aabb {
        self.core.bounds(frame).grown(self.radius)
    }

    fn support(&self, toward: Vec3) -> (Vec3, u16) {
        self.core.support(toward)
    }

    fn wide_extent(&self, along: WideVector<Baseline>, length: Wide<Baseline>) -> Wide<Baseline> {
        self.core.wide_extent(along, length)
    }

    fn vertex(&self, number: u16) -> Option<Vec3> {
        self.core.vertex(number)
    }

    fn face(&self, toward: Vec3, face: &mut Face) {
        self.core.face(toward, face);
    }

    fn clip_ray(&self, ray: Ray) -> Option<Interval> {
        ray.below(self.core_radius() + self.radius, |point| {
            let beyond = point.zip_map(&self.core.half, |part, half| part - min(max(part, -half), half));
            let (normal, distance) = direction(beyond).unwrap_or((-ray.along, 0.0));
            (distance - self.radius, normal)
        })
    }
}

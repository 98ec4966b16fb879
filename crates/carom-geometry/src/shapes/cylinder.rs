//! The cylinder, along y. Its rims are true circles, so it has no vertices.

use std::f64::consts::PI;

use carom_core::{InvalidValue, check};
use carom_math::{Aabb, Frame, Real, Vec3, min, radial, sign};
use carom_simd::{Baseline, Wide, WideVector};

use crate::convex::{ConvexShape, Face};
use crate::mass::MassProperties;
use crate::properties::{PairRank, ShapeProperties};
use crate::ray::{Interval, Ray};

/// A cylinder whose tilt has a sine below this (1.1°) stands on fixed points of its rim, so that they do not wander.
const UPRIGHT: Real = 0.02;
/// The sine of 45°.
const DIAGONAL: Real = std::f32::consts::FRAC_1_SQRT_2;

/// A cylinder along y, about the origin.
#[derive(Clone, Copy, Debug)]
pub struct Cylinder {
    /// In metres.
    pub radius: Real,
    /// Half its height, in metres.
    pub half_height: Real,
}

impl Cylinder {
    /// Makes an empty face the cap that faces a direction: an octagon with a corner at the farthest point of the rim.
    #[inline(always)]
    pub(super) fn cap(&self, toward: Vec3, face: &mut Face) {
        let (Self { radius, half_height }, (outward, tilt)) = (*self, radial(toward));
        (face.normal, face.disc_radius) = (Vec3::y() * sign(toward.y), radius);
        let u = if tilt < UPRIGHT { Vec3::x() } else { outward } * radius;
        let v = face.normal.cross(&u);
        for spoke in [u, v, -u, -v] {
            let next = face.normal.cross(&spoke);
            face.corners.push(face.normal * half_height + spoke);
            face.corners.push(face.normal * half_height + (spoke + next) * DIAGONAL);
        }
        face.id = 1 + u32::from(toward.y < 0.0);
    }
}

impl ConvexShape for Cylinder {
    fn noun(&self) -> &'static str {
        "a cylinder"
    }

    #[inline]
    fn properties(&self) -> ShapeProperties {
        ShapeProperties {
            pair_rank: PairRank(30),
            is_curved: true,
            has_curved_core: true,
            ..ShapeProperties::POLYHEDRON
        }
    }

    fn validate(&self) -> Result<(), InvalidValue> {
        check::length("a cylinder's radius", self.radius)?;
        check::length("a cylinder's half height", self.half_height).map(drop)
    }

    fn unit_mass(&self) -> MassProperties {
        let (r, h) = (f64::from(self.radius), f64::from(self.half_height));
        let mass = 2.0 * PI * r * r * h;
        let across = mass * (r * r / 4.0 + h * h / 3.0);
        MassProperties::centred(mass, [across, mass * r * r / 2.0, across])
    }

    #[inline(always)]
    fn inner_radius(&self) -> Real {
        min(self.radius, self.half_height)
    }

    #[inline(always)]
    fn core_radius(&self) -> Real {
        (self.radius * self.radius + self.half_height * self.half_height).sqrt()
    }

    #[inline(always)]
    fn is_symmetric_about_y(&self) -> bool {
        true
    }

    #[inline(always)]
    fn bounds(&self, frame: &Frame) -> Aabb {
        let [u, _, v] = frame.axes;
        let rim = u.zip_map(&v, |u, v| self.radius * (u * u + v * v).sqrt());
        Aabb::around(frame.origin, frame.extents(Vec3::new(0.0, self.half_height, 0.0)) + rim)
    }

    #[inline(always)]
    fn support(&self, toward: Vec3) -> (Vec3, u16) {
        let rim = radial(toward).0 * self.radius;
        (Vec3::new(rim.x, sign(toward.y) * self.half_height, rim.z), 0)
    }

    #[inline(always)]
    fn wide_extent(&self, along: WideVector<Baseline>, _length: Wide<Baseline>) -> Wide<Baseline> {
        along.y.abs() * self.half_height + (along.x * along.x + along.z * along.z).sqrt() * self.radius
    }

    #[inline(always)]
    fn vertex(&self, _number: u16) -> Option<Vec3> {
        None
    }

    /// A line of the side, or a cap.
    #[inline]
    fn face(&self, toward: Vec3, face: &mut Face) {
        let Self { radius, half_height } = *self;
        let (outward, tilt) = radial(toward);
        if tilt > DIAGONAL {
            return face.set_segment_along_y(outward * radius, half_height);
        }
        self.cap(toward, face);
    }

    #[inline(always)]
    fn clip_ray(&self, ray: Ray) -> Option<Interval> {
        ray.tube(self.radius)?.intersection(ray.slab(1, self.half_height)?)
    }
}

//! The box. Bits 0, 1 and 2 of a vertex's number are set where its x, y and z are negative.

use carom_core::{InvalidValue, check};
use carom_math::{Aabb, Frame, Real, Vec3, abs_components, largest_axis, min, sign, unit_axis};
use carom_simd::{Baseline, Wide, WideVector};

use crate::convex::{ConvexShape, Face};
use crate::mass::MassProperties;
use crate::properties::ShapeProperties;
use crate::ray::{Interval, Ray};

/// A box about the origin.
#[derive(Clone, Copy, Debug)]
pub struct Cuboid {
    /// Half its size along x, y and z, in metres.
    pub half: Vec3,
}

impl ConvexShape for Cuboid {
    fn noun(&self) -> &'static str {
        "a box"
    }

    #[inline]
    fn properties(&self) -> ShapeProperties {
        ShapeProperties::POLYHEDRON
    }

    fn validate(&self) -> Result<(), InvalidValue> {
        self.half.iter().try_for_each(|&half| check::length("a box's half extent", half).map(drop))
    }

    fn unit_mass(&self) -> MassProperties {
        let half = self.half.cast::<f64>();
        let mass = 8.0 * half.x * half.y * half.z;
        let [x, y, z] = [half.x, half.y, half.z].map(|half| mass * half * half / 3.0);
        MassProperties::centred(mass, [y + z, x + z, x + y])
    }

    #[inline(always)]
    fn inner_radius(&self) -> Real {
        min(self.half.x, min(self.half.y, self.half.z))
    }

    #[inline(always)]
    fn core_radius(&self) -> Real {
        self.half.norm()
    }

    #[inline(always)]
    fn bounds(&self, frame: &Frame) -> Aabb {
        Aabb::around(frame.origin, frame.extents(self.half))
    }

    #[inline(always)]
    fn support(&self, toward: Vec3) -> (Vec3, u16) {
        let (half, below) = (self.half, |part: Real| u16::from(part < 0.0));
        (
            Vec3::new(sign(toward.x) * half.x, sign(toward.y) * half.y, sign(toward.z) * half.z),
            below(toward.x) | (below(toward.y) << 1) | (below(toward.z) << 2),
        )
    }

    #[inline(always)]
    fn wide_extent(&self, along: WideVector<Baseline>, _length: Wide<Baseline>) -> Wide<Baseline> {
        along.x.abs() * self.half.x + along.y.abs() * self.half.y + along.z.abs() * self.half.z
    }

    #[inline(always)]
    fn vertex(&self, number: u16) -> Option<Vec3> {
        let (half, side) = (self.half, |bit: u16| if number & bit == 0 { 1.0 } else { -1.0 });
        (number < 8).then(|| Vec3::new(side(1) * half.x, side(2) * half.y, side(4) * half.z))
    }

    #[inline(always)]
    fn face(&self, toward: Vec3, face: &mut Face) {
        let (half, axis) = (self.half, largest_axis(abs_components(toward)));
        let side = sign(toward[axis]);
        let along = unit_axis(axis);
        face.normal = along * side;
        let middle = face.normal.component_mul(&half);
        let (u, v) = (along.zxy().component_mul(&half), along.yzx().component_mul(&half) * side);
        for corner in [middle + u + v, middle - u + v, middle - u - v, middle + u - v] {
            face.corners.push(corner);
        }
        face.id = 2 * axis as u32 + u32::from(side < 0.0);
    }

    #[inline(always)]
    fn clip_ray(&self, ray: Ray) -> Option<Interval> {
        ray.slab(0, self.half.x)?.intersection(ray.slab(1, self.half.y)?)?.intersection(ray.slab(2, self.half.z)?)
    }
}

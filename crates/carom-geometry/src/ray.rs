//! Rays, and the pieces from which each shape builds its ray test.
//!
//! A convex shape holds one interval of a ray's line: the intersection of the intervals that its sides allow.

use carom_core::NONE;
use carom_math::{Real, Vec3, direction, max, min, sign};

/// A root is found to this fraction of the shape's size, which is a little more than rounding.
const ROOT_TOLERANCE: Real = 5e-7;
/// A ray that only grazes a surface halves its distance in each step.
const MAX_NEWTON_STEPS: usize = 40;

/// Where a ray meets a shape, in the shape's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// Along the ray, in metres.
    pub distance: Real,
    /// The surface's unit normal on the ray's side. For a ray that starts inside a solid, it is against the ray.
    pub normal: Vec3,
    /// The triangle, or `u32::MAX`.
    pub triangle: u32,
}

/// An interval of distances along a ray's line, and the outward direction, of any length, where the line enters it.
#[derive(Clone, Copy)]
pub(crate) struct Interval {
    pub(crate) enter: Real,
    pub(crate) leave: Real,
    pub(crate) outward: Vec3,
}

impl Interval {
    pub(crate) const WHOLE: Self = Self { enter: Real::MIN, leave: Real::MAX, outward: Vec3::new(0.0, 0.0, 0.0) };

    #[inline(always)]
    pub(crate) fn intersection(self, other: Self) -> Option<Self> {
        let both = Self { leave: min(self.leave, other.leave), ..if other.enter > self.enter { other } else { self } };
        (both.enter <= both.leave).then_some(both)
    }

    /// The interval that spans both, or the one that there is.
    pub(crate) fn union(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let join =
            |(a, b): (Self, Self)| Self { leave: max(a.leave, b.leave), ..if b.enter < a.enter { b } else { a } };
        a.zip(b).map(join).or(a).or(b)
    }
}

/// A ray, with a unit direction. Its methods give the part of its whole line that is inside a simple solid.
#[derive(Clone, Copy)]
pub(crate) struct Ray {
    pub(crate) origin: Vec3,
    pub(crate) along: Vec3,
}

impl Ray {
    /// The part within `half` of the origin along one axis.
    #[inline(always)]
    pub(crate) fn slab(self, axis: usize, half: Real) -> Option<Interval> {
        let (at, rate) = (self.origin[axis], self.along[axis]);
        if rate == 0.0 {
            return (at.abs() <= half).then_some(Interval::WHOLE);
        }
        let side = sign(rate);
        Some(Interval {
            enter: (-side * half - at) / rate,
            leave: (side * half - at) / rate,
            outward: Vec3::ith(axis, -side),
        })
    }

    /// The part within `radius` of the origin. It works from the line's nearest point, which keeps the precision from
    /// afar.
    #[inline(always)]
    pub(crate) fn ball(self, radius: Real) -> Option<Interval> {
        let squared = self.along.norm_squared();
        if squared < Real::MIN_POSITIVE {
            return (self.origin.norm_squared() <= radius * radius).then_some(Interval::WHOLE);
        }
        let middle = -self.origin.dot(&self.along) / squared;
        let nearest = self.origin + self.along * middle;
        let room = Some(radius * radius - nearest.norm_squared()).filter(|&room| room >= 0.0)?;
        let half = (room / squared).sqrt();
        Some(Interval { enter: middle - half, leave: middle + half, outward: nearest - self.along * half })
    }

    /// The part within `radius` of the y axis.
    #[inline(always)]
    pub(crate) fn tube(self, radius: Real) -> Option<Interval> {
        let level = |vector: Vec3| Vec3::new(vector.x, 0.0, vector.z);
        Self { origin: level(self.origin), along: level(self.along) }.ball(radius)
    }

    #[inline(always)]
    /// The part on which a convex function, which also gives its gradient, is below zero. That must be within `reach` of the
    /// origin. From outside, Newton's method never steps past the root of a convex function.
    pub(crate) fn below(self, reach: Real, height: impl Fn(Vec3) -> (Real, Vec3)) -> Option<Interval> {
        // Distances are taken from the line's nearest point, which keeps the precision from afar.
        let middle = -self.origin.dot(&self.along);
        let nearest = self.origin + self.along * middle;
        let approach = |along: Vec3| {
            let mut distance = -2.0 * reach;
            for _ in 0..MAX_NEWTON_STEPS {
                let (above, outward) = height(nearest + along * distance);
                let rate = -outward.dot(&along);
                if above <= ROOT_TOLERANCE * reach {
                    return Some((distance, outward));
                }
                distance += (rate > 0.0 && distance < reach).then(|| above / rate)?;
            }
            None
        };
        let (enter, outward) = approach(self.along)?;
        let leave = approach(-self.along).map_or(enter, |(back, _)| max(-back, enter));
        Some(Interval { enter: middle + enter, leave: middle + leave, outward })
    }

    pub(crate) fn hit(self, distance: Real, outward: Vec3, triangle: u32) -> RayHit {
        RayHit { distance, normal: direction(outward).map_or(-self.along, |(normal, _)| normal), triangle }
    }

    /// The hit on a solid that holds this interval of the line, if that is ahead and within `limit`. A ray that starts
    /// inside hits at once, unless it is `free_to_leave`.
    #[inline(always)]
    pub(crate) fn hit_on_solid(self, inside: Option<Interval>, limit: Real, free_to_leave: bool) -> Option<RayHit> {
        match inside.filter(|inside| inside.leave >= 0.0 && inside.enter <= limit)? {
            // Adding zero turns −0 into +0.
            Interval { enter, outward, .. } if enter >= 0.0 => Some(self.hit(enter + 0.0, outward, NONE)),
            _ => (!free_to_leave).then(|| self.hit(0.0, -self.along, NONE)),
        }
    }
}

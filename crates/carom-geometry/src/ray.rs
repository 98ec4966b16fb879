//! Where a ray first meets a shape.
//!
//! A convex solid holds one stretch of the ray's line, which is the part that all its sides allow.

use carom_bvh::SweptBox;
use carom_core::NONE;
use carom_math::nalgebra::Vector3;
use carom_math::{Aabb, Real, Vec3, any_perpendicular, direction, max, min, sign};
use carom_simd::{LANES, WideVector, baseline};

use crate::{Convex, ConvexHull, Form, Geometry, Surface};

/// Pieces of a solid that are nearer than this share of their size have no gap between them.
const SEAM: Real = 1e-3;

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

/// A stretch of a line, and the outward direction, of any length, where the line enters it.
#[derive(Clone, Copy)]
struct Stretch {
    enter: Real,
    leave: Real,
    outward: Vec3,
}

impl Stretch {
    const WHOLE: Self = Self { enter: Real::MIN, leave: Real::MAX, outward: Vec3::new(0.0, 0.0, 0.0) };

    #[inline(always)]
    fn within(self, other: Self) -> Option<Self> {
        let both = Self { leave: min(self.leave, other.leave), ..if other.enter > self.enter { other } else { self } };
        (both.enter <= both.leave).then_some(both)
    }

    /// Of two stretches that make one.
    fn joined(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let join =
            |(a, b): (Self, Self)| Self { leave: max(a.leave, b.leave), ..if b.enter < a.enter { b } else { a } };
        a.zip(b).map(join).or(a).or(b)
    }
}

#[derive(Clone, Copy)]
struct Line {
    origin: Vec3,
    along: Vec3,
}

impl Line {
    /// Between two planes square to an axis.
    #[inline(always)]
    fn slab(self, axis: usize, half: Real) -> Option<Stretch> {
        let (at, rate) = (self.origin[axis], self.along[axis]);
        if rate == 0.0 {
            return (at.abs() <= half).then_some(Stretch::WHOLE);
        }
        let side = sign(rate);
        Some(Stretch {
            enter: (-side * half - at) / rate,
            leave: (side * half - at) / rate,
            outward: Vec3::ith(axis, -side),
        })
    }

    /// Within a distance of the origin. It works from the line's nearest point, which keeps the precision from afar.
    #[inline(always)]
    fn ball(self, radius: Real) -> Option<Stretch> {
        let squared = self.along.norm_squared();
        if squared < Real::MIN_POSITIVE {
            return (self.origin.norm_squared() <= radius * radius).then_some(Stretch::WHOLE);
        }
        let middle = -self.origin.dot(&self.along) / squared;
        let nearest = self.origin + self.along * middle;
        let room = Some(radius * radius - nearest.norm_squared()).filter(|&room| room >= 0.0)?;
        let half = (room / squared).sqrt();
        Some(Stretch { enter: middle - half, leave: middle + half, outward: nearest - self.along * half })
    }

    #[inline(always)]
    fn tube(self, radius: Real) -> Option<Stretch> {
        let level = |vector: Vec3| Vec3::new(vector.x, 0.0, vector.z);
        Self { origin: level(self.origin), along: level(self.along) }.ball(radius)
    }

    fn capsule(self, radius: Real, half_height: Real) -> Option<Stretch> {
        let tube = self.tube(radius)?;
        let cap = |height: Real| Self { origin: self.origin - Vec3::y() * height, ..self }.ball(radius);
        let caps = Stretch::joined(cap(half_height), cap(-half_height));
        Stretch::joined(caps, self.slab(1, half_height).and_then(|slab| tube.within(slab)))
    }

    fn half_space(self, normal: Vec3) -> Option<Stretch> {
        let (height, rate) = (normal.dot(&self.origin), normal.dot(&self.along));
        if rate < 0.0 {
            Some(Stretch { enter: -height / rate, outward: normal, ..Stretch::WHOLE })
        } else {
            (height <= 0.0).then_some(Stretch::WHOLE)
        }
    }

    #[inline]
    fn hull(self, hull: &ConvexHull) -> Option<Stretch> {
        let (origin, along) = (WideVector::splat(baseline(), self.origin), WideVector::splat(baseline(), self.along));
        let (zero, never, mut stretch) = (origin.x.constant(0.0), origin.x.constant(Real::MIN), Stretch::WHOLE);
        for (normals, heights) in hull.planes() {
            let wide = normals.load(baseline());
            let (above, rate) = (wide.dot(origin) - heights.load(baseline()), wide.dot(along));
            if (above.gt(zero) & rate.ge(zero)).any() {
                return None;
            }
            let back = above / rate;
            let enters = rate.lt(zero).select(-back, never);
            let (enter, leave) = (enters.greatest(), -rate.gt(zero).select(back, never).greatest());
            let lane = enters.ge(zero.constant(enter)).bits().trailing_zeros() as usize % LANES;
            stretch = stretch.within(Stretch { enter, leave, outward: normals.get(lane) })?;
        }
        Some(stretch)
    }

    #[inline(always)]
    fn solid(self, solid: Convex<'_>) -> Option<Stretch> {
        match solid {
            Convex::Sphere { radius } => self.ball(radius),
            Convex::Capsule { radius, half_height } => self.capsule(radius, half_height),
            Convex::Cuboid(half) => self.slab(0, half.x)?.within(self.slab(1, half.y)?)?.within(self.slab(2, half.z)?),
            Convex::Cylinder { radius, half_height } => self.tube(radius)?.within(self.slab(1, half_height)?),
            Convex::Hull(hull) => self.hull(hull),
            Convex::Triangle(_) => None,
        }
    }

    /// The corners are seen along the ray, so neighbours agree exactly on which side of their edge it passes, and none
    /// slips between them (Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection").
    fn surface(self, surface: Surface<'_>, limit: Real) -> Option<RayHit> {
        let u = any_perpendicular(self.along);
        let (v, mut best) = (self.along.cross(&u), (limit, NONE));
        surface.visit_nearest_first(
            &SweptBox::new(&Aabb { low: self.origin, high: self.origin }, self.along),
            limit,
            |triangle| {
                let corners = surface.corners(triangle).map(|corner| corner - self.origin);
                // In double precision the signs are exact, even for a triangle that is seen edge on.
                let [a, b, c] = corners.map(|corner| (f64::from(u.dot(&corner)), f64::from(v.dot(&corner))));
                let weights = Vector3::from([(b, c), (c, a), (a, b)].map(|(from, to)| from.0 * to.1 - from.1 * to.0));
                if weights.iter().all(|&weight| weight >= 0.0) || weights.iter().all(|&weight| weight <= 0.0) {
                    let distance = (weights / weights.sum())
                        .cast()
                        .dot(&Vec3::from(corners.map(|corner| self.along.dot(&corner))));
                    if distance >= 0.0 && (distance, triangle) < best {
                        best = (distance, triangle);
                    }
                }
                best.0
            },
        );
        let [a, b, c] = surface.corners(Some(best.1).filter(|&triangle| triangle != NONE)?);
        let across = (b - a).cross(&(c - a));
        Some(self.hit(best.0, across * -sign(across.dot(&self.along)), best.1))
    }

    /// The first piece beyond those that the line starts in and goes on through.
    fn next_piece(self, pieces: &[ConvexHull]) -> Option<Stretch> {
        let ahead =
            pieces.iter().filter_map(|piece| Some((self.hull(piece)?, SEAM * Convex::Hull(piece).core_radius())));
        let mut ahead = Vec::from_iter(ahead.filter(|(stretch, _)| stretch.leave >= 0.0));
        ahead.sort_by(|a, b| a.0.enter.total_cmp(&b.0.enter));
        let mut inside_until = Real::MIN;
        for (stretch, seam) in ahead {
            if stretch.enter >= max(inside_until + seam, 0.0) {
                return Some(stretch);
            }
            inside_until = max(inside_until, stretch.leave);
        }
        None
    }

    #[inline(always)]
    fn hit(self, distance: Real, outward: Vec3, triangle: u32) -> RayHit {
        RayHit { distance, normal: direction(outward).map_or(-self.along, |(normal, _)| normal), triangle }
    }
}

impl Geometry {
    /// Where a ray with a unit direction first meets the shape, within a finite `limit`. Triangles have two sides. A
    /// ray that starts inside a solid meets it at once, unless it is `free_to_leave`.
    #[inline]
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, limit: Real, free_to_leave: bool) -> Option<RayHit> {
        let line = Line { origin, along: direction };
        let stretch = match self.form() {
            Form::Convex(solid) => line.solid(solid),
            Form::Pieces(pieces) if free_to_leave => line.next_piece(pieces),
            Form::Pieces(pieces) => pieces
                .iter()
                .map(|piece| line.hull(piece).filter(|stretch| stretch.leave >= 0.0))
                .fold(None, Stretch::joined),
            Form::Plane(normal) => line.half_space(normal),
            Form::Surface(surface) => return line.surface(surface, limit),
        };
        match stretch.filter(|stretch| stretch.leave >= 0.0 && stretch.enter <= limit)? {
            Stretch { enter, outward, .. } if enter >= 0.0 => Some(line.hit(enter + 0.0, outward, NONE)),
            _ => (!free_to_leave).then(|| line.hit(0.0, -direction, NONE)),
        }
    }
}

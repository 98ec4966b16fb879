//! The second shape of a cast, one convex part at a time.

use carom_geometry::Convex;
use carom_math::{Vec3, direction};

/// A convex solid, a half space with its outward normal, or a triangle.
#[derive(Clone, Copy)]
pub(crate) enum Obstacle<'a> {
    Solid(Convex<'a>),
    Plane(Vec3),
    /// Its corners and its normal.
    Triangle(&'a [Vec3; 4]),
}

/// A triangle's corners and its normal, unless it has no area.
#[inline]
pub(crate) fn with_normal([a, b, c]: [Vec3; 3]) -> Option<[Vec3; 4]> {
    direction((b - a).cross(&(c - a))).map(|(normal, _)| [a, b, c, normal])
}

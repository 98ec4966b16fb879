//! One convex part of any shape.

use carom_geometry::Convex;
use carom_math::{Vec3, direction};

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

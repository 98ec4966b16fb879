//! Several convex hulls that make one solid, as those of a concave `SolidMesh` do.

use carom_math::{Aabb, Frame, Real, max, min};

use crate::hull::ConvexHull;
use crate::properties::{PairRank, ShapeProperties};
use crate::ray::{Interval, Ray};

/// Pieces that are nearer than this fraction of their radius have no gap between them for a ray to find.
const SEAM: Real = 1e-3;

pub(crate) fn properties(pieces: &[ConvexHull]) -> ShapeProperties {
    ShapeProperties {
        inner_radius: pieces.iter().map(|piece| piece.as_convex().inner_radius()).fold(Real::MAX, min),
        outer_radius: pieces.iter().map(|piece| piece.as_convex().core_radius()).fold(0.0, max),
        pair_rank: PairRank(50),
        is_convex: false,
        ..ShapeProperties::POLYHEDRON
    }
}

#[inline]
pub(crate) fn bounds(pieces: &[ConvexHull], frame: &Frame) -> Aabb {
    pieces.iter().fold(Aabb::EMPTY, |all, piece| all.union(&piece.as_convex().bounds(frame)))
}

/// The part of the ray's line from the first piece that it is in, or that is ahead, to the last.
#[inline]
pub(crate) fn clip_ray(pieces: &[ConvexHull], ray: Ray) -> Option<Interval> {
    pieces
        .iter()
        .map(|piece| piece.as_convex().clip_ray(ray).filter(|inside| inside.leave >= 0.0))
        .fold(None, Interval::union)
}

/// The part of the ray in the first piece that it enters from open space.
pub(crate) fn clip_ray_from_outside(pieces: &[ConvexHull], ray: Ray) -> Option<Interval> {
    let ahead = pieces
        .iter()
        .filter_map(|piece| Some((piece.as_convex().clip_ray(ray)?, SEAM * piece.as_convex().core_radius())));
    let mut ahead = Vec::from_iter(ahead.filter(|(interval, _)| interval.leave >= 0.0));
    ahead.sort_by(|a, b| a.0.enter.total_cmp(&b.0.enter));
    let mut inside_until = Real::MIN;
    for (interval, seam) in ahead {
        if interval.enter >= max(inside_until + seam, 0.0) {
            return Some(interval);
        }
        inside_until = max(inside_until, interval.leave);
    }
    None
}

//! Drops the triangles that are plainly clear of a solid, eight at a time.
//!
//! Most triangles in a solid's box are near its plane of rest and far to its side. The line from a triangle's nearest
//! edge to the solid's centre nearly always shows that, at a small part of the cost of a search.

use carom_geometry::Convex;
use carom_math::Real;
use carom_simd::{Baseline, LANES, VectorLanes, Wide, WideMatrix, WideVector, baseline, set_lanes};

use crate::triangle::Approach;

/// A hull with more vertices is taken to be its outer ball.
const MAX_VERTICES: usize = 64;

type Vectors = WideVector<Baseline>;

/// Keeps, in their order, the triangles that may touch the solid, and those that its viewpoint is behind.
pub(crate) fn retain_near(approach: &Approach<'_>, triangles: &mut Vec<u32>) {
    let (centre, mut kept) = (approach.frame.point(approach.solid.centre()), 0);
    for first in (0..triangles.len()).step_by(LANES) {
        let (count, mut corners) = (LANES.min(triangles.len() - first), [VectorLanes::default(); 3]);
        for (lane, &triangle) in triangles[first..first + count].iter().enumerate() {
            let [a, b, c] = approach.surface.corners(triangle);
            corners[0].set(lane, a);
            corners[1].set(lane, b);
            corners[2].set(lane, c);
        }
        let from_centre = |corner: usize| corners[corner].load(baseline()) - WideVector::splat(baseline(), centre);
        let viewpoint = WideVector::splat(baseline(), approach.viewpoint - centre);
        let clear = clear_lanes(approach, [from_centre(0), from_centre(1), from_centre(2)], viewpoint);
        for lane in set_lanes(!clear & ((1 << count) - 1)) {
            triangles[kept] = triangles[first + lane];
            kept += 1;
        }
    }
    triangles.truncate(kept);
}

#[inline(always)]
fn clear_lanes(approach: &Approach<'_>, [a, b, c]: [Vectors; 3], viewpoint: Vectors) -> u32 {
    let nearer = |p: Vectors, q: Vectors| p.where_else(p.squared().lt(q.squared()), q);
    let toward = nearer(nearer(nearest_on(a, b), nearest_on(b, c)), nearest_on(c, a));
    let (length, lowest) = (toward.squared().sqrt(), toward.dot(a).min(toward.dot(b)).min(toward.dot(c)));
    let [x, y, z] = approach.frame.axes;
    let axes = WideMatrix([
        WideVector::splat(baseline(), x),
        WideVector::splat(baseline(), y),
        WideVector::splat(baseline(), z),
    ]);
    let reach = core_reach(approach.solid, axes.transposed_times(toward), length);
    let is_clear = lowest.gt(reach + length * (approach.solid.rounding() + approach.margin));
    (is_clear & (b - a).cross(c - a).dot(viewpoint - a).gt(length.constant(0.0))).bits()
}

/// The point of each segment that is nearest the origin.
#[inline(always)]
fn nearest_on(from: Vectors, to: Vectors) -> Vectors {
    let (along, zero) = (to - from, from.x.constant(0.0));
    from + along * (-from.dot(along) / along.squared()).max(zero).min(zero.constant(1.0))
}

/// How far a core reaches from its centre along vectors of its own frame, times their length.
#[inline(always)]
fn core_reach(solid: Convex<'_>, along: Vectors, length: Wide<Baseline>) -> Wide<Baseline> {
    match solid {
        Convex::Capsule { half_height, .. } => along.y.abs() * half_height,
        Convex::Cuboid(half) => along.x.abs() * half.x + along.y.abs() * half.y + along.z.abs() * half.z,
        Convex::Cylinder { radius, half_height } => {
            along.y.abs() * half_height + (along.x * along.x + along.z * along.z).sqrt() * radius
        }
        Convex::Hull(hull) if hull.vertices().len() <= MAX_VERTICES => {
            let height = |point| along.dot(WideVector::splat(baseline(), point));
            let highest =
                hull.vertices().iter().fold(length.constant(Real::MIN), |best, &vertex| best.max(height(vertex)));
            highest - height(solid.centre())
        }
        _ => length * solid.core_radius(),
    }
}

//! Drops the triangles that are plainly clear of a solid, eight at a time.
//!
//! Most triangles in a solid's bounding box lie on the floor that it rests on, but off to its side. The direction from
//! the solid's centre to such a triangle's nearest edge is nearly always a separating axis, and testing it costs a
//! small part of a GJK search.

use carom_math::Vec3;
use carom_simd::{Baseline, LANES, VectorLanes, WideMatrix, WideVector, baseline, set_lanes};

use super::triangle::SurfacePair;

type Vectors = WideVector<Baseline>;

/// Keeps, in their order, the triangles that may touch the solid, and those whose planes it may have gone through.
pub(crate) fn retain_near(pair: &SurfacePair<'_>, triangles: &mut Vec<u32>) {
    let (centre, mut kept) = (pair.frame.point(pair.solid.centre()), 0);
    for first in (0..triangles.len()).step_by(LANES) {
        let (count, mut corners) = (LANES.min(triangles.len() - first), [VectorLanes::default(); 3]);
        for (lane, &triangle) in triangles[first..first + count].iter().enumerate() {
            let [a, b, c] = pair.surface.corners(triangle);
            corners[0].set(lane, a);
            corners[1].set(lane, b);
            corners[2].set(lane, c);
        }
        let from_centre = |corner: usize| corners[corner].load(baseline()) - WideVector::splat(baseline(), centre);
        let clear = clear_lanes(pair, [from_centre(0), from_centre(1), from_centre(2)], centre);
        for lane in set_lanes(!clear & ((1 << count) - 1)) {
            triangles[kept] = triangles[first + lane];
            kept += 1;
        }
    }
    triangles.truncate(kept);
}

/// One bit for each triangle that is out of reach, and has the solid on the same side as before. The corners are relative to
/// the solid's centre.
#[inline(always)]
fn clear_lanes(pair: &SurfacePair<'_>, [a, b, c]: [Vectors; 3], centre: Vec3) -> u32 {
    let nearer = |p: Vectors, q: Vectors| p.where_else(p.squared().lt(q.squared()), q);
    let toward = nearer(nearer(nearest_on(a, b), nearest_on(b, c)), nearest_on(c, a));
    let (length, lowest) = (toward.squared().sqrt(), toward.dot(a).min(toward.dot(b)).min(toward.dot(c)));
    let [x, y, z] = pair.frame.axes;
    let axes = WideMatrix([
        WideVector::splat(baseline(), x),
        WideVector::splat(baseline(), y),
        WideVector::splat(baseline(), z),
    ]);
    let reach = pair.solid.wide_extent(axes.transposed_times(toward), length);
    let (zero, (travel, swing)) = (length.constant(0.0), pair.ahead());
    let rest_distance = pair.outlook.map_or(0.0, |outlook| outlook.rest_distance);
    let closing = toward.dot(WideVector::splat(baseline(), travel)) + length * (rest_distance + swing);
    let is_clear = lowest.gt(reach + length * pair.solid.rounding() + closing.max(length * pair.margin));
    let across = (b - a).cross(c - a);
    let height = |point: Vec3| across.dot(WideVector::splat(baseline(), point - centre) - a);
    (is_clear & (height(pair.viewpoint) * height(pair.earlier)).gt(zero)).bits()
}

/// The point of each segment that is nearest the origin.
#[inline(always)]
fn nearest_on(from: Vectors, to: Vectors) -> Vectors {
    let (along, zero) = (to - from, from.x.constant(0.0));
    from + along * (-from.dot(along) / along.squared()).max(zero).min(zero.constant(1.0))
}

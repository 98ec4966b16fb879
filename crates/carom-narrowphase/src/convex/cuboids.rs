//! Closed forms for a box as the second solid.

use carom_math::{Frame, Real, Vec3, abs_components, direction, largest_axis, max, sign, unit_axis};

use super::{ConvexPair, Nearest};
use crate::tolerances::{BOX_EDGE_BIAS, BOX_EDGES_PARALLEL_SIN_SQUARED, BOX_FACE_BIAS};

/// The axis of the face that a point is farthest outside, that face's normal, and how far outside it the point is.
#[inline(always)]
fn nearest_face(point: Vec3, half: Vec3) -> (usize, Vec3, Real) {
    let beyond = abs_components(point) - half;
    let axis = largest_axis(beyond);
    (axis, unit_axis(axis) * sign(point[axis]), beyond[axis])
}

#[inline]
pub(super) fn sphere(centre: Vec3, radius: Real, half: Vec3) -> Nearest {
    let outside = centre.zip_map(&half, |at, half| sign(at) * max(at.abs() - half, 0.0));
    let (normal, distance) = direction(outside).unwrap_or_else(|| {
        let (_, normal, beyond) = nearest_face(centre, half);
        (normal, beyond)
    });
    Nearest { normal, separation: distance - radius, core: centre }
}

/// The answer for any solid that is clear of a face of the box, or whose lowest point lies over it, as on a floor.
#[inline]
pub(super) fn over_a_face(pair: &ConvexPair<'_>, half: Vec3, margin: Real) -> Option<Nearest> {
    let (axis, normal, centre_height) = nearest_face(pair.frame.point(pair.first.centre()), half);
    let core = pair.first_support(-normal).0;
    let separation = normal.dot(&core) - half[axis] - pair.first.rounding();
    let within = |axis: usize| core[axis % 3].abs() <= half[axis % 3];
    let over_face = centre_height > 0.0 && separation > -pair.size() && within(axis + 1) && within(axis + 2);
    (separation >= margin || over_face).then_some(Nearest { normal, separation, core })
}

/// The separating axis test. Of the 15 axes that can separate two boxes, it gives the one with the greatest gap, or the
/// first with at least `margin`, and that gap.
#[inline]
pub(super) fn best_axis(first: Vec3, second: Vec3, frame: &Frame, margin: Real, size: Real) -> (Vec3, Real) {
    let Frame { axes, origin } = *frame;
    let spans = axes.map(abs_components);
    let (_, mut normal, mut gap) = nearest_face(origin, second + frame.extents(first));
    let projections = Vec3::new(spans[0].dot(&second), spans[1].dot(&second), spans[2].dot(&second));
    let (_, own_normal, own_gap) = nearest_face(frame.local_vector(origin), first + projections);
    if own_gap > gap + BOX_FACE_BIAS * size {
        (normal, gap) = (frame.vector(own_normal), own_gap);
    }
    if gap >= margin {
        return (normal, gap);
    }

    let mut to_beat = gap + BOX_EDGE_BIAS * size;
    for i in 0..3 {
        let (edge, i1, i2) = (axes[i], (i + 1) % 3, (i + 2) % 3);
        for j in 0..3 {
            // The axis is unit vector j × edge, whose components at j1 and j2 are −edge[j2] and edge[j1].
            let (j1, j2) = ((j + 1) % 3, (j + 2) % 3);
            let squared = edge[j1] * edge[j1] + edge[j2] * edge[j2];
            let apart = origin[j2] * edge[j1] - origin[j1] * edge[j2];
            let first_projection = first[i1] * spans[i2][j] + first[i2] * spans[i1][j];
            let second_projection = second[j1] * spans[i][j2] + second[j2] * spans[i][j1];
            let (scaled_gap, length) = (apart.abs() - first_projection - second_projection, squared.sqrt());
            if squared > BOX_EDGES_PARALLEL_SIN_SQUARED && scaled_gap > to_beat * length {
                gap = scaled_gap / length;
                (normal, to_beat) = (Frame::IDENTITY.axes[j].cross(&edge) * (sign(apart) / length), gap);
            }
        }
    }
    (normal, gap)
}

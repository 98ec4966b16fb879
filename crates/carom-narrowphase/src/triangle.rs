//! A convex solid against one triangle of a surface.
//!
//! A triangle may push only in directions in which the whole surface could: along its own normal, or over an edge as
//! far as the neighbour there bends away. That is what lets a body slide across the seams of a flat mesh.

use carom_geometry::{Convex, Surface};
use carom_math::{Frame, Real, Vec3, direction, l1_norm};

use crate::PatchPoint;
use crate::convex::{Cache, ConvexPair, Nearest, Points};

/// The sine of the least bend (0.06°) that makes an edge more than a seam.
const FLAT: Real = 1e-3;
/// Normals within 0.06° of the triangle's are the triangle's.
const FACE_ON: Real = 1.0 - 0.5 * FLAT * FLAT;

/// A clipped point may be deeper than the nearest one by this share of the size, beyond the margin.
const DEEPER_THAN_NEAREST: Real = 0.1;

/// A solid near a surface, in the surface's frame.
#[derive(Clone, Copy)]
pub(crate) struct Approach<'a> {
    pub(crate) solid: Convex<'a>,
    pub(crate) frame: &'a Frame,
    pub(crate) surface: Surface<'a>,
    pub(crate) margin: Real,
    /// Triangles that face away from this point are ignored.
    pub(crate) viewpoint: Vec3,
    /// Where the solid's centre last was on the open side.
    pub(crate) earlier: Vec3,
}

/// Whether a point is within about `slack` of lying over a triangle, given as its corners and its normal.
#[inline]
pub(crate) fn is_over(&[a, b, c, normal]: &[Vec3; 4], point: Vec3, slack: Real) -> bool {
    [(a, b), (b, c), (c, a)].iter().all(|(from, to)| {
        let outward = (to - from).cross(&normal);
        outward.dot(&(point - from)) <= slack * l1_norm(outward)
    })
}

/// Calls `found` with the normal and each point of contact. Says whether the solid has gone behind the plane.
#[inline]
pub(crate) fn collide(approach: &Approach<'_>, index: u32, found: impl FnMut(Vec3, PatchPoint)) -> bool {
    let [a, b, c] = approach.surface.corners(index);
    let across = (b - a).cross(&(c - a));
    if across.dot(&(approach.viewpoint - a)) < 0.0 {
        return across.dot(&(approach.earlier - a)) >= 0.0;
    }
    if let Some((normal, _)) = direction(across) {
        collide_front(approach, index, [a, b, c, normal], found);
    }
    false
}

#[inline]
fn collide_front(approach: &Approach<'_>, index: u32, corners: [Vec3; 4], mut found: impl FnMut(Vec3, PatchPoint)) {
    let (Approach { solid, frame, surface, margin, .. }, [a, .., normal]) = (*approach, corners);
    let (lowest, number) = solid.support_in(frame, -normal);
    let separation = normal.dot(&(lowest - a)) - solid.rounding();
    if separation >= margin {
        return;
    }

    let pair = ConvexPair { first: solid, second: Convex::Triangle(&corners), frame };
    let mut points = Points::new();
    let pushes = if is_over(&corners, lowest, 0.0) {
        pair.points_around(&Nearest { normal, separation, core: lowest }, margin, &mut points)
    } else {
        let mut cache = Cache::for_triangle(normal, number);
        let nearest = pair.nearest_to_triangle(margin, separation + solid.rounding(), &mut cache);
        if nearest.separation >= margin {
            return;
        }
        let face_on = nearest.normal.dot(&normal) > FACE_ON;
        if face_on || may_push(surface, index, &corners, nearest.normal, cache.second_vertices()) {
            pair.points_around(&nearest, margin, &mut points)
        } else {
            pair.clip_to_second(normal, margin, &mut points);
            // A part that reaches round the edge and under the surface is not inside it.
            let deepest_possible = nearest.separation - margin - DEEPER_THAN_NEAREST * pair.size();
            points.retain(|point| point.separation >= deepest_possible);
            normal
        }
    };
    points.iter().for_each(|&point| found(pushes, PatchPoint { triangle: index, ..point }));
}

/// Whether no neighbour rises into `push`, at the edge or corner made by the vertices whose bits are in `touched`.
fn may_push(surface: Surface<'_>, index: u32, corners: &[Vec3; 4], push: Vec3, touched: u8) -> bool {
    let clear_of = |edge: usize| {
        let ends = (1 << edge) | (1 << ((edge + 1) % 3));
        let (from, along) = (corners[edge], corners[(edge + 1) % 3] - corners[edge]);
        // With all three vertices in play it is not known which edge is touched, so each must be clear.
        let elsewhere = touched != 0b111 && touched & !ends != 0;
        elsewhere
            || surface.across(index, edge).is_none_or(|far| {
                let away = along.cross(&(far - from)).cross(&along);
                direction(away).is_none_or(|(away, _)| push.dot(&away) <= FLAT)
            })
    };
    push.dot(&corners[3]) > -FLAT && (0..3).all(clear_of)
}

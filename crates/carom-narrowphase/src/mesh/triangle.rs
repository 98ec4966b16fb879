//! A convex solid against one triangle of a surface.
//!
//! A triangle may push only in directions in which the whole surface could: along its own normal, or over an edge as
//! far as the neighbour there bends away. That is what lets a body slide across the seams of a flat mesh.

use carom_geometry::{Convex, Surface};
use carom_math::{Frame, Real, Vec3, direction, l1_norm};

use crate::convex::{Cache, ConvexPair, Nearest, Points};
use crate::patch::PatchPoint;
use crate::tolerances::{FLAT_EDGE_SIN, TRIANGLE_DEPTH_SLOP, TRIANGLE_NORMAL_COS};

/// A solid near a surface, in the surface's frame.
#[derive(Clone, Copy)]
pub(crate) struct SurfacePair<'a> {
    pub(crate) solid: Convex<'a>,
    pub(crate) frame: &'a Frame,
    pub(crate) surface: Surface<'a>,
    pub(crate) margin: Real,
    /// Triangles that face away from this point are ignored.
    pub(crate) viewpoint: Vec3,
    /// Where the solid's centre last was in front of the triangles.
    pub(crate) earlier: Vec3,
}

/// Whether a point is within about `slop` of lying over a triangle, given as its corners and its normal.
#[inline]
pub(crate) fn is_over(&[a, b, c, normal]: &[Vec3; 4], point: Vec3, slop: Real) -> bool {
    [(a, b), (b, c), (c, a)].iter().all(|(from, to)| {
        let outward = (to - from).cross(&normal);
        outward.dot(&(point - from)) <= slop * l1_norm(outward)
    })
}

/// Calls `found` with the normal and each point of contact. Says whether the solid has gone behind the plane.
#[inline]
pub(crate) fn collide(pair: &SurfacePair<'_>, index: u32, found: impl FnMut(Vec3, PatchPoint)) -> bool {
    let [a, b, c] = pair.surface.corners(index);
    let across = (b - a).cross(&(c - a));
    if across.dot(&(pair.viewpoint - a)) < 0.0 {
        return across.dot(&(pair.earlier - a)) >= 0.0;
    }
    if let Some((normal, _)) = direction(across) {
        collide_front(pair, index, [a, b, c, normal], found);
    }
    false
}

#[inline]
fn collide_front(pair: &SurfacePair<'_>, index: u32, corners: [Vec3; 4], mut found: impl FnMut(Vec3, PatchPoint)) {
    let (SurfacePair { solid, frame, surface, margin, .. }, [a, .., normal]) = (*pair, corners);
    let (lowest, number) = solid.support_in(frame, -normal);
    let separation = normal.dot(&(lowest - a)) - solid.rounding();
    if separation >= margin {
        return;
    }

    let convex = ConvexPair { first: solid, second: Convex::Triangle(&corners), frame };
    let mut points = Points::new();
    let contact_normal = if is_over(&corners, lowest, 0.0) {
        convex.points_around(&Nearest { normal, separation, core: lowest }, margin, &mut points)
    } else {
        let mut cache = Cache::for_triangle(normal, number);
        let nearest = convex.nearest_to_triangle(margin, separation + solid.rounding(), &mut cache);
        if nearest.separation >= margin {
            return;
        }
        let face_on = nearest.normal.dot(&normal) > TRIANGLE_NORMAL_COS;
        if face_on || is_allowed_normal(surface, index, &corners, nearest.normal, cache.second_vertices()) {
            convex.points_around(&nearest, margin, &mut points)
        } else {
            convex.clip_to_second(normal, margin, &mut points);
            // A part that reaches round the edge and under the surface is not inside it.
            let deepest_possible = nearest.separation - margin - TRIANGLE_DEPTH_SLOP * convex.size();
            points.retain(|point| point.separation >= deepest_possible);
            normal
        }
    };
    points.iter().for_each(|&point| found(contact_normal, PatchPoint { triangle: index, ..point }));
}

/// The internal-edge test: whether no neighbouring triangle rises into the normal `push`, at the edge or corner made by
/// the vertices whose bits are in `touched`.
fn is_allowed_normal(surface: Surface<'_>, index: u32, corners: &[Vec3; 4], push: Vec3, touched: u8) -> bool {
    let clear_of = |edge: usize| {
        let ends = (1 << edge) | (1 << ((edge + 1) % 3));
        let (from, along) = (corners[edge], corners[(edge + 1) % 3] - corners[edge]);
        // With all three vertices in play it is not known which edge is touched, so each must be clear.
        let elsewhere = touched != 0b111 && touched & !ends != 0;
        elsewhere
            || surface.across(index, edge).is_none_or(|far| {
                let away = along.cross(&(far - from)).cross(&along);
                direction(away).is_none_or(|(away, _)| push.dot(&away) <= FLAT_EDGE_SIN)
            })
    };
    push.dot(&corners[3]) > -FLAT_EDGE_SIN && (0..3).all(clear_of)
}

//! Drops the triangles inside a flat part of a surface, where a large solid covers many.
//!
//! The contact of a convex solid with a flat part has its corners under the solid's own, or on that part's border. The other
//! triangles give only points between those, which no patch would keep.

use arrayvec::ArrayVec;
use carom_geometry::{Face, Search};
use carom_math::{Aabb, Vec3, sign};

use super::triangle::SurfacePair;
use crate::obstacle::with_normal;
use crate::path::graze_depth;
use crate::tolerances::{FLAT_PART_GRAZES, MAX_FLAT_PARTS, MIN_THINNED_TRIANGLES};

/// Spreads indices over the whole range: 2³² divided by the golden ratio.
const SCATTER: u32 = 0x9E37_79B9;

/// The triangles that are left do not depend on their order. One may be left twice.
#[inline]
pub(crate) fn thin_out(pair: &SurfacePair<'_>, search: Search, triangles: &mut Vec<u32>) {
    if triangles.len() >= MIN_THINNED_TRIANGLES {
        drop_inner(pair, search, triangles);
    }
}

fn drop_inner(pair: &SurfacePair<'_>, search: Search, triangles: &mut Vec<u32>) {
    let (surface, slop) = (pair.surface, FLAT_PART_GRAZES * graze_depth(pair.solid.inner_radius()));
    let mut planes = ArrayVec::<_, MAX_FLAT_PARTS>::new();
    for attempt in 0..MAX_FLAT_PARTS as u32 {
        // One that is picked as if at random is most likely in the widest part.
        let scattered = triangles
            .iter()
            .map(|&own| u64::from((own + 1).wrapping_mul(SCATTER << attempt | 1)) << 32 | u64::from(own));
        let picked = scattered.min().filter(|_| triangles.len() >= MIN_THINNED_TRIANGLES);
        let Some([origin, .., normal]) = picked.and_then(|own| with_normal(surface.corners(own as u32))) else { break };
        let (before, height) = (triangles.len(), normal.dot(&origin));
        let is_in_plane = |point: Vec3| (normal.dot(&point) - height).abs() <= slop;
        triangles.retain(|&own| {
            let corners @ [a, b, c] = surface.corners(own);
            // A neighbour that is in the plane may still be folded back, and then this one is at a border.
            let goes_on = |edge: usize, from: Vec3, to: Vec3| {
                surface
                    .across(own, edge)
                    .is_some_and(|far| is_in_plane(far) && (to - from).cross(&normal).dot(&(far - from)) > 0.0)
            };
            !(corners.into_iter().all(is_in_plane) && goes_on(0, a, b) && goes_on(1, b, c) && goes_on(2, c, a))
        });
        planes.extend((triangles.len() < before).then_some((origin, normal)));
    }
    for (origin, normal) in planes {
        let (travel, swing) = pair.ahead();
        let (up, mut face) = (normal * sign(normal.dot(&(pair.viewpoint - origin))), Face::default());
        let down = -pair.frame.local_vector(up);
        pair.solid.face(down, &mut face);
        for corner in face.corners.iter().copied().chain([pair.solid.support(down).0]) {
            let corner = pair.frame.point(corner);
            let beneath =
                Aabb::of_points([corner, corner + travel].map(|point| point - up * up.dot(&(point - origin))));
            surface.unordered_triangles_in(search, &beneath.grown(2.0 * slop + swing), triangles);
        }
    }
}

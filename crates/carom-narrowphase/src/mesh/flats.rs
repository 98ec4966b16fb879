//! Drops the triangles inside a flat part of a surface, where a large solid covers many.
//!
//! The contact of a convex solid with a flat part has its corners under the solid's own, or on that part's border. The other
//! triangles give only points between those, which no patch would keep.

use arrayvec::ArrayVec;
use carom_geometry::{Face, Search, Surface};
use carom_math::{Aabb, Real, Vec3, sign};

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

/// A plane, and how far from it a point may be to lie in it.
struct Plane {
    normal: Vec3,
    height: Real,
    slop: Real,
}

impl Plane {
    #[inline(always)]
    fn holds(&self, point: Vec3) -> bool {
        (self.normal.dot(&point) - self.height).abs() <= self.slop
    }

    /// Whether a triangle and its three neighbours all lie in it.
    #[inline(always)]
    fn surrounds(&self, surface: Surface<'_>, triangle: u32) -> bool {
        let [a, b, c] = surface.corners(triangle);
        let fars = (surface.across(triangle, 0), surface.across(triangle, 1), surface.across(triangle, 2));
        let (Some(ab), Some(bc), Some(ca)) = fars else { return false };
        self.goes_on([a, b], ab) & self.goes_on([b, c], bc) & self.goes_on([c, a], ca)
    }

    /// A neighbour that is in the plane may still be folded back, and then the edge is a border.
    #[inline(always)]
    fn goes_on(&self, [from, to]: [Vec3; 2], far: Vec3) -> bool {
        self.holds(from) & self.holds(far) & ((to - from).cross(&self.normal).dot(&(far - from)) > 0.0)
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
        let up = normal * sign(normal.dot(&(pair.viewpoint - origin)));
        // A triangle under the corner of a solid that has sunk further would be nearer to pushing it sideways, and gives no point.
        if up.dot(&(pair.solid.support_in(pair.frame, -up).0 - origin)) - pair.solid.rounding() < -pair.margin {
            continue;
        }
        let (before, plane) = (triangles.len(), Plane { normal, height: normal.dot(&origin), slop });
        triangles.retain(|&own| !plane.surrounds(surface, own));
        planes.extend((triangles.len() < before).then_some((origin, up)));
    }
    for (origin, up) in planes {
        let (travel, swing) = pair.ahead();
        let (down, mut face) = (-pair.frame.local_vector(up), Face::default());
        pair.solid.face(down, &mut face);
        for corner in face.corners.iter().copied().chain([pair.solid.support(down).0]) {
            let corner = pair.frame.point(corner);
            let beneath =
                Aabb::of_points([corner, corner + travel].map(|point| point - up * up.dot(&(point - origin))));
            surface.unordered_triangles_in(search, &beneath.grown(2.0 * slop + swing), triangles);
        }
    }
}

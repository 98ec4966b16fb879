//! A convex solid against the triangles of a mesh or a height field.
//!
//! A triangle pushes a solid toward the side that its centre is on, and a one-sided triangle ignores a solid behind it.
//! But a thin solid's centre can be pressed or dropped just through. So the pair caches where the centre last was, and **a
//! solid that has sunk through a triangle, and still reaches it, is treated as if its centre had not**.

mod cull;
mod flats;
mod triangle;

use carom_geometry::{Convex, Surface};
use carom_math::{Aabb, Frame, Real, Vec3, sign};

use self::triangle::SurfacePair;
use crate::convex::Hints;
use crate::obstacle::with_normal;
use crate::outlook::Outlook;
use crate::tolerances::{CROSSING_SLOP, VIEWPOINT_HEIGHT};
use crate::workspace::Workspace;

impl Workspace {
    /// Adds the solid's points to the clusters. `retreat` is the offset from its centre to where that last was in front
    /// of the triangles. Returns that offset for the next query.
    pub(crate) fn collide_surface(
        &mut self,
        solid: Convex<'_>,
        piece: u32,
        frame: &Frame,
        (surface, materials): (Surface<'_>, &[u32]),
        (margin, outlook): (Real, Option<&Outlook>),
        (retreat, hints): (Vec3, &mut Hints),
    ) -> Vec3 {
        let centre = frame.point(solid.centre());
        let (earlier, has_one_material) = (centre + retreat, materials.is_empty());
        let pair = SurfacePair { solid, frame, surface, has_one_material, margin, outlook, viewpoint: centre, earlier };
        let before = (self.clusters.len(), *hints);
        if !self.gather(&pair, piece, hints) {
            return Vec3::zeros();
        }
        let Some(retreat) = self.offset_to_front(&pair) else { return Vec3::zeros() };
        self.clusters.truncate(before.0);
        *hints = before.1;
        self.gather(&SurfacePair { viewpoint: centre + retreat, ..pair }, piece, hints);
        retreat
    }

    /// Adds the points of each triangle near the solid to the clusters. Says whether the solid's centre has gone through
    /// the plane of some triangle.
    fn gather(&mut self, pair: &SurfacePair<'_>, piece: u32, hints: &mut Hints) -> bool {
        self.triangles.clear();
        let (travel, swing) = pair.ahead();
        let region = pair.solid.bounds(pair.frame).grown(pair.margin + swing).swept(travel);
        pair.surface.unordered_triangles_in(self.search, &region, &mut self.triangles);
        if pair.has_one_material {
            flats::thin_out(pair, self.search, &mut self.triangles);
        }
        cull::retain_near(pair, &mut self.triangles);
        self.triangles.sort_unstable();
        self.triangles.dedup();
        let mut gone_behind = false;
        for &index in &self.triangles {
            let part = index ^ piece.reverse_bits();
            gone_behind |=
                triangle::collide(pair, index, (part, hints), |normal, point| self.clusters.add(normal, point, part));
        }
        gone_behind
    }

    /// The shortest way from the centre to the front of the first triangle that it has just gone through, if any.
    fn offset_to_front(
        &mut self,
        &SurfacePair { solid, frame, surface, margin, viewpoint, earlier, .. }: &SurfacePair<'_>,
    ) -> Option<Vec3> {
        self.triangles.clear();
        surface.triangles_in(self.search, &Aabb::of_points([viewpoint, earlier]), &mut self.triangles);
        let crossings = self.triangles.iter().filter_map(|&index| {
            let corners @ [a, .., front] = with_normal(surface.corners(index))?;
            let normal = if surface.is_one_sided() { front } else { front * sign(front.dot(&(earlier - a))) };
            let (above, below) = (normal.dot(&(earlier - a)), normal.dot(&(a - viewpoint)));
            let fraction = (above >= 0.0 && below > 0.0).then(|| above / (above + below))?;
            let highest = normal.dot(&(solid.support_in(frame, normal).0 - a)) + solid.rounding();
            let through = triangle::is_over(
                &corners,
                earlier + (viewpoint - earlier) * fraction,
                CROSSING_SLOP * solid.inner_radius(),
            );
            (through && highest > -margin)
                .then(|| (fraction.to_bits(), normal * (below + VIEWPOINT_HEIGHT * solid.inner_radius())))
        });
        crossings.min_by_key(|&(fraction, _)| fraction).map(|(_, retreat)| retreat)
    }
}

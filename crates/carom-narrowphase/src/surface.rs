//! A convex solid against the triangles near it.
//!
//! A triangle is one-sided: it ignores a solid whose centre is behind it, which has passed it or came from the open
//! side. But a thin solid's centre can be pressed or dropped just through. So the pair remembers where the centre last
//! was on the open side, and **a solid that has sunk through a triangle, and still reaches it, is judged from there**.

use carom_geometry::{Convex, Surface};
use carom_math::{Aabb, Frame, Real, Vec3};

use crate::obstacle::with_normal;
use crate::triangle::{self, Approach};
use crate::{Workspace, cull};

/// The remembered centre is put back in front of the triangle by this share of the solid's size.
const IN_FRONT: Real = 0.5;
/// A crossing within this share of the size of a triangle counts, so that none slips between two.
const SEAM: Real = 1e-3;

impl Workspace {
    /// Adds the solid's points to the clusters. `retreat` leads from its centre to where that last was on the open
    /// side. Returns the retreat for the next query.
    pub(crate) fn collide_surface(
        &mut self,
        solid: Convex<'_>,
        piece: u32,
        frame: &Frame,
        surface: Surface<'_>,
        margin: Real,
        retreat: Vec3,
    ) -> Vec3 {
        let centre = frame.point(solid.centre());
        let approach = Approach { solid, frame, surface, margin, viewpoint: centre, earlier: centre + retreat };
        let before = self.clusters.len();
        if !self.gather(&approach, piece) {
            return Vec3::zeros();
        }
        let Some(retreat) = self.way_back(&approach) else { return Vec3::zeros() };
        self.clusters.truncate(before);
        self.gather(&Approach { viewpoint: centre + retreat, ..approach }, piece);
        retreat
    }

    /// Says whether the solid has gone behind the plane of some triangle.
    fn gather(&mut self, approach: &Approach<'_>, piece: u32) -> bool {
        self.triangles.clear();
        approach.surface.triangles_in(
            self.search,
            &approach.solid.bounds(approach.frame).grown(approach.margin),
            &mut self.triangles,
        );
        cull::retain_near(approach, &mut self.triangles);
        let mut gone_behind = false;
        for &index in &self.triangles {
            gone_behind |= triangle::collide(approach, index, |normal, point| {
                self.clusters.add(normal, point, index ^ (piece << 26))
            });
        }
        gone_behind
    }

    /// The shortest way from the centre to the front of the first triangle that it has just gone through, if any.
    fn way_back(
        &mut self,
        &Approach { solid, frame, surface, margin, viewpoint, earlier }: &Approach<'_>,
    ) -> Option<Vec3> {
        self.triangles.clear();
        surface.triangles_in(self.search, &Aabb::of_points([viewpoint, earlier]), &mut self.triangles);
        let crossings = self.triangles.iter().filter_map(|&index| {
            let corners @ [a, .., normal] = with_normal(surface.corners(index))?;
            let (above, below) = (normal.dot(&(earlier - a)), normal.dot(&(a - viewpoint)));
            let share = (above >= 0.0 && below > 0.0).then(|| above / (above + below))?;
            let highest = normal.dot(&(solid.support_in(frame, normal).0 - a)) + solid.rounding();
            let through =
                triangle::is_over(&corners, earlier + (viewpoint - earlier) * share, SEAM * solid.inner_radius());
            (through && highest > -margin)
                .then(|| (share.to_bits(), normal * (below + IN_FRONT * solid.inner_radius())))
        });
        crossings.min_by_key(|&(share, _)| share).map(|(_, retreat)| retreat)
    }
}

//! Sends a pair of shapes to the code for their forms: convex, several convex pieces, a plane or triangles.
//!
//! Two convex shapes give at most one patch. Where there are pieces or triangles, the points of all of them are
//! gathered and then clustered by their normals.

use carom_geometry::{Convex, ConvexHull, Form};
use carom_math::{Frame, Real, Vec3, min};

use crate::convex::{self, Cache, ConvexPair, Hints};
use crate::outlook::Outlook;
use crate::patch::Patch;
use crate::plane;
use crate::query::Query;
use crate::workspace::Workspace;

impl Workspace {
    /// Appends the patches between two shapes. Planes, meshes and height fields do not collide with each other.
    ///
    /// If it appends none, the result is a lower bound on the shapes' distance, measured along [`Cache::axis`] when
    /// that is not zero. `cache` should be the one from this pair's last query, or else the default.
    #[inline]
    pub fn collide(&mut self, query: &Query<'_>, cache: &mut Cache, patches: &mut Vec<Patch>) -> Real {
        self.collide_ahead(query, None, cache, patches)
    }

    /// As [`collide`](Self::collide), but given an outlook it finds the patches that the shapes will have in the coming
    /// step. Shapes beyond the margin get one if they will meet, and shapes within it get none if they will pass.
    ///
    /// If it appends none, the result is the margin plus how far the first shape may move before there could be one.
    #[inline]
    pub fn collide_ahead(
        &mut self,
        query: &Query<'_>,
        outlook: Option<&Outlook>,
        cache: &mut Cache,
        patches: &mut Vec<Patch>,
    ) -> Real {
        let Query { frame, margin, .. } = query;
        match (query.first.form(), query.second.form()) {
            (Form::Convex(first), Form::Convex(second)) => {
                self.collide_convex(&ConvexPair { first, second, frame }, (*margin, outlook), cache, patches)
            }
            (Form::Convex(first), Form::Plane(normal)) => {
                cache.axis = normal;
                plane::collide(&first, frame, normal, (*margin, outlook), patches)
            }
            (Form::Convex(first), second) => {
                self.collide_parts([first].into_iter(), second, (query, outlook), cache, patches)
            }
            (Form::Pieces(pieces), second) => {
                self.collide_parts(pieces.iter().map(ConvexHull::as_convex), second, (query, outlook), cache, patches)
            }
            (_, Form::Convex(_) | Form::Pieces(_)) => self.collide_reversed(query, patches),
            _ => Real::MAX,
        }
    }

    #[inline]
    fn collide_convex(
        &mut self,
        pair: &ConvexPair<'_>,
        (margin, outlook): (Real, Option<&Outlook>),
        cache: &mut Cache,
        patches: &mut Vec<Patch>,
    ) -> Real {
        match outlook {
            Some(outlook) => convex::collide_ahead(pair, (margin, outlook), cache, &mut self.epa, patches),
            None => convex::collide(pair, [margin; 2], cache, &mut self.epa, patches),
        }
    }

    /// Collides each convex part of the first shape with the second shape, and clusters the points into patches.
    fn collide_parts<'a>(
        &mut self,
        parts: impl Iterator<Item = Convex<'a>>,
        second: Form<'_>,
        (query @ &Query { ref frame, margin, materials, .. }, outlook): (&Query<'_>, Option<&Outlook>),
        cache: &mut Cache,
        patches: &mut Vec<Patch>,
    ) -> Real {
        // One centre is cached for all the pieces: each is taken to have moved as the first has.
        let (mut first_centre, mut retreat, mut hints) = (None, Vec3::zeros(), Hints::of(cache));
        let (start, mut radius, mut size) = (patches.len(), 0.0, Real::MAX);
        let reach = margin + outlook.map_or(0.0, Outlook::reach);
        let obstacle = second.solids().next().map(|_| query.second.bounds(&Frame::IDENTITY));
        for (number, first) in (0..).zip(parts) {
            (radius, size) = (first.rounding(), min(size, first.inner_radius()));
            let region = obstacle.map(|_| first.bounds(frame).grown(reach));
            if obstacle.zip(region).is_some_and(|(obstacle, region)| !obstacle.overlaps(&region)) {
                continue;
            }
            // Each piece's patches pass through the end of the caller's list on their way into the clusters.
            let mut gather = |workspace: &mut Self, second: Convex<'_>, second_number: u32| {
                let pair = ConvexPair { first, second, frame };
                workspace.collide_convex(&pair, (margin, outlook), &mut Cache::default(), patches);
                workspace.move_to_clusters(patches, start, (number << 16) | second_number);
            };
            match second {
                Form::Convex(second) => gather(self, second, 0),
                Form::Pieces(pieces) => {
                    let near = |(_, piece): &(u32, &ConvexHull)| {
                        region.is_some_and(|region| piece.as_convex().bounds(&Frame::IDENTITY).overlaps(&region))
                    };
                    for (second_number, piece) in (0..).zip(pieces).filter(near) {
                        gather(self, piece.as_convex(), second_number);
                    }
                }
                Form::Plane(normal) => {
                    plane::collide(&first, frame, normal, (margin, outlook), patches);
                    self.move_to_clusters(patches, start, number);
                }
                Form::Surface(surface) => {
                    let centre = *first_centre.get_or_insert_with(|| frame.point(first.centre()));
                    let moved_from = cache.open_side.map_or(Vec3::zeros(), |earlier| earlier - centre);
                    let own = self.collide_surface(
                        first,
                        number,
                        frame,
                        (surface, materials),
                        (margin, outlook),
                        (moved_from, &mut hints),
                    );
                    retreat = if own.norm_squared() > retreat.norm_squared() { own } else { retreat };
                }
            }
        }
        cache.open_side = first_centre.map(|centre| centre + retreat);
        hints.store(cache);
        self.clusters.drain_into([radius, size], materials, outlook, patches);
        margin
    }

    /// Moves the points of the patches from `start` on into the clusters.
    fn move_to_clusters(&mut self, patches: &mut Vec<Patch>, start: usize, part: u32) {
        for patch in patches.drain(start..) {
            patch.points.iter().for_each(|&point| self.clusters.add(patch.normal, point, part));
        }
    }

    /// Collides the shapes in the other order, and turns the patches back into this one.
    fn collide_reversed(&mut self, query: &Query<'_>, patches: &mut Vec<Patch>) -> Real {
        let start = patches.len();
        let gap = self.collide(&query.reversed(), &mut Cache::default(), patches);
        for patch in &mut patches[start..] {
            for point in &mut patch.points {
                point.core = query.frame.point(point.core - patch.normal * (patch.radius + point.separation));
            }
            (patch.normal, patch.radius) = (-query.frame.vector(patch.normal), 0.0);
        }
        gap
    }
}

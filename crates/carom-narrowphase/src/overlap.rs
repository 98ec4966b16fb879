//! Whether two shapes share any volume. No points are made, and triangles have two sides.

use carom_geometry::{Convex, Form};
use carom_math::{Frame, Real, Vec3, min};

use crate::convex::{Cache, ConvexPair};
use crate::query::Query;
use crate::workspace::Workspace;

impl Workspace {
    /// `None` if the shapes overlap. Otherwise a lower bound on their distance, measured along [`Cache::axis`] when
    /// that is not zero. The query's margin plays no part.
    pub fn gap(&mut self, query: &Query<'_>, cache: &mut Cache) -> Option<Real> {
        match (query.first.form(), query.second.form()) {
            (Form::Convex(first), second) => self.gap_to(first, &query.frame, second, cache),
            (Form::Pieces(pieces), second) => pieces.iter().try_fold(Real::MAX, |least, piece| {
                Some(min(least, self.gap_to(piece.as_convex(), &query.frame, second, &mut Cache::default())?))
            }),
            (_, Form::Convex(_) | Form::Pieces(_)) => self.gap(&query.reversed(), &mut Cache::default()),
            _ => Some(Real::MAX),
        }
    }

    fn gap_to(&mut self, first: Convex<'_>, frame: &Frame, second: Form<'_>, cache: &mut Cache) -> Option<Real> {
        let to = |second: Convex<'_>, cache: &mut Cache| ConvexPair { first, second, frame }.clear_gap(cache);
        match second {
            Form::Convex(second) => to(second, cache),
            Form::Pieces(pieces) => pieces
                .iter()
                .try_fold(Real::MAX, |least, piece| Some(min(least, to(piece.as_convex(), &mut Cache::default())?))),
            Form::Plane(normal) => {
                cache.axis = normal;
                let gap = normal.dot(&first.support_in(frame, -normal).0) - first.rounding();
                (gap > 0.0).then_some(gap)
            }
            Form::Surface(surface) => {
                self.triangles.clear();
                surface.triangles_in(self.search, &first.bounds(frame), &mut self.triangles);
                for &triangle in &self.triangles {
                    let [a, b, c] = surface.corners(triangle);
                    to(Convex::Triangle(&[a, b, c, Vec3::zeros()]), &mut Cache::default())?;
                }
                // Nothing is known of the triangles just outside the box.
                Some(0.0)
            }
        }
    }
}

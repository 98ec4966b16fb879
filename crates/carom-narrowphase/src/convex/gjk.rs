//! The distance between two cores, by the method of Gilbert, Johnson and Keerthi, started from a cached simplex.

use carom_geometry::Convex;
use carom_math::{Real, Vec3, direction, l1_norm};

use super::simplex::{Simplex, Vertex};
use super::{Cache, ConvexPair, NO_VERTEX};

/// Polyhedra finish in a handful of steps. Cylinders only converge.
const MAX_STEPS: usize = 32;
/// The search ends when its bounds on the distance agree to this share.
const CONVERGED: Real = 1e-5;
/// Out of reach, it ends when the lower bound is this share of the upper: a fair axis lets the pair rest for longer.
/// A triangle's axis is not kept, so there any will do.
const FAIR_AXIS: Real = 0.8;
/// The rounding of single precision, as a share of a coordinate.
pub(super) const ROUNDING: Real = 2e-7;

/// Two cores that are apart.
#[derive(Clone, Copy, Debug)]
pub(super) struct Apart {
    pub(super) normal: Vec3,
    /// Along the normal, with the first core where it really is.
    pub(super) gap: Real,
    pub(super) on_first: Vec3,
}

impl ConvexPair<'_> {
    #[inline(always)]
    fn farthest_against(&self, normal: Vec3, shift: Vec3) -> Vertex {
        let ((on_first, first), (on_second, second)) = (self.first_support(-normal), self.second.support(normal));
        Vertex { difference: on_first - on_second + shift, on_first, numbers: [first, second] }
    }

    #[inline(always)]
    fn recalled(&self, numbers: [u16; 2], shift: Vec3) -> Option<Vertex> {
        let on_first = self.frame.point(self.first.vertex(numbers[0])?);
        Some(Vertex { difference: on_first - self.second.vertex(numbers[1])? + shift, on_first, numbers })
    }

    /// The nearest points with the first core moved by `shift`, or `None` if the cores then overlap.
    ///
    /// It may stop early once the gap is known to exceed `reach`.
    pub(super) fn gjk(&self, shift: Vec3, reach: Real, cache: &mut Cache) -> Option<Apart> {
        let [a, b, c] = cache.simplex;
        let mut simplex = match (self.recalled(a, shift), self.recalled(b, shift), self.recalled(c, shift)) {
            (Some(a), Some(b), Some(c)) => Simplex::triangle(a, b, c),
            (Some(a), Some(b), None) => Simplex::segment(a, b),
            (Some(a), None, _) => Simplex::point(a),
            (None, ..) => Simplex::point(self.farthest_against(cache.axis, shift)),
        };

        let mut steps = 0;
        let (normal, gap) = loop {
            let (normal, distance) = direction(simplex.nearest)?;
            let new = self.farthest_against(normal, shift);
            let gap = normal.dot(&new.difference);
            let noise = ROUNDING * l1_norm(new.difference);
            let out_of_reach =
                gap > reach && (gap > FAIR_AXIS * distance || matches!(self.second, Convex::Triangle(_)));
            if out_of_reach || distance - gap <= CONVERGED * distance + noise || steps == MAX_STEPS {
                break (normal, gap);
            }
            let next = simplex.with(new);
            match next.filter(|next| next.nearest.norm_squared() < simplex.nearest.norm_squared()) {
                Some(next) => simplex = next,
                // Rounding has stopped the progress. The last axis stands if it separates the cores.
                None => break (normal, gap),
            }
            steps += 1;
        };
        if gap <= 0.0 {
            return None;
        }
        for (index, numbers) in cache.simplex.iter_mut().enumerate() {
            *numbers = if index < simplex.count { simplex.vertices[index].numbers } else { [NO_VERTEX; 2] };
        }
        Some(Apart { normal, gap: gap - normal.dot(&shift), on_first: simplex.on_first() })
    }
}

//! The distance between two cores, by the method of Gilbert, Johnson and Keerthi, started from a cached simplex.

use carom_geometry::Convex;
use carom_math::{Real, Vec3, direction, l1_norm, min};

use super::ConvexPair;
use super::cache::{Cache, NO_VERTEX};
use super::simplex::{Simplex, Vertex, Vertices};
use crate::tolerances::{GJK_CONVERGENCE, GJK_EARLY_EXIT, GJK_MAX_ITERATIONS, ROUNDING};

/// Two cores that are apart.
#[derive(Clone, Copy, Debug)]
pub(super) struct Separation {
    pub(super) normal: Vec3,
    /// Along the normal, with the first core where it really is.
    pub(super) gap: Real,
    pub(super) on_first: Vec3,
}

impl ConvexPair<'_> {
    #[inline(always)]
    fn support_vertex(&self, toward: Vec3, shift: Vec3) -> Vertex {
        let ((on_first, first), (on_second, second)) = (self.first_support(-toward), self.second.support(toward));
        Vertex { difference: on_first - on_second + shift, on_first, numbers: [first, second] }
    }

    #[inline(always)]
    fn cached_vertex(&self, numbers: [u16; 2], shift: Vec3) -> Option<Vertex> {
        let on_first = self.frame.point(self.first.vertex(numbers[0])?);
        Some(Vertex { difference: on_first - self.second.vertex(numbers[1])? + shift, on_first, numbers })
    }

    /// The nearest points with the first core moved by `shift`, or `None` if the cores then overlap.
    ///
    /// It may stop early once the gap is known to exceed `reach`.
    pub(super) fn gjk(&self, shift: Vec3, reach: Real, cache: &mut Cache) -> Option<Separation> {
        // Each arm has its own copy of the search, in which no support function is looked up.
        macro_rules! specialised {
            ($($first:ident $second:ident),*) => {
                match (self.first, self.second) {
                    $((Convex::$first(first), Convex::$second(second)) => {
                        let (first, second) = (Convex::$first(first), Convex::$second(second));
                        ConvexPair { first, second, frame: self.frame }.search(shift, reach, cache)
                    })*
                    _ => self.search(shift, reach, cache),
                }
            };
        }
        specialised!(Hull Hull, Hull Triangle, Cuboid Triangle, Capsule Triangle)
    }

    #[inline(always)]
    fn search(&self, shift: Vec3, reach: Real, cache: &mut Cache) -> Option<Separation> {
        let mut vertices = Vertices::new();
        for numbers in cache.simplex {
            let Some(vertex) = self.cached_vertex(numbers, shift) else { break };
            vertices.push(vertex);
        }
        if vertices.is_empty() {
            vertices.push(self.support_vertex(cache.axis, shift));
        }
        let mut simplex = Simplex::of(&vertices);
        let (mut iterations, size, is_triangle) = (0, self.size(), self.second.inner_radius() == Real::INFINITY);
        let (normal, gap) = loop {
            let (normal, distance) = direction(simplex.nearest)?;
            // The search need not wait for the square root.
            let new = self.support_vertex(simplex.nearest, shift);
            let gap = normal.dot(&new.difference);
            let noise = ROUNDING * l1_norm(new.difference);
            // The axis of a triangle, whose inner radius is infinite, is not cached, so there any bound will do.
            let out_of_reach = gap > reach && (gap > GJK_EARLY_EXIT * distance || is_triangle);
            if out_of_reach
                || distance - gap <= GJK_CONVERGENCE * min(distance, size) + noise
                || iterations == GJK_MAX_ITERATIONS
            {
                break (normal, gap);
            }
            let next = simplex.with(&mut vertices, new);
            match next.filter(|next| next.nearest.norm_squared() < simplex.nearest.norm_squared()) {
                Some(next) => simplex = next,
                // Rounding has stopped the progress. The last axis stands if it separates the cores.
                None => break (normal, gap),
            }
            iterations += 1;
        };
        if gap <= 0.0 {
            return None;
        }
        for (index, numbers) in cache.simplex.iter_mut().enumerate() {
            *numbers = if index < simplex.count { vertices[simplex.corners[index]].numbers } else { [NO_VERTEX; 2] };
        }
        Some(Separation { normal, gap: gap - normal.dot(&shift), on_first: simplex.on_first(&vertices) })
    }
}

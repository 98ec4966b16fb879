//! For scene queries: how far a solid is from a shape, and how far it can move along a line. Triangles have two sides.

use carom_bvh::{BoxDistance, FixedBox, SweptBox};
use carom_core::NONE;
use carom_geometry::{Convex, Form};
use carom_math::{Aabb, Frame, Real, Vec3, l1_norm, max, min, sign};

use crate::convex::{self, Cache, ConvexPair, Epa, Nearest};
use crate::obstacle::{Obstacle, with_normal};
use crate::query::Query;
use crate::spot::Spot;
use crate::tolerances::{
    CAST_HEAD_ON_COS, CAST_MAX_ITERATIONS, CAST_ROUNDING, CAST_SLIDING_COS, CAST_TOLERANCE, UNBOUNDED_MARGIN,
};
use crate::workspace::Workspace;

/// A distance, and where the obstacle is met.
type Hit = (Real, Spot);

/// One convex part of each shape.
struct PartQuery<'a> {
    solid: Convex<'a>,
    obstacle: Obstacle<'a>,
    cache: Cache,
    epa: &'a mut Epa,
}

impl PartQuery<'_> {
    fn gap(&mut self, frame: &Frame) -> Hit {
        let first = self.solid;
        let lowest = |normal: Vec3| first.support_in(frame, -normal).0;
        let Nearest { normal, separation, core } = match self.obstacle {
            Obstacle::Solid(second) => {
                convex::nearest(&ConvexPair { first, second, frame }, UNBOUNDED_MARGIN, &mut self.cache, self.epa)
            }
            Obstacle::Plane(normal) => {
                Nearest { normal, separation: normal.dot(&lowest(normal)) - first.rounding(), core: lowest(normal) }
            }
            Obstacle::Triangle(corners @ &[a, .., normal]) => {
                let facing = normal * sign(normal.dot(&(frame.point(first.centre()) - a)));
                let pair = ConvexPair { first, second: Convex::Triangle(corners), frame };
                pair.nearest_to_triangle(
                    UNBOUNDED_MARGIN,
                    facing.dot(&(lowest(facing) - a)),
                    &mut pair.start_at_triangle(facing),
                )
            }
        };
        (separation, Spot { position: core - normal * (first.rounding() + separation), normal, triangle: NONE })
    }

    /// The gap is a convex function of the distance moved, so Newton's method closes it from below.
    fn travel(&mut self, start: &Frame, along: Vec3, limit: Real, free_to_leave: bool) -> Option<Hit> {
        let (mut moved, mut steps) = (0.0, 0);
        loop {
            let frame = Frame { origin: start.origin + along * moved, ..*start };
            let (gap, spot) = self.gap(&frame);
            let closing = -along.dot(&spot.normal);
            let tolerance =
                CAST_TOLERANCE * self.solid.inner_radius() + CAST_ROUNDING * (l1_norm(frame.origin) + moved);
            if moved == 0.0 && gap <= 0.0 && !free_to_leave {
                // The depth lets the deepest of a mesh's triangles give the normal.
                return Some((gap, spot));
            }
            if closing <= if free_to_leave && gap <= tolerance { CAST_SLIDING_COS } else { 0.0 } {
                return None;
            }
            let onward = max(moved + gap / closing, 0.0);
            if gap <= tolerance || steps == CAST_MAX_ITERATIONS {
                return Some((if closing > CAST_HEAD_ON_COS { onward } else { moved }, spot));
            }
            (moved, steps) = (
                Some(onward).filter(|&onward| onward <= min(limit + tolerance / CAST_HEAD_ON_COS, UNBOUNDED_MARGIN))?,
                steps + 1,
            );
        }
    }
}

impl Workspace {
    /// The gap between a solid first shape and the second, if it is no more than the query's margin, and the second's
    /// nearest point, in its frame. Where they overlap, it is minus the depth of the deepest convex parts.
    pub fn distance(&mut self, query: &Query<'_>) -> Option<(Real, Spot)> {
        self.nearest_hit(query, |bounds| FixedBox::new(&bounds), |part, _| Some(part.gap(&query.frame)))
    }

    /// How far a solid first shape can move along a unit direction before it meets the second, if that is no more than
    /// the query's margin, and where. If it is `free_to_leave`, a touch at the start counts only if it would deepen.
    pub fn travel(&mut self, query: &Query<'_>, along: Vec3, free_to_leave: bool) -> Option<(Real, Spot)> {
        let swept_box = |bounds| SweptBox::new(&bounds, along);
        self.nearest_hit(query, swept_box, |part, limit| {
            part.travel(&query.frame, along, max(limit, 0.0), free_to_leave)
        })
        .map(|(distance, spot)| (max(distance, 0.0), spot))
    }

    /// The nearest hit between any two convex parts. Of equal ones, that with the lowest triangle.
    fn nearest_hit<S: BoxDistance>(
        &mut self,
        query: &Query<'_>,
        metric: impl Fn(Aabb) -> S,
        measure: impl Fn(&mut PartQuery<'_>, Real) -> Option<Hit>,
    ) -> Option<Hit> {
        let mut best: Option<Hit> = None;
        for solid in query.first.form().solids() {
            let mut offer = |obstacle: Obstacle<'_>, triangle: u32| {
                let limit = best.map_or(query.margin, |(distance, _)| distance);
                let mut part = PartQuery { solid, obstacle, cache: Cache::default(), epa: &mut self.epa };
                let beats = |&(distance, _): &Hit| match best {
                    Some((shortest, spot)) => (distance, triangle) < (shortest, spot.triangle),
                    None => distance <= limit,
                };
                best = measure(&mut part, limit)
                    .filter(beats)
                    .map(|(distance, spot)| (distance, Spot { triangle, ..spot }))
                    .or(best);
                best.map_or(limit, |(distance, _)| max(distance, 0.0))
            };
            match query.second.form() {
                Form::Plane(normal) => _ = offer(Obstacle::Plane(normal), NONE),
                Form::Surface(surface) => {
                    let (bounds, mut limit) =
                        (solid.bounds(&query.frame).grown(CAST_TOLERANCE * solid.inner_radius()), query.margin);
                    surface.visit_nearest_first(&metric(bounds), limit, |triangle| {
                        if let Some(corners) = with_normal(surface.corners(triangle)) {
                            limit = offer(Obstacle::Triangle(&corners), triangle);
                        }
                        limit
                    });
                }
                second => second.solids().for_each(|other| _ = offer(Obstacle::Solid(other), NONE)),
            }
        }
        best
    }
}

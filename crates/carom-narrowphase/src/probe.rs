//! For scene queries: how far a solid is from a shape, and how far it can move along a line. Triangles have two sides.

use carom_bvh::{BoxDistance, FixedBox, SweptBox};
use carom_core::NONE;
use carom_geometry::{Convex, Form};
use carom_math::{Aabb, Frame, Real, Vec3, l1_norm, max, min, sign};

use crate::convex::{self, ConvexPair, Nearest, Penetration};
use crate::obstacle::{Obstacle, with_normal};
use crate::{Cache, Query, Spot, Workspace};

/// A margin that no gap reaches, so that every distance is exact.
const EXACT: Real = 1e12;
/// A moving solid has arrived when its gap is below this share of its size, plus the rounding of its position.
const ARRIVED: Real = 1e-4;
const DRIFT: Real = 4e-7;
/// Each step at least halves what is left, even at a graze.
const MAX_STEPS: usize = 32;
/// A solid that is free to leave may also close at this share of its speed, so that it can slide along what it touches.
const SLIDING: Real = 1e-3;
/// Closing at more than this share, the last of the gap can be crossed in one step.
const HEAD_ON: Real = 0.05;

/// A distance, and where the obstacle is met.
type Reading = (Real, Spot);

/// One convex part of each shape.
struct Prober<'a> {
    solid: Convex<'a>,
    obstacle: Obstacle<'a>,
    cache: Cache,
    penetration: &'a mut Penetration,
}

impl Prober<'_> {
    fn gap(&mut self, frame: &Frame) -> Reading {
        let first = self.solid;
        let lowest = |normal: Vec3| first.support_in(frame, -normal).0;
        let Nearest { normal, separation, core } = match self.obstacle {
            Obstacle::Solid(second) => {
                convex::nearest(&ConvexPair { first, second, frame }, EXACT, &mut self.cache, self.penetration)
            }
            Obstacle::Plane(normal) => {
                Nearest { normal, separation: normal.dot(&lowest(normal)) - first.rounding(), core: lowest(normal) }
            }
            Obstacle::Triangle(corners @ &[a, .., normal]) => {
                let facing = normal * sign(normal.dot(&(frame.point(first.centre()) - a)));
                let pair = ConvexPair { first, second: Convex::Triangle(corners), frame };
                pair.nearest_to_triangle(EXACT, facing.dot(&(lowest(facing) - a)), &mut pair.start_at_triangle(facing))
            }
        };
        (separation, Spot { position: core - normal * (first.rounding() + separation), normal, triangle: NONE })
    }

    /// The gap is a convex function of the distance moved, so Newton's method closes it from below.
    fn travel(&mut self, start: &Frame, along: Vec3, limit: Real, free_to_leave: bool) -> Option<Reading> {
        let (mut moved, mut steps) = (0.0, 0);
        loop {
            let frame = Frame { origin: start.origin + along * moved, ..*start };
            let (gap, spot) = self.gap(&frame);
            let closing = -along.dot(&spot.normal);
            let tolerance = ARRIVED * self.solid.inner_radius() + DRIFT * (l1_norm(frame.origin) + moved);
            if moved == 0.0 && gap <= 0.0 && !free_to_leave {
                return Some((0.0, spot));
            }
            if closing <= if free_to_leave && gap <= tolerance { SLIDING } else { 0.0 } {
                return None;
            }
            let onward = max(moved + gap / closing, 0.0);
            if gap <= tolerance || steps == MAX_STEPS {
                return Some((if closing > HEAD_ON { onward } else { moved }, spot));
            }
            (moved, steps) =
                (Some(onward).filter(|&onward| onward <= min(limit + tolerance / HEAD_ON, EXACT))?, steps + 1);
        }
    }
}

impl Workspace {
    /// The gap between a solid first shape and the second, if it is no more than the query's margin, and the second's
    /// nearest point, in its frame. Where they overlap, it is minus the depth of the deepest convex parts.
    pub fn distance(&mut self, query: &Query<'_>) -> Option<(Real, Spot)> {
        self.least(query, |bounds| FixedBox::new(&bounds), |prober, _| Some(prober.gap(&query.frame)))
    }

    /// How far a solid first shape can move along a unit direction before it meets the second, if that is no more than
    /// the query's margin, and where. If it is `free_to_leave`, a touch at the start counts only if it would deepen.
    pub fn travel(&mut self, query: &Query<'_>, along: Vec3, free_to_leave: bool) -> Option<(Real, Spot)> {
        let beam = |bounds| SweptBox::new(&bounds, along);
        self.least(query, beam, |prober, limit| prober.travel(&query.frame, along, limit, free_to_leave))
    }

    /// The least reading between any two parts. Of equal ones, that with the lowest triangle.
    fn least<S: BoxDistance>(
        &mut self,
        query: &Query<'_>,
        metric: impl Fn(Aabb) -> S,
        read: impl Fn(&mut Prober<'_>, Real) -> Option<Reading>,
    ) -> Option<Reading> {
        let mut best: Option<Reading> = None;
        for solid in query.first.form().solids() {
            let mut offer = |obstacle: Obstacle<'_>, triangle: u32| {
                let limit = best.map_or(query.margin, |(distance, _)| distance);
                let mut prober =
                    Prober { solid, obstacle, cache: Cache::default(), penetration: &mut self.penetration };
                let beats = |&(distance, _): &Reading| match best {
                    Some((least, spot)) => (distance, triangle) < (least, spot.triangle),
                    None => distance <= limit,
                };
                best = read(&mut prober, limit)
                    .filter(beats)
                    .map(|(distance, spot)| (distance, Spot { triangle, ..spot }))
                    .or(best);
                best.map_or(limit, |(distance, _)| max(distance, 0.0))
            };
            match query.second.form() {
                Form::Plane(normal) => _ = offer(Obstacle::Plane(normal), NONE),
                Form::Surface(surface) => {
                    let (bounds, mut limit) =
                        (solid.bounds(&query.frame).grown(ARRIVED * solid.inner_radius()), query.margin);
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

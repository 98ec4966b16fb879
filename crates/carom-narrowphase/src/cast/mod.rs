//! Moving shapes: the time of impact of two rigid motions, here and in [`advance`], and the distances and straight
//! shape casts of scene queries, in [`linear`].
//!
//! A shape with pieces or triangles is cast one convex part at a time, and the earliest impact stands.

mod advance;
mod ball;
mod glide;
mod linear;

use carom_geometry::{Convex, Form, Geometry, Sphere, Surface};
use carom_math::{Aabb, Frame, Pose, Real, Rotation, max, min, pose};

use self::advance::Advancer;
pub use self::ball::Foregone;
pub use self::glide::Glide;
use crate::convex::Cache;
use crate::obstacle::{Obstacle, with_normal};
use crate::patch::Patch;
use crate::query::Query;
use crate::spot::Spot;
use crate::tolerances::{MAX_PATH_SEGMENTS, PATH_SEGMENT_RADII, TOI_DEEP, TOI_SUNK};
use crate::workspace::Workspace;

/// The input of a time-of-impact query: two shapes on moving bodies.
#[derive(Clone, Copy, Debug)]
pub struct Cast<'a> {
    /// The first must be a solid.
    pub shapes: [&'a Geometry; 2],
    /// Where each is on its body.
    pub locals: [Pose; 2],
    /// How each body moves.
    pub glides: [Glide; 2],
    /// For how long, in seconds.
    pub duration: Real,
    /// They meet when their gap falls to this, in metres.
    pub distance: Real,
    /// Whether they are to be kept apart. If so, shapes that start in contact meet when they go deeper, and a
    /// [graze](crate::graze_depth) does not count, so that one can slide on the other. If not, any overlap counts but one
    /// that is there from the start.
    pub solid: bool,
}

/// How slight an overlap of solid shapes counts as an impact.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Sensitivity {
    /// Any that is deeper than a graze, or would come to be if the motion went on.
    Gentle,
    /// Any that is deeper than a graze.
    Plain,
    /// Only one that takes a shape's centre near the surface.
    Deep,
    /// Only one that the middle of the first shape reaches. It suits shapes that a solver holds apart, since the chord of
    /// the arc on which a body rolls over an edge dips into the surface.
    Core,
    /// As [`Deep`](Self::Deep), or one that ends deeper than a solver would leave it. A blow can bring down a corner that was too
    /// far off to be in the solver's manifold, and a fast turn takes a corner off the line along which the solver holds it.
    DeepOrEnd,
    /// As [`Core`](Self::Core), or one that ends so.
    CoreOrEnd,
}

impl Sensitivity {
    fn checks_end(self) -> bool {
        matches!(self, Self::DeepOrEnd | Self::CoreOrEnd)
    }

    /// The least travel that can make an impact of a pair that a solver holds apart, as a share of a deep overlap.
    #[doc(hidden)]
    #[inline]
    pub fn share_of_deep(self) -> Real {
        if self.checks_end() { TOI_SUNK / TOI_DEEP } else { 1.0 }
    }
}

/// When two moving shapes first meet.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TimeOfImpact {
    /// In seconds.
    pub time: Real,
    /// Points within this distance of touching, in metres, touch as well as the cast can tell.
    pub skin: Real,
    /// Whether the search gave up. The shapes are clear until that time, and nothing is known of later.
    pub gave_up: bool,
}

impl Cast<'_> {
    /// A shape's pose at a time, with the origin where the second body started, which keeps the precision.
    #[inline(always)]
    fn pose(&self, side: usize, time: Real) -> Pose {
        let mut glide = self.glides[side];
        glide.start.translation.vector -= self.glides[1].start.translation.vector;
        glide.at(time) * self.locals[side]
    }

    /// Where the first shape is at a time, in the second's frame.
    pub fn frame(&self, time: Real) -> Frame {
        Frame::from(self.pose(1, time).inv_mul(&self.pose(0, time)))
    }
}

impl Workspace {
    /// When the shapes first meet, if they do. A one-sided triangle is met only from its front.
    pub fn cast(&mut self, cast: &Cast<'_>) -> Option<TimeOfImpact> {
        self.cast_with(cast, Sensitivity::Plain)
    }

    /// As [`cast`](Self::cast), which has the plain sensitivity.
    pub fn cast_with(&mut self, cast: &Cast<'_>, sensitivity: Sensitivity) -> Option<TimeOfImpact> {
        let solids = || cast.shapes[0].form().solids();
        if sensitivity.checks_end() && self.ends_sunk(cast) {
            return self.cast(cast);
        } else if !matches!(sensitivity, Sensitivity::Core | Sensitivity::CoreOrEnd) {
            return solids().fold(None, |known, solid| self.cast_solid(cast, sensitivity, solid, known));
        }
        let core_hit = solids().find_map(|solid| {
            let core = Convex::Sphere(Sphere { radius: (1.0 - TOI_DEEP) * solid.inner_radius() });
            let locals = [cast.locals[0] * pose(solid.centre(), Rotation::identity()), cast.locals[1]];
            self.cast_solid(
                &Cast { locals, distance: min(cast.distance, 0.0), ..*cast },
                Sensitivity::Plain,
                core,
                None,
            )
        });
        core_hit.and_then(|_| self.cast(cast))
    }

    fn ends_sunk(&mut self, cast: &Cast<'_>) -> bool {
        let solids = cast.shapes.iter().flat_map(|shape| shape.form().solids());
        let depth = TOI_SUNK * solids.fold(Real::MAX, |least, solid| min(solid.inner_radius(), least));
        let mut patches = std::mem::take(&mut self.patches);
        let mut overlap_at = |time: Real| {
            self.patches_at(cast, TimeOfImpact { time, skin: 0.0, gave_up: false }, &mut patches);
            let points = patches.iter().flat_map(|patch| &patch.points);
            points.fold(0.0, |most, point| max(cast.distance - point.separation, most))
        };
        let at_end = overlap_at(cast.duration);
        let is_sunk = at_end > depth && at_end > overlap_at(0.0);
        self.patches = patches;
        is_sunk
    }

    /// Replaces `patches` with those that the shapes have where a cast ended. Returns the frame that they are in.
    pub fn patches_at(&mut self, cast: &Cast<'_>, impact: TimeOfImpact, patches: &mut Vec<Patch>) -> Frame {
        let ([first, second], frame) = (cast.shapes, cast.frame(impact.time));
        patches.clear();
        self.collide(
            &Query { first, second, frame, margin: cast.distance + impact.skin, materials: &[] },
            &mut Cache::default(),
            patches,
        );
        Frame::from(cast.glides[1].at(impact.time) * cast.locals[1])
    }

    /// When the shapes first meet, and the middle of the deepest patch that they have then.
    pub fn first_touch(&mut self, cast: &Cast<'_>, patches: &mut Vec<Patch>) -> Option<(Real, Spot)> {
        let impact = self.cast(cast)?;
        let frame = self.patches_at(cast, impact, patches);
        Some((impact.time, patches.first()?.middle(&frame)))
    }

    fn cast_solid(
        &mut self,
        cast: &Cast<'_>,
        sensitivity: Sensitivity,
        solid: Convex<'_>,
        known: Option<TimeOfImpact>,
    ) -> Option<TimeOfImpact> {
        let mut against =
            |known, obstacle| Advancer::new(cast, sensitivity, solid, obstacle).advance(0.0, known, &mut self.epa);
        match cast.shapes[1].form() {
            Form::Plane(normal) => against(known, Obstacle::Plane(normal)),
            Form::Surface(surface) => self.cast_at_surface(cast, sensitivity, solid, surface, known),
            other => other.solids().fold(known, |known, other| against(known, Obstacle::Solid(other))),
        }
    }

    fn cast_at_surface(
        &mut self,
        cast: &Cast<'_>,
        sensitivity: Sensitivity,
        solid: Convex<'_>,
        surface: Surface<'_>,
        known: Option<TimeOfImpact>,
    ) -> Option<TimeOfImpact> {
        let corners = |triangle| with_normal(surface.corners(triangle));
        // A solid that has sunk into a floor must not trip on the floor's next triangle.
        self.triangles.clear();
        surface.triangles_in(
            self.search,
            &solid.bounds(&cast.frame(0.0)).grown(cast.distance.abs()),
            &mut self.triangles,
        );
        let near = self.triangles.iter().filter_map(|&triangle| corners(triangle));
        let gaps = near.map(|corners| {
            Advancer::new(cast, sensitivity, solid, Obstacle::Triangle(&corners)).starting_gap(&mut self.epa)
        });
        let initial_overlap = gaps.fold(0.0, min);

        self.gather_along(cast, solid, surface);
        let on_the_way = self.triangles.iter().filter_map(|&triangle| corners(triangle));
        on_the_way.fold(known, |known, corners| {
            Advancer::new(cast, sensitivity, solid, Obstacle::Triangle(&corners)).advance(
                initial_overlap,
                known,
                &mut self.epa,
            )
        })
    }

    /// Replaces the list of triangles with those near the solid's path.
    fn gather_along(&mut self, cast: &Cast<'_>, solid: Convex<'_>, surface: Surface<'_>) {
        let [first, second] = cast.glides;
        let (size, centre) =
            (solid.core_radius() + solid.rounding(), Frame::from(cast.locals[0]).point(solid.centre()));
        let travel = (first.linear - second.linear).norm() * cast.duration;
        let segments = min(travel / (PATH_SEGMENT_RADII * size), MAX_PATH_SEGMENTS) as u32 + 1;
        let (time, apart) = (
            cast.duration / segments as Real,
            (first.start.translation.vector - second.start.translation.vector).norm(),
        );
        // Between two samples a turning point strays from their chord by no more than half its arc, or than its diameter.
        let stray = |turn: Real, radius: Real| min(0.5 * turn, 2.0) * radius;
        let reach = size + cast.distance.abs() + stray(first.angular.norm() * time, centre.norm());
        let reach = reach + stray(second.angular.norm() * time, apart + travel + centre.norm());
        self.triangles.clear();
        let mut from = cast.frame(0.0).point(solid.centre());
        for segment in 1..=segments {
            let to = cast.frame(time * segment as Real).point(solid.centre());
            surface.triangles_in(self.search, &Aabb::of_points([from, to]).grown(reach), &mut self.triangles);
            from = to;
        }
        self.triangles.sort_unstable();
        self.triangles.dedup();
    }
}

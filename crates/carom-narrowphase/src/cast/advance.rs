//! Conservative advancement, after Mirtich, for one convex solid against one convex obstacle.
//!
//! A gap along any axis, and a bound on how fast it can close, say for how long the two stay clear. The steps aim a
//! little *into* the obstacle, so that a sample soon lands there, which brackets the time of impact; and so that
//! shapes that slide or roll in contact still make headway.

use carom_geometry::{Convex, Form};
use carom_math::{Frame, Real, Rotation, Vec3, max, min};

use super::{Cast, Sensitivity, TimeOfImpact};
use crate::convex::{self, Cache, ConvexPair, Epa};
use crate::obstacle::Obstacle;
use crate::path::graze_depth;
use crate::tolerances::{
    EXACT_FACE_COS, PATH_MIN_LENGTH, TOI_COARSE_DEPTH, TOI_DEEP, TOI_FINE_DEPTH, TOI_FINE_ITERATIONS,
    TOI_GENTLE_CLOSING, TOI_GENTLE_STEPS, TOI_MAX_ITERATIONS, TOI_MAX_REFINEMENTS, TOI_MIN_CLOSING, TOI_PRECISION,
    TOI_STEEP_COS,
};

/// A bound on how the turning of its body moves a solid's core.
#[derive(Clone, Copy, Default)]
struct AngularBound {
    /// The speed of its fastest point, in m/s, leaving out any spin about an axis of symmetry.
    speed: Real,
    /// How far the core reaches from the body's origin, in metres.
    reach: Real,
}

impl AngularBound {
    fn new(cast: &Cast<'_>, side: usize, solid: Convex<'_>) -> Self {
        let (glide, local) = (&cast.glides[side], &cast.locals[side]);
        if glide.angular == Vec3::zeros() {
            return Self::default();
        }
        let (spin, centre) =
            (glide.start.rotation.inverse() * glide.angular, Frame::from(*local).point(solid.centre()));
        // A spin about an axis of symmetry moves no part of the outline.
        let effective_spin =
            if solid.is_symmetric_about_y() { spin.cross(&(local.rotation * Vec3::y())) } else { spin };
        let radius = solid.core_radius();
        Self { speed: spin.cross(&centre).norm() + effective_spin.norm() * radius, reach: centre.norm() + radius }
    }
}

/// The two shapes at one time.
#[derive(Clone, Copy)]
struct Sample {
    time: Real,
    /// The gap less the cast's distance, in metres. If it is wide, it may be only a lower bound.
    gap: Real,
    /// The direction of the gap, in the world frame.
    axis: Vec3,
    /// How much nearer the first solid could come by turning alone.
    turning_reach: Real,
    /// Whether the solid's centre is behind a one-sided triangle.
    behind: bool,
}

/// The search for one convex solid's time of impact with one convex obstacle.
pub(super) struct Advancer<'a> {
    cast: &'a Cast<'a>,
    solid: Convex<'a>,
    obstacle: Obstacle<'a>,
    angular_bounds: [AngularBound; 2],
    size: Real,
    skin: Real,
    /// An overlap up to this deep is no impact, in metres.
    graze: Real,
    is_gentle: bool,
    is_one_sided: bool,
    cache: Cache,
    /// If no turn matters: the frame at the start, the velocity of its origin, and the second shape's rotation.
    straight: Option<(Frame, Vec3, Rotation)>,
}

impl<'a> Advancer<'a> {
    pub(super) fn new(cast: &'a Cast<'a>, sensitivity: Sensitivity, solid: Convex<'a>, obstacle: Obstacle<'a>) -> Self {
        let extent = |solid: Convex<'_>| solid.core_radius() + solid.rounding();
        let (size, angular_bound) = match obstacle {
            Obstacle::Solid(other) => (
                if extent(other) < extent(solid) { other } else { solid }.inner_radius(),
                AngularBound::new(cast, 1, other),
            ),
            Obstacle::Plane(_) => (solid.inner_radius(), AngularBound::default()),
            Obstacle::Triangle(corners) => {
                (solid.inner_radius(), AngularBound::new(cast, 1, Convex::Triangle(corners)))
            }
        };
        let (skin, is_gentle) = (graze_depth(size), sensitivity == Sensitivity::Gentle);
        let graze = match sensitivity {
            _ if !cast.solid => 0.0,
            Sensitivity::Gentle | Sensitivity::Plain => skin,
            _ => TOI_DEEP * size,
        };
        let is_one_sided = matches!(cast.shapes[1].form(), Form::Surface(surface) if surface.is_one_sided());
        let (angular_bounds, [first, second]) = ([AngularBound::new(cast, 0, solid), angular_bound], &cast.glides);
        let is_centred_ball = solid.has_point_core() && angular_bounds[0].speed == 0.0;
        let straight =
            (second.angular == Vec3::zeros() && (first.angular == Vec3::zeros() || is_centred_ball)).then(|| {
                let (frame, rotation) = Self::placed(cast, 0.0);
                (frame, rotation.inverse() * (first.linear - second.linear), rotation)
            });
        Self {
            cast,
            solid,
            obstacle,
            angular_bounds,
            size,
            skin,
            graze,
            is_gentle,
            is_one_sided,
            cache: Cache::default(),
            straight,
        }
    }

    /// The first shape in the second's frame, and the second's rotation.
    #[inline]
    fn placed(cast: &Cast<'_>, time: Real) -> (Frame, Rotation) {
        let second = cast.pose(1, time);
        (Frame::from(second.inv_mul(&cast.pose(0, time))), second.rotation)
    }

    pub(super) fn starting_gap(&mut self, epa: &mut Epa) -> Real {
        let sample = self.sample(0.0, self.skin, epa);
        if sample.behind { Real::MAX } else { sample.gap }
    }

    /// Returns the earlier of this obstacle's impact and the one that is `known` from other parts of the shapes.
    /// `initial_overlap` is the gap, of zero or less, that other parts have at the start.
    pub(super) fn advance(
        &mut self,
        initial_overlap: Real,
        known: Option<TimeOfImpact>,
        epa: &mut Epa,
    ) -> Option<TimeOfImpact> {
        let before = known.map_or(Real::MAX, |known| known.time);
        self.search(initial_overlap, before, epa).filter(|own| own.time < before).or(known)
    }

    fn search(&mut self, initial_overlap: Real, before: Real, epa: &mut Epa) -> Option<TimeOfImpact> {
        let mut now = self.sample(0.0, self.skin, epa);
        if !self.cast.solid && (initial_overlap < 0.0 || now.gap <= 0.0) {
            return None;
        }
        let (mut target_gap, mut clear) = (min(now.gap, initial_overlap), now);
        for iteration in 0..TOI_MAX_ITERATIONS {
            let depth =
                if iteration < TOI_FINE_ITERATIONS { TOI_FINE_DEPTH * self.skin } else { TOI_COARSE_DEPTH * self.size };
            let wait = self.safe_time(&now, now.gap - (target_gap - max(depth, self.graze + self.skin)));
            // A sample at the end is needed only if the gap could be below the target by then.
            let unseen = if self.is_gentle { 0.0 } else { self.graze };
            if self.safe_time(&now, now.gap - (target_gap - unseen)) >= self.cast.duration - now.time {
                return None;
            }
            let mut next = self.sample(min(now.time + wait, self.cast.duration), self.skin, epa);
            if next.gap < target_gap - self.graze {
                self.find_least_overlap(&mut next, epa);
            }
            if now.behind && clear.behind {
                // The solid is behind the triangle. If it comes out through the front, the search starts again from
                // there.
                (target_gap, clear) = (min(next.gap, initial_overlap), next);
            } else if next.gap < target_gap - self.graze || self.will_deepen(&next, target_gap, epa) {
                let time = self.refine(clear, next, target_gap, epa);
                return Some(TimeOfImpact { time, skin: self.skin, gave_up: false });
            } else if let Some(time) = self.landing(&now, next.time, target_gap, epa) {
                return Some(TimeOfImpact { time, skin: self.skin, gave_up: false });
            } else if next.gap >= target_gap {
                clear = next;
            }
            if next.time >= self.cast.duration || clear.time >= before {
                return None;
            }
            now = next;
        }
        (self.cast.solid && !clear.behind).then_some(TimeOfImpact { time: now.time, skin: self.skin, gave_up: true })
    }

    /// A search that starts from the last axis finds how deep the solid has gone in by the way that it came. One that is
    /// sliding onto a flush tile is far less deep from above.
    fn find_least_overlap(&mut self, sample: &mut Sample, epa: &mut Epa) {
        let (frame, to_world) = Self::placed(self.cast, sample.time);
        if let Obstacle::Solid(second) = self.obstacle
            && let Some((axis, gap)) =
                convex::least_overlap(&ConvexPair { first: self.solid, second, frame: &frame }, self.cache.axis, epa)
            && gap - self.cast.distance > sample.gap
        {
            (self.cache.axis, sample.axis, sample.gap, sample.turning_reach) =
                (axis, to_world * axis, gap - self.cast.distance, Real::MAX);
        }
    }

    /// The time at which a round solid came down steeply on a flat face, if it did. It may be past the edge before it is
    /// deep, but a flush face beyond would then meet it at a slant.
    fn landing(&mut self, from: &Sample, until: Real, target_gap: Real, epa: &mut Epa) -> Option<Real> {
        let velocity = self.cast.glides[0].linear - self.cast.glides[1].linear;
        let is_steep = |axis: Vec3| -velocity.dot(&axis) > TOI_STEEP_COS * velocity.norm();
        let time = from.time + (from.gap - target_gap) / -velocity.dot(&from.axis);
        let is_exact = self.graze == self.skin && self.solid.rounding() > 0.0;
        if !(is_exact
            && from.gap > target_gap + self.skin
            && is_steep(from.axis)
            && time < until
            && until < self.cast.duration)
        {
            return None;
        }
        let Sample { axis, gap, .. } = self.sample(time, self.size, epa);
        let normal = Self::placed(self.cast, time).1.inverse() * axis;
        let is_face = match self.obstacle {
            Obstacle::Solid(solid) => convex::face_toward(solid, normal, EXACT_FACE_COS).is_some(),
            Obstacle::Plane(_) => true,
            Obstacle::Triangle(corners) => normal.dot(&corners[3]).abs() > EXACT_FACE_COS,
        };
        (is_face && is_steep(axis) && gap < target_gap + TOI_PRECISION * self.skin).then_some(time)
    }

    /// Whether a gentle cast has ended in an overlap that is no graze, but the start of a slow hit.
    fn will_deepen(&mut self, end: &Sample, target_gap: Real, epa: &mut Epa) -> bool {
        if !self.is_gentle || end.time < self.cast.duration || end.gap > target_gap - TOI_GENTLE_CLOSING * self.skin {
            return false;
        }
        let velocity = self.cast.glides[0].linear - self.cast.glides[1].linear;
        let closing = -velocity.dot(&end.axis);
        let time = min(TOI_FINE_DEPTH * self.skin / closing, PATH_MIN_LENGTH * self.size / velocity.norm());
        closing > 0.0
            && time < TOI_GENTLE_STEPS * end.time
            && self.sample(end.time + time, self.skin, epa).gap < target_gap - self.skin
    }

    /// How long the gap takes to shrink by `room`, at the least.
    fn safe_time(&self, sample: &Sample, room: Real) -> Real {
        let [first, second] = &self.cast.glides;
        let angular_bound = |side: usize, angular: Vec3| {
            min(self.angular_bounds[side].speed, angular.cross(&sample.axis).norm() * self.angular_bounds[side].reach)
        };
        let closing = (second.linear - first.linear).dot(&sample.axis) + angular_bound(1, second.angular);
        let time = |room: Real, speed: Real| match (room >= 0.0, speed > 0.0) {
            (false, _) => 0.0,
            (true, true) => room / speed,
            (true, false) => Real::MAX,
        };
        // However fast it turns, the solid stays inside the ball of its reach.
        max(time(room, closing + angular_bound(0, first.angular)), time(room - sample.turning_reach, closing))
    }

    /// The time between two samples at which the gap falls to the target, by false position with some bisection.
    fn refine(&mut self, mut clear: Sample, mut deep: Sample, target_gap: Real, epa: &mut Epa) -> Real {
        // Shapes that start at the target gap may first part and only then close.
        let goal = if self.cast.solid {
            min(target_gap, max(clear.gap - TOI_MIN_CLOSING * self.skin, 0.5 * (clear.gap + deep.gap)))
        } else {
            target_gap
        };
        for round in 0..TOI_MAX_REFINEMENTS {
            let fraction = if round % 3 == 2 { 0.5 } else { (clear.gap - goal) / (clear.gap - deep.gap) };
            let sample = self.sample(clear.time + (deep.time - clear.time) * fraction, self.size, epa);
            if (sample.gap - goal).abs() < TOI_PRECISION * self.skin {
                return sample.time;
            }
            *(if sample.gap > goal { &mut clear } else { &mut deep }) = sample;
        }
        deep.time
    }

    /// The gap is exact if it is below `range`.
    fn sample(&mut self, time: Real, range: Real, epa: &mut Epa) -> Sample {
        let (frame, to_world) = match self.straight {
            Some((start, velocity, rotation)) => (Frame { origin: start.origin + velocity * time, ..start }, rotation),
            None => Self::placed(self.cast, time),
        };
        let (frame, solid, margin) = (&frame, self.solid, self.cast.distance + range);
        let lowest = |normal: Vec3| solid.support_in(frame, -normal).0;
        let (gap, axis, behind) = match self.obstacle {
            Obstacle::Solid(other) => {
                let gap = convex::separation(
                    &ConvexPair { first: solid, second: other, frame },
                    margin,
                    &mut self.cache,
                    epa,
                );
                (gap, self.cache.axis, false)
            }
            Obstacle::Plane(normal) => (normal.dot(&lowest(normal)) - solid.rounding(), normal, false),
            Obstacle::Triangle(corners @ &[a, .., normal]) => {
                let behind = normal.dot(&(frame.point(solid.centre()) - a)) < 0.0;
                let (facing, behind) = (if behind { -normal } else { normal }, behind && self.is_one_sided);
                let core_gap = facing.dot(&(lowest(facing) - a));
                if core_gap - solid.rounding() >= margin {
                    (core_gap - solid.rounding(), facing, behind)
                } else {
                    let [_, b, c, _] = *corners;
                    let corners = if facing == normal { corners } else { &[a, c, b, facing] };
                    let pair = ConvexPair { first: solid, second: Convex::Triangle(corners), frame };
                    let nearest = pair.nearest_to_triangle(margin, core_gap, &mut pair.start_at_triangle(facing));
                    (nearest.separation, nearest.normal, behind)
                }
            }
        };
        let mut turning_reach = Real::MAX;
        if self.angular_bounds[0].speed > 0.0 {
            let origin = frame.point(self.cast.locals[0].inverse().translation.vector);
            turning_reach = self.angular_bounds[0].reach - axis.dot(&(origin - lowest(axis)));
        }
        Sample { time, gap: gap - self.cast.distance, axis: to_world * axis, turning_reach, behind }
    }
}

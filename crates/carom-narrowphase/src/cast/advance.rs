//! Conservative advancement, after Mirtich, for one convex solid against one convex obstacle.
//!
//! A gap along any axis, and a bound on how fast it can close, say for how long the two stay clear. The steps aim a
//! little *into* the obstacle, so that a sample soon lands there, which brackets the time of meeting; and so that
//! shapes that slide or roll in contact still make headway.

use carom_geometry::Convex;
use carom_math::{Frame, Real, Rotation, Vec3, max, min};

use super::{Cast, TimeOfImpact};
use crate::Cache;
use crate::convex::{self, ConvexPair, Penetration};
use crate::obstacle::Obstacle;

/// The skin is this share of the size...
const SKIN: Real = 0.02;
/// ...but at least this, in metres, which is more than a resting body sinks...
const MIN_SKIN: Real = 1e-3;
/// ...unless that is over this share.
const MAX_SKIN: Real = 0.1;
/// A step aims this many skins deep, which is clearly past a graze.
const FINE_DEPTH: Real = 2.0;
/// Shapes that start in contact meet once they have closed by this share of the skin.
const MIN_CLOSING: Real = 0.125;
/// After this many steps, each may go a quarter of the size deep, and could pass a graze that is shallower.
const FINE_STEPS: usize = 16;
const COARSE_DEPTH: Real = 0.25;
const MAX_STEPS: usize = 256;
/// The time of meeting is refined until the gap is within this share of the skin.
const PRECISION: Real = 0.01;
const MAX_REFINEMENTS: usize = 24;

/// How the turning of its body moves a solid's core.
#[derive(Clone, Copy, Default)]
struct Swing {
    /// Of its fastest point, as far as its outline shows.
    speed: Real,
    /// From the body's origin.
    reach: Real,
}

impl Swing {
    fn new(cast: &Cast<'_>, side: usize, solid: Convex<'_>) -> Self {
        let (glide, local) = (&cast.glides[side], &cast.locals[side]);
        if glide.angular == Vec3::zeros() {
            return Self::default();
        }
        let (spin, centre) =
            (glide.start.rotation.inverse() * glide.angular, Frame::from(*local).point(solid.centre()));
        let is_round = matches!(solid, Convex::Capsule { .. } | Convex::Cylinder { .. });
        let tumble = if is_round { spin.cross(&(local.rotation * Vec3::y())) } else { spin };
        let radius = solid.core_radius();
        Self { speed: spin.cross(&centre).norm() + tumble.norm() * radius, reach: centre.norm() + radius }
    }
}

#[derive(Clone, Copy)]
struct Sample {
    time: Real,
    /// Beyond the cast's distance. If it is wide, it may be only a lower bound.
    gap: Real,
    /// In the world.
    axis: Vec3,
    /// How much nearer the first solid could come by turning alone.
    leeway: Real,
    /// Whether the solid's centre is behind the triangle.
    behind: bool,
}

pub(super) struct Advancer<'a> {
    cast: &'a Cast<'a>,
    solid: Convex<'a>,
    obstacle: Obstacle<'a>,
    swings: [Swing; 2],
    size: Real,
    skin: Real,
    cache: Cache,
    /// If no turn matters: the frame at the start, the velocity of its origin, and the second shape's rotation.
    straight: Option<(Frame, Vec3, Rotation)>,
}

impl<'a> Advancer<'a> {
    pub(super) fn new(cast: &'a Cast<'a>, solid: Convex<'a>, obstacle: Obstacle<'a>) -> Self {
        let extent = |solid: Convex<'_>| solid.core_radius() + solid.rounding();
        let (size, swing) = match obstacle {
            Obstacle::Solid(other) => {
                (if extent(other) < extent(solid) { other } else { solid }.inner_radius(), Swing::new(cast, 1, other))
            }
            Obstacle::Plane(_) => (solid.inner_radius(), Swing::default()),
            Obstacle::Triangle(corners) => (solid.inner_radius(), Swing::new(cast, 1, Convex::Triangle(corners))),
        };
        let skin = max(SKIN * size, min(MIN_SKIN, MAX_SKIN * size));
        let (swings, [first, second]) = ([Swing::new(cast, 0, solid), swing], &cast.glides);
        let is_centred_ball = matches!(solid, Convex::Sphere { .. }) && swings[0].speed == 0.0;
        let straight =
            (second.angular == Vec3::zeros() && (first.angular == Vec3::zeros() || is_centred_ball)).then(|| {
                let (frame, rotation) = Self::placed(cast, 0.0);
                (frame, rotation.inverse() * (first.linear - second.linear), rotation)
            });
        Self { cast, solid, obstacle, swings, size, skin, cache: Cache::default(), straight }
    }

    /// The first shape in the second's frame, and the second's rotation.
    #[inline]
    fn placed(cast: &Cast<'_>, time: Real) -> (Frame, Rotation) {
        let second = cast.pose(1, time);
        (Frame::from(second.inv_mul(&cast.pose(0, time))), second.rotation)
    }

    pub(super) fn starting_gap(&mut self, penetration: &mut Penetration) -> Real {
        let sample = self.sample(0.0, self.skin, penetration);
        if sample.behind { Real::MAX } else { sample.gap }
    }

    /// `sunk` is the gap, of zero or less, that the shapes already have elsewhere, and `known` is where they meet
    /// elsewhere. Returns the earlier meeting.
    pub(super) fn advance(
        &mut self,
        sunk: Real,
        known: Option<TimeOfImpact>,
        penetration: &mut Penetration,
    ) -> Option<TimeOfImpact> {
        let before = known.map_or(Real::MAX, |known| known.time);
        self.search(sunk, before, penetration).filter(|own| own.time < before).or(known)
    }

    fn search(&mut self, sunk: Real, before: Real, penetration: &mut Penetration) -> Option<TimeOfImpact> {
        let mut now = self.sample(0.0, self.skin, penetration);
        if !self.cast.solid && (sunk < 0.0 || now.gap <= 0.0) {
            return None;
        }
        let (mut level, mut clear) = (min(now.gap, sunk), now);
        for step in 0..MAX_STEPS {
            let depth = if step < FINE_STEPS { FINE_DEPTH * self.skin } else { COARSE_DEPTH * self.size };
            let wait = self.safe_time(&now, now.gap - (level - depth));
            // A sample at the end is needed only if the gap could be below the level by then.
            if self.safe_time(&now, now.gap - level) >= self.cast.duration - now.time {
                return None;
            }
            let next = self.sample(min(now.time + wait, self.cast.duration), self.skin, penetration);
            let graze = if self.cast.solid { self.skin } else { 0.0 };
            if now.behind && clear.behind {
                // It may come out through the front, and is judged from there.
                (level, clear) = (min(next.gap, sunk), next);
            } else if next.gap < level - graze {
                let time = self.refine(clear, next, level, penetration);
                return Some(TimeOfImpact { time, skin: self.skin, unsure: false });
            } else if next.gap >= level {
                clear = next;
            }
            if next.time >= self.cast.duration || clear.time >= before {
                return None;
            }
            now = next;
        }
        (self.cast.solid && !clear.behind).then_some(TimeOfImpact { time: now.time, skin: self.skin, unsure: true })
    }

    /// How long the gap takes to shrink by `room`, at the least.
    fn safe_time(&self, sample: &Sample, room: Real) -> Real {
        let [first, second] = &self.cast.glides;
        let swing = |side: usize, angular: Vec3| {
            min(self.swings[side].speed, angular.cross(&sample.axis).norm() * self.swings[side].reach)
        };
        let closing = (second.linear - first.linear).dot(&sample.axis) + swing(1, second.angular);
        let time = |room: Real, speed: Real| match (room >= 0.0, speed > 0.0) {
            (false, _) => 0.0,
            (true, true) => room / speed,
            (true, false) => Real::MAX,
        };
        // However fast it turns, the solid stays inside the ball of its reach.
        max(time(room, closing + swing(0, first.angular)), time(room - sample.leeway, closing))
    }

    /// The time between two samples at which the gap falls through the level.
    fn refine(&mut self, mut clear: Sample, mut deep: Sample, level: Real, penetration: &mut Penetration) -> Real {
        // From the level itself, the shapes may first part and only then close.
        let goal = if self.cast.solid { min(level, clear.gap - MIN_CLOSING * self.skin) } else { level };
        for round in 0..MAX_REFINEMENTS {
            let share = if round % 3 == 2 { 0.5 } else { (clear.gap - goal) / (clear.gap - deep.gap) };
            let sample = self.sample(clear.time + (deep.time - clear.time) * share, self.size, penetration);
            if (sample.gap - goal).abs() < PRECISION * self.skin {
                return sample.time;
            }
            *(if sample.gap > goal { &mut clear } else { &mut deep }) = sample;
        }
        deep.time
    }

    /// The gap is exact if it is below `range`.
    fn sample(&mut self, time: Real, range: Real, penetration: &mut Penetration) -> Sample {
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
                    penetration,
                );
                (gap, self.cache.axis, false)
            }
            Obstacle::Plane(normal) => (normal.dot(&lowest(normal)) - solid.rounding(), normal, false),
            Obstacle::Triangle(corners @ &[a, .., normal]) => {
                let behind = normal.dot(&(frame.point(solid.centre()) - a)) < 0.0;
                let facing = if behind { -normal } else { normal };
                let core_gap = facing.dot(&(lowest(facing) - a));
                if core_gap - solid.rounding() >= margin {
                    (core_gap - solid.rounding(), facing, behind)
                } else {
                    let pair = ConvexPair { first: solid, second: Convex::Triangle(corners), frame };
                    let nearest = pair.nearest_to_triangle(margin, core_gap, &mut pair.start_at_triangle(facing));
                    (nearest.separation, nearest.normal, behind)
                }
            }
        };
        let mut leeway = Real::MAX;
        if self.swings[0].speed > 0.0 {
            let origin = frame.point(self.cast.locals[0].inverse().translation.vector);
            leeway = self.swings[0].reach - axis.dot(&(origin - lowest(axis)));
        }
        Sample { time, gap: gap - self.cast.distance, axis: to_world * axis, leeway, behind }
    }
}

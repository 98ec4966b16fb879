//! Stops a body short of an impact that cannot be followed, so that the solver takes it in the next step.
//!
//! The body stops *against the other one*, and goes along with it for the rest of the step. If it stopped in the world, a kinematic
//! body would pass through it, and cargo would jump to the back of a moving truck.

use carom_core::NONE;
use carom_math::{Real, Vec3, direction, max, min, rotation_about};
use carom_narrowphase::Glide;

use crate::course::Mobility;
use crate::hit::ContactRegion;
use crate::segment::{Segment, Stop};

/// The most bodies that one goes along with in a step, which ends every chain of stops. After that it stands still. Those that a kinematic
/// body drives are counted apart, since standing still does not keep a body out of their way.
const MAX_RIDES: u8 = 6;
/// A body goes round with another if their spins differ by less than this share.
const SAME_SPIN: Real = 0.5;
/// A surface that turns is a paddle, and sweeps bodies round with it, where it moves within this cosine of its normal.
const PADDLE_COSINE: Real = 0.5;
/// A body is not swept round if its centre would go this many times as fast as where it is touched. A cam would fling a long plank.
const MAX_LEVERAGE: Real = 2.0;

/// Stops one of two bodies at the starts of these segments, with `left` seconds to go. Returns its side, or `None` if nothing can keep
/// them apart.
pub(crate) fn stop_one(
    (bodies, segments): ([u32; 2], &mut [Segment; 2]),
    left: Real,
    region: Option<&ContactRegion>,
    mobility: impl Fn(usize) -> Mobility,
) -> Option<usize> {
    let touch = |seen_from: &Segment| {
        let ContactRegion { points, normal, .. } = region.filter(|own| !own.points.is_empty())?;
        Some((points.iter().sum::<Vec3>() / points.len() as Real + (segments[0].origin - seen_from.origin), *normal))
    };
    let stop_of = |side: usize| {
        let (own, other) = (&segments[side], &segments[1 - side]);
        let Stop { time, mut rides, against, .. } =
            own.stop.unwrap_or(Stop { time: own.start, rides: [0; 2], against: NONE, is_driven: false });
        let (is_driven, still) = (other.is_driven(), Glide::still(own.glide.start));
        let taken = &mut rides[usize::from(is_driven)];
        let is_cornered = against == bodies[1 - side] || *taken == MAX_RIDES - 1;
        let glide = match (*taken < MAX_RIDES, is_driven) {
            (true, true) => own.carried_by(other, left, touch(other), is_cornered),
            (true, false) => Glide { linear: own.pace_beside(other), ..still },
            (false, true) => return None,
            (false, false) => still,
        };
        let glide = if own.yields { within_locks(glide, &mobility(side)) } else { return None };
        *taken = taken.saturating_add(1);
        let stop = Stop { time, rides, against: bodies[1 - side], is_driven };
        (own.stop.is_none() || glide != own.glide).then_some((side, glide, stop))
    };
    // The faster slows to the other's pace, so a stop sets nothing moving that a kinematic body would not.
    let yielding = |&(side, ..): &(usize, Glide, Stop)| {
        let own = &segments[side];
        (!own.is_driven(), own.glide.linear.norm_squared().to_bits(), own.stop.is_none())
    };
    let (side, glide, stop) = [0, 1].into_iter().filter_map(stop_of).max_by_key(yielding)?;
    segments[side] = segments[side].stopped(glide, stop);
    Some(side)
}

fn within_locks(glide: Glide, Mobility { inverse_mass, inverse_inertia }: &Mobility) -> Glide {
    let free = |motion: Vec3, response: Vec3| motion.zip_map(&response, |part, own| if own > 0.0 { part } else { 0.0 });
    Glide {
        linear: free(glide.linear, *inverse_mass),
        angular: free(glide.angular, inverse_inertia.diagonal()),
        ..glide
    }
}

impl Segment {
    /// The body stays where the segment starts.
    pub(crate) fn halted(self) -> Self {
        let time = self.stop.map_or(self.start, |stop| stop.time);
        self.stopped(
            Glide::still(self.glide.start),
            Stop { time, rides: [MAX_RIDES; 2], against: NONE, is_driven: false },
        )
    }

    /// Whether it goes anywhere.
    pub(crate) fn moves(&self) -> bool {
        self.glide.linear != Vec3::zeros() || self.glide.angular != Vec3::zeros()
    }

    fn is_driven(&self) -> bool {
        self.stop.map_or(!self.yields && self.moves(), |stop| stop.is_driven)
    }

    /// The other's velocity. But the body rises or falls no further than its own would take it, or its height would give it energy.
    fn pace_beside(&self, other: &Self) -> Vec3 {
        let down = direction(self.free_acceleration).map_or(Vec3::zeros(), |(down, _)| down);
        let [own, theirs] = [self, other].map(|segment| down.dot(&segment.glide.linear));
        other.glide.linear + down * (max(min(theirs, max(own, 0.0)), min(own, 0.0)) - theirs)
    }

    /// The motion that keeps the body out of another's way. They `touch` at a point from the other's origin, with a normal. It
    /// `is_cornered` if its last ride with that body was cut short, or if it will have no other.
    fn carried_by(&self, other: &Self, left: Real, touch: Option<(Vec3, Vec3)>, is_cornered: bool) -> Glide {
        let (Glide { start, linear, angular }, own) = (other.glide, self.glide);
        let centre = self.seen_from(other, own.start).translation.vector;
        let (point, normal) = touch.unwrap_or((centre, Vec3::zeros()));
        let [arm, lever] = [centre, point].map(|own| own - start.translation.vector);
        let round = angular.cross(&lever);
        let is_dragged = 2.0 * (own.linear - linear).dot(&round) > round.norm_squared();
        // A paddle would turn into a body that went straight on. So does a face that mostly slides, but only trying tells that from a roller.
        let is_paddle =
            is_cornered || touch.map_or(is_dragged, |_| normal.dot(&round).abs() > PADDLE_COSINE * round.norm());
        // A body that a paddle carries is part of it, and has its speed.
        let carried = other.stop.map(|_| linear);
        let [at_centre, at_touch] = [angular.cross(&arm), round].map(|own| (own + carried.unwrap_or_default()).norm());
        let is_swept_round = (is_paddle || carried.is_some()) && at_centre < MAX_LEVERAGE * at_touch;
        let spins_alike = (own.angular - angular).norm() < SAME_SPIN * angular.norm();
        if (is_swept_round || spins_alike) && left > 0.0 {
            return Glide { linear: linear + (rotation_about(angular * left) * arm - arm) / left, angular, ..own };
        }
        // A roller's surface may slide under the body, and only pushes it along the normal.
        Glide {
            linear: linear + if is_dragged { round } else { normal * normal.dot(&round) },
            ..Glide::still(own.start)
        }
    }
}

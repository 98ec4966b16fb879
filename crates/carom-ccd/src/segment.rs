//! One segment of a body's path: its motion from one impact to the next.

use std::f32::consts::{PI, TAU};

use carom_core::{NONE, Velocity};
use carom_math::{Pose, Real, Vec3, direction, max, min, scaled_axis};
use carom_narrowphase::Glide;

use crate::course::{Course, Flight, Rules};

/// A flight is free if its chord is within this fraction of a step's fall of where that would take it.
const FREE_FLIGHT_TOLERANCE: Real = 0.1;
/// A support that takes over this fraction of a body's weight holds all of it up, however the body spins.
const WHOLE_SUPPORT: Real = 0.999;
/// Any other holds it only through a turn of up to this, in radians.
const MAX_TOPPLING_TURN: Real = 0.25;
/// A change of speed is a blow, and no support, if it is this many times what a step's fall gives.
const MIN_GLANCING_BLOW: Real = 2.0;

/// How a body has been stopped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stop {
    /// When it first was, in seconds since the step began.
    pub(crate) time: Real,
    /// How many bodies it has gone along with: those that were not driven, and those that were.
    pub(crate) rides: [u8; 2],
    /// The last of those.
    pub(crate) against: u32,
    /// Whether a kinematic body moves it, directly or through others.
    pub(crate) is_driven: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    /// When it begins, in seconds since the step began.
    pub(crate) start: Real,
    /// The motion that is swept. It is the chord of the true, curved path, whose velocity the next three fields give.
    pub(crate) glide: Glide,
    /// The point of the world from which that is measured.
    pub(crate) origin: Vec3,
    linear_at_start: Vec3,
    pub(crate) acceleration: Vec3,
    /// If nothing bends the path but that acceleration, how long it lasts in seconds. Otherwise 0.
    flight_time: Real,
    /// Where the true path was as the segment began, from the chord that led here.
    rise: Vec3,
    is_jointed: bool,
    /// The acceleration that the body would have in free flight.
    pub(crate) free_acceleration: Vec3,
    /// The velocity that the body's support would have given it in the rest of the step, had it not been lifted off.
    pub(crate) lost_support: Vec3,
    /// The angular velocity in the body's frame. It is held there, so that turning the body changes no energy.
    pub(crate) spin: Vec3,
    /// The rate at which that grows, in a body that topples about a corner.
    toppling: Vec3,
    /// If nothing holds the body, the time at which `spin` is its true spin. It [precesses](crate::precession) from there.
    pub(crate) spin_time: Option<Real>,
    /// On a first segment, how much the solver's contacts changed the body's speed, in m/s. They are springs, and give
    /// way under a hard hit.
    pub(crate) contact_speed_change: Real,
    /// The pass of the last impact that pushed the body, or 0.
    pub(crate) passes: u32,
    pub(crate) yields: bool,
    pub(crate) stop: Option<Stop>,
    /// A pair that the body is passing through.
    pub(crate) passing_through: u32,
    /// Whether it began with a push.
    pub(crate) pushed: bool,
}

impl Segment {
    /// The segment of a body that hits nothing in the step.
    #[inline(always)]
    pub(crate) fn first(course: &impl Course, body: u32, rules: &Rules) -> Self {
        match course.fixed_pose(body) {
            Some(pose) => Self::still(pose, course.origin(body)),
            None => Self::of_flight(course, body, rules),
        }
    }

    pub(crate) fn of_flight(course: &impl Course, body: u32, &Rules { duration, substep, .. }: &Rules) -> Self {
        let Flight { poses: [from, to], velocities: [early, late], acceleration, yields } = course.flight(body);
        if !yields && late.is_zero() && from == to {
            return Self::still(from, course.origin(body));
        }
        let mut turn = if to.rotation == from.rotation {
            Vec3::zeros()
        } else {
            scaled_axis(to.rotation * from.rotation.inverse())
        };
        if late.angular.norm() * duration > PI {
            // The two poses do not show whole turns, so take their number from the angular velocity.
            let (axis, angle) =
                direction(turn).or(direction(late.angular).map(|(axis, _)| (axis, 0.0))).unwrap_or_default();
            turn = axis
                * (angle + TAU * ((0.5 * (early.angular + late.angular).dot(&axis) * duration - angle) / TAU).round());
        }
        let angular = if yields { turn / duration } else { late.angular };
        // A body that rests on something gets only the part of its free acceleration by which it really fell.
        let fallen = (late.linear - early.linear).dot(&acceleration) / (acceleration.norm_squared() * duration);
        let (free_acceleration, mut acceleration) = (acceleration, acceleration * min(max(fallen, 0.0), 1.0));
        let (change, is_jointed) = (late.linear - early.linear, yields && course.is_jointed(body));
        let contact_speed_change = (change - acceleration * duration).norm();
        if is_jointed {
            acceleration = change / duration;
        } else if let Some((along, speed)) = direction(late.linear)
            && min(speed, contact_speed_change) > MIN_GLANCING_BLOW * free_acceleration.norm() * duration
        {
            // A body that falls on after a glancing blow owes some of its speed to that fall, which an impact may cut short.
            acceleration += along * max((free_acceleration - acceleration).dot(&along), 0.0);
        }
        let linear = (to.translation.vector - from.translation.vector) / duration;
        let bend = linear - (late.linear - acceleration * (0.5 * (duration - substep)));
        let is_free = bend.norm() < FREE_FLIGHT_TOLERANCE * acceleration.norm() * duration;
        let fall = free_acceleration * duration;
        let is_unheld = (change - fall).norm()
            <= FREE_FLIGHT_TOLERANCE * (fall.norm() + FREE_FLIGHT_TOLERANCE * late.linear.norm());
        Self {
            spin_time: (yields && is_unheld && !is_jointed).then_some(duration),
            glide: Glide { start: from, linear, angular },
            linear_at_start: late.linear - acceleration * duration,
            acceleration,
            flight_time: if is_free { duration } else { 0.0 },
            is_jointed,
            free_acceleration,
            spin: to.rotation.inverse() * late.angular,
            contact_speed_change,
            yields,
            ..Self::still(from, course.origin(body))
        }
    }

    /// That of a static body.
    #[inline(always)]
    pub(crate) fn still(pose: Pose, origin: Vec3) -> Self {
        let zero = Vec3::zeros();
        Self {
            start: 0.0,
            glide: Glide::still(pose),
            origin,
            linear_at_start: zero,
            acceleration: zero,
            flight_time: 0.0,
            rise: zero,
            is_jointed: false,
            free_acceleration: zero,
            lost_support: zero,
            spin: zero,
            spin_time: None,
            toppling: zero,
            contact_speed_change: 0.0,
            passes: 0,
            yields: false,
            stop: None,
            passing_through: NONE,
            pushed: false,
        }
    }

    /// The body's pose and velocity at a time since the step began.
    #[inline(always)]
    pub(crate) fn state(&self, time: Real) -> (Pose, Velocity) {
        let pose = self.glide.at(time - self.start);
        let linear = self.linear_at_start + self.acceleration * (time - self.start);
        (pose, Velocity::new(linear, pose.rotation * (self.spin + self.toppling * (time - self.start))))
    }

    /// A pose of its own, as measured from another's origin.
    #[inline]
    pub(crate) fn seen_from(&self, other: &Self, mut pose: Pose) -> Pose {
        pose.translation.vector += self.origin - other.origin;
        pose
    }

    /// How far the body's true velocity is ahead of the one that is kept. See [`Rules::substep`].
    pub(crate) fn lag(&self, rules: &Rules) -> Vec3 {
        if self.is_jointed { Vec3::zeros() } else { self.acceleration * (0.5 * rules.substep) }
    }

    /// The chord of a fall meets a surface too early. This is how much the square of the speed toward one with this normal
    /// would have grown by the time that the true path does.
    pub(crate) fn speed_squared_to_come(&self, normal: Vec3) -> Real {
        -2.0 * self.acceleration.dot(&normal) * self.rise.dot(&normal)
    }

    /// Whether an impact has changed the body's path.
    pub(crate) fn is_disturbed(&self) -> bool {
        self.passes > 0 || self.stop.is_some()
    }

    /// The same motion, as a segment that starts later.
    #[inline(always)]
    pub(crate) fn continued(&self, time: Real) -> Self {
        let elapsed = time - self.start;
        let (glide, linear_at_start) = (self.glide.after(elapsed), self.linear_at_start + self.acceleration * elapsed);
        let rise = self.acceleration * (-0.5 * elapsed * max(self.flight_time - elapsed, 0.0));
        Self {
            start: time,
            glide,
            linear_at_start,
            spin: self.spin + self.toppling * elapsed,
            flight_time: 0.0,
            rise,
            passing_through: NONE,
            pushed: false,
            ..*self
        }
    }

    /// The body keeps its velocity but moves only by `glide`, and gravity acts on it no more in this step.
    pub(crate) fn stopped(self, glide: Glide, stop: Stop) -> Self {
        // It loses only its fall. Any other acceleration stands for a contact's impulse, which is reported whole.
        let down = direction(self.free_acceleration).filter(|_| !self.is_jointed);
        let acceleration =
            down.map_or(Vec3::zeros(), |(down, _)| self.acceleration - down * down.dot(&self.acceleration));
        Self { glide, acceleration, spin_time: None, toppling: Vec3::zeros(), stop: Some(stop), ..self }
    }

    /// The body leaves with a new velocity, for the rest of the step. `parting` is its speed away from the
    /// surface that it hit, which has this normal and may be fixed. `support` says [how it holds the body
    /// up](crate::impulse::BodyPair::support), if not whole.
    #[inline(always)]
    pub(crate) fn pushed(
        self,
        rules: &Rules,
        velocity: Velocity,
        (normal, parting, is_fixed): (Vec3, Real, bool),
        support: impl FnOnce() -> Option<Velocity>,
        passes: u32,
    ) -> Self {
        let left = rules.duration - self.start;
        // A body that was supported stays so, unless it leaves upward.
        let is_level = -velocity.linear.dot(&self.free_acceleration) < self.free_acceleration.norm_squared() * left;
        let free_acceleration = if self.is_jointed {
            // A joint pulls its body round in proportion to the square of its speed.
            self.acceleration * min(velocity.linear.norm_squared() / self.linear_at_start.norm_squared(), 1.0)
        } else if is_level {
            self.acceleration
        } else {
            self.free_acceleration
        };
        let lost = if self.is_jointed { Vec3::zeros() } else { (self.acceleration - free_acceleration) * left };
        // The impact on a fixed surface reports the part that is along its normal.
        let lost = if is_fixed { lost - normal * lost.dot(&normal) } else { lost };
        // A body that would fall back to the surface within the step slides along it instead.
        let pressing = free_acceleration.dot(&normal);
        let falls_back = pressing < 0.0 && parting + 0.5 * pressing * (left + rules.substep) < 0.0;
        let support = falls_back.then(|| support().unwrap_or(Velocity::new(normal, Vec3::zeros())));
        // A corner that is turning fast lifts off at once.
        let support = support.filter(|own| {
            own.linear.dot(&normal) > WHOLE_SUPPORT || velocity.angular.norm() * left < MAX_TOPPLING_TURN
        });
        let Velocity { linear, angular, .. } = support.unwrap_or_default();
        let (acceleration, toppling) = (free_acceleration - linear * pressing, angular * -pressing);
        let glide = Glide {
            linear: velocity.linear + acceleration * (0.5 * (left + rules.substep)),
            angular: velocity.angular + toppling * (0.5 * (left + rules.substep)),
            ..self.glide
        };
        // What holds it up must take the impulse, and a surface that can move takes that in the next step.
        let acceleration = if is_fixed { acceleration } else { free_acceleration };
        // Only the change is turned into the body's frame. The whole would be rounded there and back in every impact.
        let change = velocity.angular - glide.start.rotation * self.spin;
        let [change, toppling] = [change, toppling].map(|own| glide.start.rotation.inverse() * own);
        Self {
            glide,
            linear_at_start: velocity.linear,
            acceleration,
            lost_support: self.lost_support + lost,
            spin: self.spin + change,
            spin_time: (support.is_none() && !self.is_jointed && (!is_level || acceleration == self.free_acceleration))
                .then_some(self.start),
            toppling,
            flight_time: if support.is_some() { 0.0 } else { left },
            contact_speed_change: 0.0,
            passes,
            pushed: true,
            ..self
        }
    }
}

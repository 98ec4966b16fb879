//! One stretch of a body's path, from an event to the next.

use std::f32::consts::{PI, TAU};

use carom_core::{NONE, Velocity};
use carom_math::{Pose, Real, Vec3, direction, max, min, scaled_axis};
use carom_narrowphase::Glide;

use crate::Flight;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Leg {
    pub(crate) start: Real,
    /// From its start. It is the chord of the true path, whose velocity the next three fields give.
    pub(crate) glide: Glide,
    linear_at_start: Vec3,
    acceleration: Vec3,
    /// The acceleration that the body would have in free flight.
    pull: Vec3,
    /// In the body's frame, where it is steady: turning the body then changes no energy.
    spin: Vec3,
    /// On a first leg, half the squared speed with which it ends, and how far it has to go.
    ending: Option<(Real, Vec3)>,
    /// On a first leg, how much contacts changed its speed. They are springs, and give way under a hard blow.
    pub(crate) jolt: Real,
    pub(crate) passes: u32,
    pub(crate) yields: bool,
    /// When the body was stopped, if it was.
    pub(crate) stopped_at: Option<Real>,
    /// A pair that the body is passing through.
    pub(crate) through: u32,
    /// Whether it began with a push.
    pub(crate) pushed: bool,
    pub(crate) previous: u32,
    pub(crate) event: u32,
}

impl Leg {
    #[inline]
    pub(crate) fn first(
        Flight { poses: [from, to], velocities: [early, late], acceleration, yields }: Flight,
        duration: Real,
    ) -> Self {
        let mut turn = if to.rotation == from.rotation {
            Vec3::zeros()
        } else {
            scaled_axis(to.rotation * from.rotation.inverse())
        };
        if late.angular.norm() * duration > PI {
            // The poses do not show whole turns.
            let (axis, angle) =
                direction(turn).or(direction(late.angular).map(|(axis, _)| (axis, 0.0))).unwrap_or_default();
            turn = axis
                * (angle + TAU * ((0.5 * (early.angular + late.angular).dot(&axis) * duration - angle) / TAU).round());
        }
        let angular = if yields { turn / duration } else { late.angular };
        // A body that something holds up did not fall.
        let fallen = (late.linear - early.linear).dot(&acceleration) / (acceleration.norm_squared() * duration);
        let (pull, acceleration) = (acceleration, acceleration * min(max(fallen, 0.0), 1.0));
        Self {
            start: 0.0,
            glide: Glide { start: from, linear: (to.translation.vector - from.translation.vector) / duration, angular },
            linear_at_start: late.linear - acceleration * duration,
            acceleration,
            pull,
            ending: Some((0.5 * late.linear.norm_squared(), to.translation.vector - from.translation.vector)),
            spin: to.rotation.inverse() * late.angular,
            jolt: (late.linear - early.linear - acceleration * duration).norm(),
            passes: 0,
            yields,
            stopped_at: None,
            through: NONE,
            pushed: false,
            previous: NONE,
            event: NONE,
        }
    }

    #[inline]
    pub(crate) fn state(&self, time: Real) -> (Pose, Velocity) {
        let pose = self.glide.at(time - self.start);
        let mut linear = self.linear_at_start + self.acceleration * (time - self.start);
        // Where contacts bent the solver's path, its chord may be higher than the body's speed has paid for.
        if let Some((final_energy, travel)) = self.ending.filter(|_| self.pull != Vec3::zeros()) {
            let allowed = final_energy - self.pull.dot(&(travel - self.glide.linear * time));
            linear *= min(max(allowed, 0.0) / (0.5 * linear.norm_squared()), 1.0).sqrt();
        }
        (pose, Velocity::new(linear, pose.rotation * self.spin))
    }

    /// The same motion, as a leg that starts later.
    #[inline(always)]
    pub(crate) fn continued(&self, time: Real) -> Self {
        let (glide, linear_at_start) = (self.glide.after(time - self.start), self.state(time).1.linear);
        Self { start: time, glide, linear_at_start, ending: None, through: NONE, pushed: false, ..*self }
    }

    /// With its place in a history.
    pub(crate) fn following(self, previous: u32, event: u32) -> Self {
        Self { previous, event, ..self }
    }

    /// It stays where it starts, and keeps its velocity for the next step.
    pub(crate) fn stopped(self) -> Self {
        Self {
            glide: Glide::still(self.glide.start),
            acceleration: Vec3::zeros(),
            stopped_at: Some(self.start),
            ..self
        }
    }

    /// It leaves with a new velocity, for `left` seconds. `parting` is its speed away from a surface with this normal.
    #[inline(always)]
    pub(crate) fn pushed(self, velocity: Velocity, left: Real, (normal, parting): (Vec3, Real), passes: u32) -> Self {
        // What held it up goes on doing so, unless it leaves upward or downward.
        let is_level = velocity.linear.dot(&self.pull).abs() < self.pull.norm_squared() * left;
        let pull = if is_level { self.acceleration } else { self.pull };
        // What would fall back within the step lies on the surface instead.
        let pressing = pull.dot(&normal);
        let lies = pressing < 0.0 && parting + 0.5 * pressing * left < 0.0;
        let acceleration = if lies { pull - normal * pressing } else { pull };
        let glide =
            Glide { linear: velocity.linear + acceleration * (0.5 * left), angular: velocity.angular, ..self.glide };
        let spin = glide.start.rotation.inverse() * velocity.angular;
        Self { glide, linear_at_start: velocity.linear, acceleration, spin, jolt: 0.0, passes, pushed: true, ..self }
    }
}

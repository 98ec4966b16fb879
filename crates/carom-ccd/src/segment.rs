//! One segment of a body's path: its motion from one impact to the next.

use std::f32::consts::{PI, TAU};

use carom_core::{NONE, Velocity};
use carom_math::{Pose, Real, Vec3, direction, max, min, scaled_axis};
use carom_narrowphase::Glide;

use crate::course::Flight;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    /// When it begins, in seconds since the step began.
    pub(crate) start: Real,
    /// The motion that is swept. It is the chord of the true, curved path, whose velocity the next three fields give.
    pub(crate) glide: Glide,
    linear_at_start: Vec3,
    acceleration: Vec3,
    /// The acceleration that the body would have in free flight.
    free_acceleration: Vec3,
    /// The angular velocity in the body's frame. It is held constant there, so that turning the body changes no energy.
    spin: Vec3,
    /// On a first segment, half the squared speed with which the solver ended the step, and the whole displacement.
    at_end: Option<(Real, Vec3)>,
    /// On a first segment, how much the solver's contacts changed the body's speed, in m/s. They are springs, and give
    /// way under a hard hit.
    pub(crate) contact_speed_change: Real,
    /// The pass of the last impact that pushed the body, or 0.
    pub(crate) passes: u32,
    pub(crate) yields: bool,
    /// When the body was stopped, if it was.
    pub(crate) stopped_at: Option<Real>,
    /// A pair that the body is passing through.
    pub(crate) passing_through: u32,
    /// Whether it began with a push.
    pub(crate) pushed: bool,
    /// The index of the body's segment before this one, or `NONE`.
    pub(crate) previous: u32,
    /// The index of the event that began it, or `NONE` for a first segment.
    pub(crate) event: u32,
}

impl Segment {
    /// The segment of a body that hits nothing in the step.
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
            // The two poses do not show whole turns, so take their number from the angular velocity.
            let (axis, angle) =
                direction(turn).or(direction(late.angular).map(|(axis, _)| (axis, 0.0))).unwrap_or_default();
            turn = axis
                * (angle + TAU * ((0.5 * (early.angular + late.angular).dot(&axis) * duration - angle) / TAU).round());
        }
        let angular = if yields { turn / duration } else { late.angular };
        // A body that rests on something gets only the part of its free acceleration by which it really fell.
        let fallen = (late.linear - early.linear).dot(&acceleration) / (acceleration.norm_squared() * duration);
        let (free_acceleration, acceleration) = (acceleration, acceleration * min(max(fallen, 0.0), 1.0));
        Self {
            start: 0.0,
            glide: Glide { start: from, linear: (to.translation.vector - from.translation.vector) / duration, angular },
            linear_at_start: late.linear - acceleration * duration,
            acceleration,
            free_acceleration,
            at_end: Some((0.5 * late.linear.norm_squared(), to.translation.vector - from.translation.vector)),
            spin: to.rotation.inverse() * late.angular,
            contact_speed_change: (late.linear - early.linear - acceleration * duration).norm(),
            passes: 0,
            yields,
            stopped_at: None,
            passing_through: NONE,
            pushed: false,
            previous: NONE,
            event: NONE,
        }
    }

    /// The body's pose and velocity at a time since the step began.
    #[inline]
    pub(crate) fn state(&self, time: Real) -> (Pose, Velocity) {
        let pose = self.glide.at(time - self.start);
        let mut linear = self.linear_at_start + self.acceleration * (time - self.start);
        // Where contacts bent the solver's path, the chord may lie above it. Limit the speed, so that no energy is
        // gained.
        if let Some((final_energy, travel)) = self.at_end.filter(|_| self.free_acceleration != Vec3::zeros()) {
            let allowed = final_energy - self.free_acceleration.dot(&(travel - self.glide.linear * time));
            linear *= min(max(allowed, 0.0) / (0.5 * linear.norm_squared()), 1.0).sqrt();
        }
        (pose, Velocity::new(linear, pose.rotation * self.spin))
    }

    /// The same motion, as a segment that starts later.
    #[inline(always)]
    pub(crate) fn continued(&self, time: Real) -> Self {
        let (glide, linear_at_start) = (self.glide.after(time - self.start), self.state(time).1.linear);
        Self { start: time, glide, linear_at_start, at_end: None, passing_through: NONE, pushed: false, ..*self }
    }

    /// The same segment, with the indices that join it to a history.
    pub(crate) fn linked(self, previous: u32, event: u32) -> Self {
        Self { previous, event, ..self }
    }

    /// The body stays where the segment starts, and keeps its velocity for the next step.
    pub(crate) fn stopped(self) -> Self {
        Self {
            glide: Glide::still(self.glide.start),
            acceleration: Vec3::zeros(),
            stopped_at: Some(self.start),
            ..self
        }
    }

    /// The body leaves with a new velocity, for the `left` seconds of the step. `parting` is its speed away from the
    /// surface that it hit, which has this normal.
    #[inline(always)]
    pub(crate) fn pushed(self, velocity: Velocity, left: Real, (normal, parting): (Vec3, Real), passes: u32) -> Self {
        // A body that was supported stays so, unless it leaves upward or downward.
        let is_level =
            velocity.linear.dot(&self.free_acceleration).abs() < self.free_acceleration.norm_squared() * left;
        let free_acceleration = if is_level { self.acceleration } else { self.free_acceleration };
        // A body that would fall back to the surface within the step slides along it instead.
        let pressing = free_acceleration.dot(&normal);
        let lies = pressing < 0.0 && parting + 0.5 * pressing * left < 0.0;
        let acceleration = if lies { free_acceleration - normal * pressing } else { free_acceleration };
        let glide =
            Glide { linear: velocity.linear + acceleration * (0.5 * left), angular: velocity.angular, ..self.glide };
        let spin = glide.start.rotation.inverse() * velocity.angular;
        Self {
            glide,
            linear_at_start: velocity.linear,
            acceleration,
            spin,
            contact_speed_change: 0.0,
            passes,
            pushed: true,
            ..self
        }
    }
}

//! One wheel's part in the solve of a step: its suspension along the ground's normal, and then its tyre across that.

use std::f32::consts::TAU;

use carom_math::{Real, Vec3, any_perpendicular, direction, max, min};

use crate::controls::Controls;
use crate::description::WheelSettings;
use crate::inputs::{Chassis, Ground};
use crate::tyre::Tyre;
use crate::wheel_state::WheelState;

/// The default mass of a wheel's rim, as a fraction of its share of the body's.
const RIM_MASS: Real = 0.04;
/// The default brake would slow its share of the body at this rate, in m/s², which locks the wheel on any road.
const BRAKING: Real = 20.0;
/// A steeper ground is taken to have this cosine, so that a wheel against a wall gets no force without bound.
const MIN_COSINE: Real = 0.2;

/// A wheel's turning, as the motion of its rim.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rim {
    /// In m/s, after the step's drive.
    speed: Real,
    response: Real,
    /// In N·s.
    max_brake: Real,
}

impl Rim {
    /// `share` is the wheel's part of the body's mass.
    pub(crate) fn new(
        wheel: &WheelSettings,
        spin: Real,
        controls: &Controls,
        [share, top_speed, duration]: [Real; 3],
    ) -> Self {
        let response = wheel.inertia.map_or(1.0 / (RIM_MASS * share), |inertia| wheel.radius * wheel.radius / inertia);
        let (speed, way) = (spin * wheel.radius, controls.throttle.signum());
        let driving = controls.throttle.abs() * wheel.drive / wheel.radius * duration * response;
        let brake = wheel.brake.map_or(BRAKING * share, |torque| torque / wheel.radius);
        let max_brake = (controls.brake * brake + controls.handbrake * wheel.handbrake / wheel.radius) * duration;
        Self { speed: speed + way * if speed * way < top_speed { driving } else { 0.0 }, response, max_brake }
    }

    /// Its speed after a step in the air.
    pub(crate) fn unloaded_speed(&self) -> Real {
        max(self.speed.abs() - self.max_brake * self.response, 0.0).copysign(self.speed)
    }
}

/// A wheel on the ground. Each list of three is forward, to the left, and along the normal.
pub(crate) struct WheelSolver<'a> {
    wheel: &'a WheelSettings,
    ground: Ground,
    rim: Rim,
    axes: [Vec3; 3],
    responses: [Real; 3],
    /// The spring gives its impulse, less its damping times the speed along the normal.
    spring_impulse: Real,
    damping: Real,
    /// The speed toward the ground that would use up its travel.
    max_approach: Real,
    friction: Real,
    /// The speed of its hub along the road as the step begins, in m/s.
    rolling_speed: Real,
    /// The ground is taken to have borne the last step's force already, so that it gives way only to a change. One that lies on a
    /// floor then bears a steady load without seeming to sink.
    borne: Vec3,
    pub(crate) impulse: Vec3,
    pub(crate) end_speed: Real,
    pub(crate) is_sliding: bool,
}

impl<'a> WheelSolver<'a> {
    /// `axle` points to the left, and `up` is the body's. It begins from the last step's force, which it applies to the chassis.
    pub(crate) fn new(
        (wheel, state, rim): (&'a WheelSettings, &WheelState, Rim),
        (ground, chassis): (Ground, &mut Chassis),
        [axle, up]: [Vec3; 2],
        [share, duration]: [Real; 2],
    ) -> Self {
        let forward =
            direction(axle.cross(&ground.normal)).map_or_else(|| any_perpendicular(ground.normal), |(unit, _)| unit);
        let (axes, cosine) =
            ([forward, ground.normal.cross(&forward), ground.normal], max(up.dot(&ground.normal), MIN_COSINE));
        let rate = TAU * wheel.frequency;
        let (stiffness, damping, borne) =
            (share * rate * rate, 2.0 * wheel.damping_ratio * share * rate, state.force * duration);
        let rolling_speed = (chassis.velocity_at(ground.arm) - ground.velocity).dot(&forward).abs();
        chassis.apply(ground.arm, borne);
        Self {
            wheel,
            ground,
            rim,
            axes,
            responses: axes.map(|axis| chassis.response(ground.arm, axis) + ground.inverse_mass),
            spring_impulse: stiffness * (wheel.travel - max(ground.length, 0.0)) * duration,
            damping: (damping + stiffness * duration) * duration / cosine,
            max_approach: max(ground.length, 0.0) * cosine / duration,
            friction: wheel.grip
                * if state.is_sliding { ground.friction[1] } else { max(ground.friction[0], ground.friction[1]) },
            rolling_speed: min(rolling_speed, max(state.spin.abs() * wheel.radius, state.slip[0].abs())),
            borne,
            impulse: borne,
            end_speed: 0.0,
            is_sliding: false,
        }
    }

    /// The velocity of the hub over the ground.
    fn velocity(&self, chassis: &Chassis) -> Vec3 {
        chassis.velocity_at(self.ground.arm) - self.ground.velocity
            + (self.impulse - self.borne) * self.ground.inverse_mass
    }

    /// The speed along an axis without the wheel's own impulse along that.
    fn free_speed(&self, velocity: Vec3, axis: usize) -> Real {
        velocity.dot(&self.axes[axis]) - self.impulse.dot(&self.axes[axis]) * self.responses[axis]
    }

    fn set(&mut self, chassis: &mut Chassis, axis: usize, impulse: Real) {
        let change = self.axes[axis] * (impulse - self.impulse.dot(&self.axes[axis]));
        chassis.apply(self.ground.arm, change);
        self.impulse += change;
    }

    /// Finds its impulse, with the other wheels' as they are.
    pub(crate) fn iterate(&mut self, chassis: &mut Chassis) {
        let rising = self.free_speed(self.velocity(chassis), 2);
        let of_spring = (self.spring_impulse - self.damping * rising) / (1.0 + self.damping * self.responses[2]);
        let of_stop = if self.responses[2] > 0.0 { -(rising + self.max_approach) / self.responses[2] } else { 0.0 };
        let load = max(max(of_spring, of_stop), 0.0);
        self.set(chassis, 2, load);

        let (velocity, Rim { speed, response, max_brake }) = (self.velocity(chassis), self.rim);
        let tyre = Tyre {
            velocity: [0, 1].map(|axis| self.free_speed(velocity, axis)),
            response: [self.responses[0], self.responses[1]],
            compliance: self.wheel.slip_stiffness.map(|stiffness| self.rolling_speed / (stiffness * load)),
            rim_speed: speed,
            rim_response: response,
            max_brake: max_brake + self.wheel.rolling_resistance * load,
            max_friction: self.friction * load,
        };
        let impulse;
        (impulse, self.end_speed, self.is_sliding) = tyre.solve();
        (0..2).for_each(|axis| self.set(chassis, axis, impulse[axis]));
    }

    /// After the solve, its load as an impulse, its slip, and how fast its suspension extends.
    pub(crate) fn outcome(&self, chassis: &Chassis) -> (Real, [Real; 2], Real) {
        let [forward, left, up] = self.axes.map(|axis| self.velocity(chassis).dot(&axis));
        (max(self.impulse.dot(&self.axes[2]), 0.0), [forward - self.end_speed, left], up)
    }
}

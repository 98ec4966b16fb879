//! A vehicle in motion: its steering, and the order of its step.

use std::f32::consts::TAU;
use std::sync::Arc;

use carom_core::InvalidValue;
use carom_math::nalgebra::Rotation3;
use carom_math::{Mat3, Pose, Real, Rotation, Vec3, pose, rotation_about};

use crate::controls::Controls;
use crate::description::{Vehicle, VehicleSettings, WheelSettings};
use crate::inputs::{Chassis, Ground};
use crate::wheel_solver::{Rim, WheelSolver};
use crate::wheel_state::WheelState;

/// Rounds over the wheels. Each step begins from the last one's forces, so a few are enough.
const ITERATIONS: usize = 10;

/// A vehicle with its controls, and the state of its wheels. Clones share its description.
#[derive(Debug)]
pub struct Rolling {
    settings: Arc<VehicleSettings>,
    /// To its left, up and forward, in its body's frame.
    axes: [Vec3; 3],
    /// The middle of the wheels that do not steer, which moves straight ahead in a slow turn.
    pivot: Vec3,
    controls: Controls,
    wheels: Vec<WheelState>,
}

carom_core::clone_reusing_memory!(Rolling { settings, axes, pivot, controls, wheels });

impl Rolling {
    /// At rest, with its suspension extended and its controls let go.
    ///
    /// # Errors
    /// If a value is out of range.
    pub fn new(Vehicle(settings): Vehicle) -> Result<Self, InvalidValue> {
        let (axes, all_steer) =
            (settings.checked_axes()?, settings.wheels.iter().all(|wheel| wheel.max_steering != 0.0));
        let fixed =
            settings.wheels.iter().filter(|wheel| all_steer || wheel.max_steering == 0.0).map(|wheel| wheel.position);
        let pivot = fixed.clone().sum::<Vec3>() / fixed.count() as Real;
        let wheels =
            settings.wheels.iter().map(|wheel| WheelState { length: wheel.travel, ..WheelState::default() }).collect();
        Ok(Self { settings: Arc::new(settings), axes, pivot, controls: Controls::new(), wheels })
    }

    #[doc(hidden)]
    pub fn settings(&self) -> &VehicleSettings {
        &self.settings
    }

    /// To its left, up and forward, as unit vectors in its body's frame.
    pub fn axes(&self) -> [Vec3; 3] {
        self.axes
    }

    /// What the driver asks.
    pub fn controls(&self) -> Controls {
        self.controls
    }

    /// Sets what the driver asks, until it is set again.
    ///
    /// # Errors
    /// If a value is out of range.
    pub fn set_controls(&mut self, controls: Controls) -> Result<(), InvalidValue> {
        self.controls = controls.checked()?;
        for (index, wheel) in self.settings.wheels.iter().enumerate() {
            self.wheels[index].steering = self.steering_angle(wheel);
        }
        Ok(())
    }

    /// Its wheels, in the order that they were given.
    pub fn wheels(&self) -> &[WheelState] {
        &self.wheels
    }

    #[doc(hidden)]
    pub fn wheels_mut(&mut self) -> &mut [WheelState] {
        &mut self.wheels
    }

    /// Ackermann's rule: every axle points at one centre, so the inner wheel steers the more.
    fn steering_angle(&self, wheel: &WheelSettings) -> Real {
        let (angle, offset) = (self.controls.steering * wheel.max_steering, wheel.position - self.pivot);
        let (ahead, (sine, cosine)) = (offset.dot(&self.axes[2]), libm::sincosf(angle));
        if ahead == 0.0 { angle } else { libm::atan2f(sine, cosine - offset.dot(&self.axes[0]) * sine / ahead) }
    }

    /// A wheel's rotation in its body's frame, but for its turning. Its y is its axle, which points to the left, and its x is forward.
    pub fn axle_rotation(&self, wheel: usize) -> Option<Rotation> {
        let [left, up, forward] = self.axes;
        let straight =
            Rotation::from_rotation_matrix(&Rotation3::from_matrix_unchecked(Mat3::from_columns(&[forward, left, up])));
        Some(rotation_about(up * self.wheels.get(wheel)?.steering) * straight)
    }

    /// Where to draw a wheel, in its body's frame. Its axle is its y, as a cylinder's is.
    pub fn wheel_pose(&self, wheel: usize) -> Option<Pose> {
        let (state, steered) = (self.wheels.get(wheel)?, self.axle_rotation(wheel)?);
        Some(pose(
            self.settings.wheels[wheel].position - self.axes[1] * state.length,
            steered * rotation_about(Vec3::y() * state.angle),
        ))
    }

    /// Finds each wheel's [force](WheelState::force) for a step of `duration` seconds, and turns the wheels. `grounds` has an entry for each
    /// wheel, and one that has none is in the air.
    pub fn step(&mut self, chassis: &Chassis, grounds: &[Option<Ground>], duration: Real) {
        let (settings, mut chassis) = (&*self.settings, *chassis);
        let (share, up) = (chassis.mass / settings.wheels.len() as Real, chassis.rotation * self.axes[1]);
        let mut solvers = arrayvec::ArrayVec::<_, { Vehicle::MAX_WHEELS }>::new();
        for (index, (wheel, state)) in settings.wheels.iter().zip(&mut self.wheels).enumerate() {
            let rim = Rim::new(wheel, state.spin, &self.controls, [share, settings.top_speed, duration]);
            if let Some(&Some(ground)) = grounds.get(index) {
                let axle = chassis.rotation * (rotation_about(self.axes[1] * state.steering) * self.axes[0]);
                solvers.push((
                    index,
                    ground.length,
                    WheelSolver::new((wheel, state, rim), (ground, &mut chassis), [axle, up], [share, duration]),
                ));
            }
            let (spin, length) = (rim.unloaded_speed() / wheel.radius, wheel.travel);
            *state = WheelState { spin, length, angle: state.angle, steering: state.steering, ..WheelState::default() };
        }
        // Going there and back favours neither side of the vehicle.
        for _ in 0..ITERATIONS / 2 {
            solvers.iter_mut().for_each(|(.., solver)| solver.iterate(&mut chassis));
            solvers.iter_mut().rev().for_each(|(.., solver)| solver.iterate(&mut chassis));
        }
        for (index, length, solver) in &solvers {
            let (wheel, state, (load, slip, extending)) =
                (&settings.wheels[*index], &mut self.wheels[*index], solver.outcome(&chassis));
            (state.spin, state.length) =
                (solver.end_speed / wheel.radius, (length + extending * duration).clamp(0.0, wheel.travel));
            (state.load, state.force, state.slip, state.is_sliding) =
                (load / duration, solver.impulse / duration, slip, solver.is_sliding);
        }
        for state in &mut self.wheels {
            state.angle = (state.angle + state.spin * duration) % TAU;
            if !state.to_numbers().iter().all(|number| number.is_finite()) {
                *state = WheelState { steering: state.steering, ..WheelState::default() };
            }
        }
    }
}

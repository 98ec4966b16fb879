//! Saving and loading vehicles.

use carom_core::{Handle, check};
use carom_save::format2 as file;
use carom_vehicle::{Controls, Rolling, Vehicle, VehicleSettings, WheelSettings, WheelState};

use crate::error::Error;
use crate::vehicle::VehicleRecord;
use crate::world::World;

impl World {
    pub(super) fn save_vehicles(&self) -> Vec<file::Vehicle> {
        let save = |VehicleRecord { body, rolling, .. }: &VehicleRecord| {
            let settings = rolling.settings();
            file::Vehicle {
                body: body.index(),
                forward: settings.forward.into(),
                up: settings.up.into(),
                top_speed: settings.top_speed,
                wheels: settings.wheels.iter().zip(rolling.wheels()).map(save_wheel).collect(),
                controls: rolling.controls().values(),
            }
        };
        self.vehicles.all.iter().map(save).collect()
    }

    /// Gives a world that has its bodies its vehicles. It wakes nothing.
    pub(super) fn load_vehicles(&mut self, saved: &[file::Vehicle]) -> Result<(), Error> {
        check::that(saved.is_sorted_by(|a, b| a.body < b.body), "the vehicles are out of order")?;
        for own in saved {
            check::that(self.bodies.handles().is_live(own.body), "a vehicle has no body")?;
            self.ensure_not_link(own.body, "have wheels")?;
            let (wheels, [throttle, steering, brake, handbrake]) =
                (own.wheels.iter().map(load_wheel).collect(), own.controls);
            let settings =
                VehicleSettings { wheels, forward: own.forward.into(), up: own.up.into(), top_speed: own.top_speed };
            let mut rolling = Rolling::new(Vehicle(settings))?;
            rolling.set_controls(
                Controls::new().throttle(throttle).steering(steering).brake(brake).handbrake(handbrake),
            )?;
            for (state, wheel) in rolling.wheels_mut().iter_mut().zip(&own.wheels) {
                let file::Wheel {
                    spin, angle, length, load, force: [x, y, z], slip: [forward, left], is_sliding, ..
                } = *wheel;
                let numbers = [spin, angle, state.steering(), length, load, x, y, z, forward, left, is_sliding.into()];
                check::all_finite("a wheel's state", &numbers)?;
                *state = WheelState::from_numbers(numbers);
            }
            self.vehicles.put(VehicleRecord::new(self.bodies.handles().handle(own.body), rolling));
        }
        Ok(())
    }
}

fn save_wheel((wheel, state): (&WheelSettings, &WheelState)) -> file::Wheel {
    file::Wheel {
        position: wheel.position.into(),
        radius: wheel.radius,
        width: wheel.width,
        inertia: wheel.inertia,
        travel: wheel.travel,
        frequency: wheel.frequency,
        damping_ratio: wheel.damping_ratio,
        max_steering: wheel.max_steering,
        drive: wheel.drive,
        brake: wheel.brake,
        handbrake: wheel.handbrake,
        grip: wheel.grip,
        slip_stiffness: wheel.slip_stiffness,
        rolling_resistance: wheel.rolling_resistance,
        spin: state.spin(),
        angle: state.angle(),
        length: state.suspension_length(),
        load: state.load(),
        force: state.force().into(),
        slip: state.slip(),
        is_sliding: state.is_sliding(),
    }
}

fn load_wheel(wheel: &file::Wheel) -> WheelSettings {
    WheelSettings {
        position: wheel.position.into(),
        radius: wheel.radius,
        width: wheel.width,
        inertia: wheel.inertia,
        travel: wheel.travel,
        frequency: wheel.frequency,
        damping_ratio: wheel.damping_ratio,
        max_steering: wheel.max_steering,
        drive: wheel.drive,
        brake: wheel.brake,
        handbrake: wheel.handbrake,
        grip: wheel.grip,
        slip_stiffness: wheel.slip_stiffness,
        rolling_resistance: wheel.rolling_resistance,
    }
}

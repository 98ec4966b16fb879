//! Accelerates 300 kg on one wheel for a second, with no world.

use carom_core::Velocity;
use carom_math::{Mat3, Rotation, Vec3};
use carom_vehicle::{Chassis, Controls, Ground, Rolling, Vehicle, Wheel};

fn main() -> Result<(), carom_core::InvalidValue> {
    let mut car = Rolling::new(Vehicle::new().wheel(Wheel::new([0.0; 3], 0.3).drive(180.0).rolling_resistance(0.0)))?;
    car.set_controls(Controls::new().throttle(1.0))?;
    let (step, mass, mut length, mut velocity) = (0.01, 300.0, 0.19, Vec3::zeros());
    for _ in 0..100 {
        velocity.y -= 9.81 * step;
        let chassis = Chassis::new(
            mass,
            Vec3::repeat(1.0 / mass),
            Mat3::zeros(),
            Rotation::identity(),
            Velocity::new(velocity, Vec3::zeros()),
        );
        car.step(&chassis, &[Some(Ground::new(-Vec3::y() * 0.5, Vec3::y(), length, [1.0; 2]))], step);
        velocity += car.wheels()[0].force() * (step / mass);
        length += velocity.y * step;
    }
    println!("it has reached {:.2} m/s", -velocity.z);
    assert!((velocity.z + 1.91).abs() < 0.05);
    Ok(())
}

//! Turns a model's motor into the engine's, for a joint that is added and for an action that changes one.

use carom_import::model::MotorDef;
use carom_world::Motor;

pub(crate) fn build_motor(def: MotorDef) -> Motor {
    let motor = match def.position {
        Some(position) => Motor::position(position, def.max_force).feed_forward(def.velocity),
        None => Motor::velocity(def.velocity, def.max_force),
    };
    let motor = def.max_speed.map_or(motor, |speed| motor.max_speed(speed));
    def.gains.map_or(motor, |[stiffness, damping]| motor.gains(stiffness, damping))
}

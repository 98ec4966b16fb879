//! Vehicles and their wheels. Lengths are in metres, and torques in N·m.

use super::common::{Vector, ZERO};
use super::macros::records;

records! {
    /// The wheels of a body.
    pub struct Vehicle {
        /// The index of that body.
        1 body: u32,
        /// The way that it faces, in the body's frame.
        2 forward: Vector,
        /// The way that is up.
        3 up: Vector,
        /// The speed of a rim beyond which it is not driven, in m/s.
        4 top_speed: f32,
        /// In the order that they were given.
        5 wheels: Vec<Wheel>,
        /// The throttle, the steering, the brake and the handbrake.
        6 controls: [f32; 4] = [0.0; 4],
    }

    /// One wheel, and its state.
    #[derive(Copy)]
    pub struct Wheel {
        /// Of its centre in the body's frame, with its suspension pressed right in.
        1 position: Vector,
        /// Its radius.
        2 radius: f32,
        /// The width of the cylinder that it casts. With none it casts a ray.
        3 width: Option<f32> = None,
        /// About its axle, in kg·m². With none it follows the body's mass.
        4 inertia: Option<f32> = None,
        /// How far its suspension extends.
        5 travel: f32,
        /// Of its suspension, in Hz.
        6 frequency: f32,
        /// Of its suspension.
        7 damping_ratio: f32,
        /// In radians.
        8 max_steering: f32 = 0.0,
        /// The greatest torque of its drive.
        9 drive: f32 = 0.0,
        /// That of its brake. With none it follows the body's mass.
        10 brake: Option<f32> = None,
        /// That of its handbrake.
        11 handbrake: f32 = 0.0,
        /// The factor on the ground's friction.
        12 grip: f32,
        /// Its force over its load, for a unit of slip along it and across it.
        13 slip_stiffness: [f32; 2],
        /// The fraction of its load that resists its rolling.
        14 rolling_resistance: f32,
        /// In rad/s.
        15 spin: f32 = 0.0,
        /// How far it has turned, in radians.
        16 angle: f32 = 0.0,
        /// How far its suspension is extended.
        17 length: f32,
        /// The normal force on it, in newtons.
        18 load: f32 = 0.0,
        /// The whole force on it, in the world frame.
        19 force: Vector = ZERO,
        /// The speed of its tread over the ground, forward and to the left, in m/s.
        20 slip: [f32; 2] = [0.0; 2],
        /// Whether its friction is at its limit.
        21 is_sliding: bool = false,
    }
}

//! What a step leaves in a wheel.

use carom_math::{Real, Vec3};

/// A wheel as the last step left it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WheelState {
    pub(crate) spin: Real,
    pub(crate) angle: Real,
    pub(crate) steering: Real,
    pub(crate) length: Real,
    pub(crate) load: Real,
    pub(crate) force: Vec3,
    pub(crate) slip: [Real; 2],
    pub(crate) is_sliding: bool,
}

impl WheelState {
    /// How fast it turns, in rad/s. Rolling forward is positive.
    pub fn spin(&self) -> Real {
        self.spin
    }

    /// How far it has turned, in radians, within one turn.
    pub fn angle(&self) -> Real {
        self.angle
    }

    /// The angle by which it is steered to the left, in radians.
    pub fn steering(&self) -> Real {
        self.steering
    }

    /// How far its suspension is extended, in metres.
    pub fn suspension_length(&self) -> Real {
        self.length
    }

    /// The force with which the ground bore it, along the ground's normal, in newtons.
    pub fn load(&self) -> Real {
        self.load
    }

    /// The whole force of the ground on it, in the world frame, in newtons.
    pub fn force(&self) -> Vec3 {
        self.force
    }

    /// How fast its tread moved over the ground, in m/s: forward, and to the left.
    pub fn slip(&self) -> [Real; 2] {
        self.slip
    }

    /// Whether its tyre gave all the friction that it has, as in a skid.
    pub fn is_sliding(&self) -> bool {
        self.is_sliding
    }

    /// All its numbers, in the order of the methods above, for a file or a hash.
    #[doc(hidden)]
    pub fn to_numbers(&self) -> [Real; 11] {
        let Self { spin, angle, steering, length, load, force, slip, is_sliding } = *self;
        [spin, angle, steering, length, load, force.x, force.y, force.z, slip[0], slip[1], is_sliding.into()]
    }

    #[doc(hidden)]
    pub fn from_numbers([spin, angle, steering, length, load, x, y, z, forward, left, sliding]: [Real; 11]) -> Self {
        Self {
            spin,
            angle,
            steering,
            length,
            load,
            force: Vec3::new(x, y, z),
            slip: [forward, left],
            is_sliding: sliding != 0.0,
        }
    }
}

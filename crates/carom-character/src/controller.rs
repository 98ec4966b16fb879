//! A character controller's settings.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use carom_core::InvalidValue;
use carom_core::check::{self, MAX_LENGTH};
use carom_math::Real;

/// Nearer to vertical, rounding error would decide which way is up the slope.
const MAX_SLOPE: Real = 0.99 * FRAC_PI_2;

/// How a character moves. Its values are checked when it is used. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct CharacterController {
    pub(crate) max_slope: Real,
    pub(crate) step_height: Real,
    pub(crate) snap_distance: Real,
    pub(crate) skin: Real,
    pub(crate) push_force: Real,
    pub(crate) mass: Real,
}

impl CharacterController {
    /// A controller with settings that suit a person.
    pub fn new() -> Self {
        Self { max_slope: FRAC_PI_4, step_height: 0.3, snap_distance: 0.3, skin: 0.01, push_force: 500.0, mass: 80.0 }
    }

    /// Sets the steepest slope that it can stand on and climb, in radians, up to 89°. The default is 45°.
    pub fn max_slope(self, angle: Real) -> Self {
        Self { max_slope: angle, ..self }
    }

    /// Sets the highest step that it climbs. The default is 0.3. A kerb so low that its round foot meets it at less
    /// than the steepest slope is climbed anyway.
    pub fn step_height(self, height: Real) -> Self {
        Self { step_height: height, ..self }
    }

    /// Sets how far it drops in one move to stay on the ground, down stairs and slopes. The default is 0.3.
    pub fn snap_distance(self, distance: Real) -> Self {
        Self { snap_distance: distance, ..self }
    }

    /// Sets the gap that it keeps from all that it touches. The default is 0.01.
    pub fn skin(self, gap: Real) -> Self {
        Self { skin: gap, ..self }
    }

    /// Sets the greatest force with which it pushes dynamic bodies and stands up to them, in newtons. The default is 500.
    pub fn push_force(self, newtons: Real) -> Self {
        Self { push_force: newtons, ..self }
    }

    /// Sets its mass, in kg. It weighs on what it stands on, and gives way to what is too much for it to stop. The default is 80.
    pub fn mass(self, mass: Real) -> Self {
        Self { mass, ..self }
    }

    pub(crate) fn validate(&self) -> Result<(), InvalidValue> {
        check::within("a character's steepest slope", self.max_slope, 0.0, MAX_SLOPE)?;
        check::within("a character's step height", self.step_height, 0.0, MAX_LENGTH)?;
        check::within("a character's snap distance", self.snap_distance, 0.0, MAX_LENGTH)?;
        check::within("a character's skin", self.skin, 0.0, MAX_LENGTH)?;
        check::within("a character's mass", self.mass, 1e-6, 1e9)?;
        check::non_negative("a character's push force", self.push_force).map(drop)
    }
}

impl Default for CharacterController {
    fn default() -> Self {
        Self::new()
    }
}

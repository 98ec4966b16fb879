//! Whether a body has come to rest, so that putting it to sleep would change nothing visible.
//!
//! Speed cannot tell a slow drift from the trembling of a pile, but distance can: a drift goes on getting farther from
//! where it began. So each body is watched from an *anchor* pose, and is at rest while it stays near that.

use carom_core::{Placement, Velocity};
use carom_math::{Real, Vec3, max, min};

use crate::mass::Mass;
use crate::tuning::{
    COARSE_TOLERANCE, MAX_SLEEP_SIZE, SLEEP_DRIFT_TIME, SLEEP_EXCURSION, SLEEP_SETTLING, SLEEP_TREMBLE_RATE,
};

/// How long a body has stayed near one pose.
#[derive(Clone, Copy, Debug, bytemuck::Zeroable)]
pub(crate) struct Stillness {
    pub(crate) anchor: Placement,
    /// In seconds. At zero there is no anchor yet.
    pub(crate) time: Real,
}

/// A body at the end of a step.
pub(crate) struct Watched<'a> {
    pub(crate) placement: &'a Placement,
    pub(crate) velocity: &'a Velocity,
    pub(crate) mass: &'a Mass,
    /// The error that cannot be seen in its island, as a fraction of its size.
    pub(crate) tolerance: Real,
}

impl Stillness {
    /// Takes in a step, and says whether the body has been at rest for `delay` seconds.
    pub(crate) fn watch(&mut self, body: &Watched<'_>, duration: Real, delay: Real) -> bool {
        let (size, rotation) = (min(body.mass.motion.size, MAX_SLEEP_SIZE), body.placement.rotation);
        let (Velocity { linear, angular, .. }, most) =
            (*body.velocity, SLEEP_TREMBLE_RATE * min(body.tolerance, COARSE_TOLERANCE) * size);
        // Most awake bodies are plainly moving.
        let speed = if linear.norm_squared() > most * most {
            Real::MAX
        } else {
            typical_length(body.mass, linear, rotation.inverse() * angular)
        };
        if speed > most {
            self.time = 0.0;
            return false;
        }
        let turn = 2.0 * (self.anchor.rotation.inverse() * rotation).imag();
        let travel = typical_length(body.mass, body.placement.offset_from(&self.anchor), turn);
        let time = self.time + duration;
        let is_near = travel <= body.tolerance * size * max(time, delay) / SLEEP_DRIFT_TIME;
        // A body that has settled should not have to wait until the way that it came counts as a slow drift.
        let has_settled = !is_near && SLEEP_SETTLING * speed * time < travel;
        if self.time == 0.0 || has_settled || travel > max(SLEEP_EXCURSION, body.tolerance) * size {
            *self = Self { anchor: *body.placement, time: Real::MIN_POSITIVE };
            return false;
        }
        self.time = time;
        is_near && time >= delay
    }
}

/// The root mean square, over a body's mass, of a shift and a small turn about its principal axes. So a rod that rolls
/// counts by its thickness, and one that swings by its length.
fn typical_length(Mass { inertia, motion }: &Mass, shift: Vec3, turn: Vec3) -> Real {
    (shift.norm_squared() + turn.component_div(&inertia.inverse_sqrt_moments).norm_squared() * motion.inverse_mass)
        .sqrt()
}

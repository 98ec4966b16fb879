//! Turning a body off and on, putting it to sleep, and capping its speed.

use carom_math::Real;

use super::edit::BodyMut;
use super::store::MotionSettings;
use crate::error::Error;

impl BodyMut<'_> {
    /// Takes it out of the simulation, or brings it back. While it is disabled it does not move, nothing touches it, no query finds it
    /// and its joints do not act. It keeps its handles, its velocity and all else, and can still be edited.
    pub fn set_enabled(&mut self, enabled: bool) -> Result<(), Error> {
        if enabled != self.get().is_enabled() {
            self.world.ensure_not_link(self.index, "be disabled")?;
            self.world.apply_pending_mass(self.index);
            self.world.set_body_enabled(self.index, enabled);
        }
        Ok(())
    }

    /// Stops it and puts it to sleep, with every dynamic body that it touches or is joined to, at any remove. They wake as any others
    /// do. It must be dynamic. It stays awake if one of them [may not sleep](Self::set_may_sleep) or is on something that moves.
    pub fn sleep(&mut self) -> Result<(), Error> {
        self.require_dynamic("sleep")?;
        self.world.apply_pending_mass(self.index);
        self.world.request_sleep(self.index);
        Ok(())
    }

    /// Sets whether it may sleep. One that may not keeps its whole island awake.
    pub fn set_may_sleep(&mut self, may_sleep: bool) -> Result<(), Error> {
        self.edit_motion(|motion| MotionSettings { may_sleep, ..motion })
    }

    /// Sets its [greatest speed](crate::Body::max_linear_speed), in m/s, and its greatest angular speed, in rad/s, or takes them away.
    pub fn set_max_speeds(&mut self, linear: Option<Real>, angular: Option<Real>) -> Result<(), Error> {
        linear.or(angular).map_or(Ok(()), |_| self.world.ensure_not_link(self.index, "have a greatest speed"))?;
        self.edit_motion(|motion| MotionSettings { max_speeds: [linear, angular], ..motion })
    }
}

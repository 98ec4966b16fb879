//! What a joint bore in its last step, in the form in which it is saved.

use carom_core::{InvalidValue, check};
use carom_math::Real;
use serde::{Deserialize, Serialize};

use super::{AXES, Joint, LOCKABLE};

/// All that a joint carries from one step to the next.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JointLoads {
    locked: [Real; LOCKABLE],
    winding: [Real; 2],
    force_and_torque: [[Real; 3]; 2],
    /// The forces of an axis's limits, spring and motor, the motor's mean force, and the speed that it aimed for.
    fitted: Option<Box<[[Real; 5]; AXES]>>,
}

impl Joint {
    /// Its loads, to save.
    #[doc(hidden)]
    pub fn loads(&self) -> JointLoads {
        let fitted = self.axes.as_ref().map(|all| {
            Box::new(all.map(|fitted| {
                let [limits, spring, motor] = fitted.last_forces.forces;
                [limits, spring, motor, fitted.last_forces.mean_motor_force, fitted.last_forces.motor_target_speed]
            }))
        });
        let force_and_torque = [self.force().into(), self.torque().into()];
        JointLoads { locked: self.warm_start.forces, winding: self.warm_start.winding, force_and_torque, fitted }
    }

    /// Takes on saved loads, once its axes have been set.
    ///
    /// # Errors
    /// If one is not finite.
    #[doc(hidden)]
    pub fn set_loads(&mut self, loads: &JointLoads) -> Result<(), InvalidValue> {
        let fitted = loads.fitted.as_deref().unwrap_or(&[[0.0; 5]; AXES]);
        for part in [&loads.locked, &loads.winding[..], loads.force_and_torque.as_flattened(), fitted.as_flattened()] {
            check::all_finite("a joint's load", part)?;
        }
        (self.warm_start.forces, self.warm_start.winding) = (loads.locked, loads.winding);
        [self.wrench.force, self.wrench.torque] = loads.force_and_torque.map(Into::into);
        for (axis, &[limits, spring, motor, mean, aim]) in self.axes.iter_mut().flat_map(|all| &mut **all).zip(fitted) {
            (axis.last_forces.forces, axis.last_forces.mean_motor_force, axis.last_forces.motor_target_speed) =
                ([limits, spring, motor], mean, aim);
        }
        Ok(())
    }
}

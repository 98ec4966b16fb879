//! What a joint carries from one step to the next, as plain values for a saved world to be made from.

use carom_core::{InvalidValue, check};
use carom_math::Real;

use super::{Joint, LOCKABLE};

/// A joint's reported loads, its count of turns, and its warm start.
#[derive(Clone, Debug)]
pub struct JointLoads {
    /// Its mean force over the last step, in the world frame, in newtons.
    pub force: [Real; 3],
    /// Its mean torque over the last step, in the world frame, in N·m.
    pub torque: [Real; 3],
    /// The mean force of each axis's motor over the last step.
    pub mean_motor_forces: [Real; LOCKABLE],
    /// For a joint that counts turns, its twist within half a turn of zero when it was last solved, in radians.
    pub twist_angle: Real,
    /// The whole turns that it had made beside that angle.
    pub twist_turns: Real,
    /// The force along each locked axis in the last substep.
    pub locked_forces: [Real; LOCKABLE],
    /// For each axis and then the cone: the forces of its limits, its spring and its motor in the last substep, and its
    /// motor's target speed. It is empty for a joint that has none of those. An axis that is missing starts from zero.
    pub axes: Vec<[Real; 4]>,
}

impl Joint {
    /// Its loads, to save.
    #[doc(hidden)]
    pub fn loads(&self) -> JointLoads {
        let axes = self.axes.iter().flat_map(|all| all.iter()).map(|axis| {
            let [limits, spring, motor] = axis.last_forces.forces;
            [limits, spring, motor, axis.last_forces.motor_target_speed]
        });
        JointLoads {
            force: self.force().into(),
            torque: self.torque().into(),
            mean_motor_forces: std::array::from_fn(|axis| self.motor_force(axis)),
            twist_angle: self.warm_start.winding[0],
            twist_turns: self.warm_start.winding[1],
            locked_forces: self.warm_start.forces,
            axes: axes.collect(),
        }
    }

    /// Takes on saved loads, once its axes have been set.
    ///
    /// # Errors
    /// If one is not finite.
    #[doc(hidden)]
    pub fn set_loads(&mut self, loads: &JointLoads) -> Result<(), InvalidValue> {
        let JointLoads { force, torque, mean_motor_forces, locked_forces, axes, .. } = loads;
        let winding = [loads.twist_angle, loads.twist_turns];
        for part in [&force[..], torque, mean_motor_forces, &winding, locked_forces, axes.as_flattened()] {
            check::all_finite("a joint's load", part)?;
        }
        (self.warm_start.forces, self.warm_start.winding) = (*locked_forces, winding);
        (self.wrench.force, self.wrench.torque) = ((*force).into(), (*torque).into());
        for (index, axis) in self.axes.iter_mut().flat_map(|all| all.iter_mut()).enumerate() {
            let [limits, spring, motor, target_speed] = axes.get(index).copied().unwrap_or_default();
            (axis.last_forces.forces, axis.last_forces.motor_target_speed) = ([limits, spring, motor], target_speed);
            axis.last_forces.mean_motor_force = mean_motor_forces.get(index).copied().unwrap_or_default();
        }
        Ok(())
    }
}

//! Joints and their events.

use super::common::{convert, same_variants};
use crate::{format1 as old, format2 as new};

same_variants!(JointKind: Fixed, Spherical, Revolute, Prismatic, Distance, SixAxis);
same_variants!(JointAxis: X, Y, Z, Twist, SwingY, SwingZ);
same_variants!(JointEnding: Broke, BodyRemoved);

impl From<old::Joint> for new::Joint {
    fn from(joint: old::Joint) -> Self {
        Self {
            kind: joint.kind.into(),
            bodies: joint.bodies.map(Into::into),
            local_frames: joint.local_frames.map(Into::into),
            freedoms: convert(joint.freedoms),
            cone: joint.cone,
            length: joint.length,
            break_force: joint.break_force,
            break_torque: joint.break_torque,
            collide: joint.collide,
            user_data: joint.user_data,
            enabled: true,
            force: joint.force,
            torque: joint.torque,
            // The seventh axis is the cone, which has no motor.
            motor_forces: joint.axis_forces.map_or([0.0; 6], |axes| std::array::from_fn(|i| axes[i].mean_motor_force)),
            twist_angle: joint.twist_angle,
            twist_turns: joint.twist_turns,
        }
    }
}

impl From<old::Freedom> for new::Freedom {
    fn from(old::Freedom { axis, limits, spring, motor }: old::Freedom) -> Self {
        let spring = spring.map(|old::Spring { stiffness, damping, rest }| new::Spring { stiffness, damping, rest });
        let motor = motor.map(|old::Motor { position, velocity, max_force, max_speed, gains }| new::Motor {
            position,
            velocity,
            max_force,
            max_speed,
            gains,
        });
        Self { axis: axis.into(), limits, spring, motor }
    }
}

impl From<old::JointEvent> for new::JointEvent {
    fn from(old::JointEvent { joint, bodies, ending, force, torque }: old::JointEvent) -> Self {
        Self { joint: joint.into(), bodies: bodies.map(Into::into), ending: ending.into(), force, torque }
    }
}

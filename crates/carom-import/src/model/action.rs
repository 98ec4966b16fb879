//! The timed edits of a model.

use carom_world::JointAxis;

use super::{MaterialDef, MotorDef, NameRef, Point, Quaternion, RobotCommand, RuleDef, Vector};

/// An edit that is made just before a step.
#[derive(Clone, Debug)]
pub struct ActionDef {
    /// Its line.
    pub line: u32,
    /// The number of the step, from 1.
    pub step: u64,
    /// What is done.
    pub edit: EditDef,
}

impl ActionDef {
    /// How an error message refers to an action at this step.
    #[doc(hidden)]
    pub fn subject(step: u64) -> String {
        format!("the action at step {step}")
    }
}

/// One edit of a running world. Vectors are in the world frame.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum EditDef {
    /// Removes a body, with its shapes and joints.
    RemoveBody(NameRef),
    /// Removes a shape.
    RemoveShape(NameRef),
    /// Removes a joint, unless it has broken.
    RemoveJoint(NameRef),
    /// Sets or clears a motor, unless the joint has broken. With no axis, it is the main axis.
    SetMotor { joint: NameRef, axis: Option<JointAxis>, motor: Option<MotorDef> },
    /// Gives a material new values.
    SetMaterial { material: NameRef, to: MaterialDef },
    /// Sets a body's velocity, in m/s and rad/s. A part that is `None` stays as it is.
    SetVelocity { body: NameRef, linear: Option<Vector>, angular: Option<Vector> },
    /// Teleports a body. A part that is `None` stays as it is.
    SetPose { body: NameRef, position: Option<Point>, rotation: Option<Quaternion> },
    /// Applies a force and a torque at the centre of mass in every step from then on, in N and N·m.
    SetForce { body: NameRef, force: Vector, torque: Vector },
    /// Applies an impulse, in N·s, at a point or else at the centre of mass.
    ApplyImpulse { body: NameRef, impulse: Vector, point: Option<Point> },
    /// Commands the joint or the actuator with this name, which begins with its robot's.
    Command(NameRef, RobotCommand),
    /// Sets gravity, in m/s².
    SetGravity(Vector),
    /// Replaces all the filter rules if new ones are given, and then filters a body's pairs again.
    Refilter { body: NameRef, rules: Option<Vec<RuleDef>> },
}

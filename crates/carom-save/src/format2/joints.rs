//! Joints. Along a linear axis the units are metres and newtons, and about an angular one radians and N·m.

use super::common::{Handle, Pose, Vector, ZERO};
use super::macros::{choices, records};
use super::materials::Stick;

records! {
    /// A joint, and the loads of the last step in which it was awake.
    pub struct Joint {
        /// Which motions it allows.
        1 kind: JointKind,
        /// In the order that they were given.
        2 bodies: [Handle; 2],
        /// Its frame in each body's own.
        3 local_frames: [Pose; 2],
        /// What was given for each axis, in the order of the axes.
        4 freedoms: Vec<Freedom> = vec![],
        /// The half angles of its swing cone, about y and z.
        5 cone: Option<[f32; 2]> = None,
        /// For a distance joint, its length when it was added.
        6 length: f32 = 0.0,
        /// The force above which it breaks.
        7 break_force: Option<f32> = None,
        /// The torque above which it breaks.
        8 break_torque: Option<f32> = None,
        /// Whether its bodies collide with each other.
        9 collide: bool = false,
        /// The user's number.
        10 user_data: u64 = 0,
        /// Its mean force on the second body, in the world frame.
        11 force: Vector = ZERO,
        /// Its mean torque on the second body, about its frame on that body, in the world frame.
        12 torque: Vector = ZERO,
        /// The mean force of each axis's motor, in the order of [`JointAxis`].
        13 motor_forces: [f32; 6] = [0.0; 6],
        /// For a joint that counts turns, its twist within half a turn of zero when it was last solved.
        14 twist_angle: f32 = 0.0,
        /// The whole turns that it had made beside that angle.
        15 twist_turns: f32 = 0.0,
        /// Whether it is turned on.
        16 enabled: bool = true,
    }

    /// What acts along one axis of a joint. On a six-axis joint it also frees that axis.
    #[derive(Copy)]
    pub struct Freedom {
        /// The axis.
        1 axis: JointAxis,
        /// The least and the greatest position.
        2 limits: Option<[f32; 2]> = None,
        /// A spring.
        3 spring: Option<Spring> = None,
        /// A motor.
        4 motor: Option<Motor> = None,
    }

    /// A spring and a damper.
    #[derive(Copy)]
    pub struct Spring {
        /// In N/m or N·m/rad.
        1 stiffness: f32,
        /// In N·s/m or N·m·s/rad.
        2 damping: f32,
        /// Where it is slack. `None` stands for the joint's [`length`](Joint::length).
        3 rest: Option<f32> = None,
    }

    /// A motor.
    #[derive(Copy)]
    pub struct Motor {
        /// The target position, if it has one.
        1 position: Option<f32> = None,
        /// The target velocity.
        2 velocity: f32,
        /// The limit on its force.
        3 max_force: f32,
        /// The limit on the speed at which it makes for its position.
        4 max_speed: Option<f32> = None,
        /// The stiffness and the damping of a PD controller. Without them it is rigid.
        5 gains: Option<[f32; 2]> = None,
    }

    /// Marks a joint as the one that holds two sticking shapes together.
    #[derive(Copy)]
    pub struct Pin {
        /// The shapes, with the lower handle first.
        1 shapes: [Handle; 2],
        /// The joint, which may have been removed since the last step.
        2 joint: Handle,
        /// How long it lasts.
        3 stick: Stick,
    }
}

choices! {
    /// Which motions a joint allows.
    #[derive(Copy, Eq)]
    pub enum JointKind {
        /// None.
        1 Fixed,
        /// Any turn about the anchor.
        2 Spherical,
        /// A turn about x.
        3 Revolute,
        /// A slide along x.
        4 Prismatic,
        /// Any that keeps the anchors at a distance, which is its x.
        5 Distance,
        /// Those that it has freedoms for.
        6 SixAxis,
    }

    /// One way in which a joint's second frame can move in its first.
    #[derive(Copy, Eq)]
    pub enum JointAxis {
        /// Along x.
        1 X,
        /// Along y.
        2 Y,
        /// Along z.
        3 Z,
        /// About x.
        4 Twist,
        /// The swing about y.
        5 SwingY,
        /// The swing about z.
        6 SwingZ,
    }
}

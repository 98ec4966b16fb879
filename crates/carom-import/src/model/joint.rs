//! The joints of a model. Along a linear axis the units are metres and newtons, and about an angular one radians and
//! newton-metres.

use carom_math::Real;
use carom_world::{JointAxis, JointKind};

use super::{Name, NameRef, Point, Quaternion, Vector};

/// A joint between two bodies, placed in the world frame as the bodies start.
#[derive(Clone, Debug)]
pub struct JointDef {
    /// Its line.
    pub line: u32,
    /// Unique among the joints. Actions and traces can use only a joint that has a name.
    pub name: Option<Name>,
    /// Which axes are free.
    pub kind: JointKind,
    /// The bodies that it joins.
    pub bodies: [NameRef; 2],
    /// With none, the engine chooses by the joint's kind.
    pub anchor: Option<AnchorDef>,
    /// With none, its axes are the world's.
    pub frame: Option<FrameDef>,
    /// The free axes that have settings. No axis is listed twice.
    pub axes: Vec<(JointAxis, AxisDef)>,
    /// The half angles of its swing about y and z.
    pub cone: Option<[Real; 2]>,
    /// The force at which it breaks.
    pub break_force: Option<Real>,
    /// The torque at which it breaks.
    pub break_torque: Option<Real>,
    /// Whether its bodies collide with each other.
    pub collide: bool,
    /// Returned with its events.
    pub user_data: u64,
}

/// Where a joint is attached.
#[derive(Clone, Copy, Debug)]
pub enum AnchorDef {
    /// One point for both bodies.
    Shared(Point),
    /// One point for each body.
    Separate([Point; 2]),
}

/// How a joint is oriented.
#[derive(Clone, Copy, Debug)]
pub enum FrameDef {
    /// The direction of its x axis.
    Axis(Vector),
    /// Its whole frame.
    Rotation(Quaternion),
}

/// The settings of one free axis of a joint.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AxisDef {
    /// The lowest and the highest position.
    pub limits: Option<[Real; 2]>,
    /// A passive spring.
    pub spring: Option<SpringDef>,
    /// A motor.
    pub motor: Option<MotorDef>,
}

/// A spring along one axis of a joint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpringDef {
    /// Force for each unit of position.
    pub stiffness: Real,
    /// Force for each unit of velocity.
    pub damping: Real,
    /// The position at which it is slack. With none, it is 0, or a distance joint's first length.
    pub rest: Option<Real>,
}

/// A motor along one axis of a joint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MotorDef {
    /// The target position. With none, it holds only the velocity.
    pub position: Option<Real>,
    /// The target velocity.
    pub velocity: Real,
    /// The greatest force that it applies.
    pub max_force: Real,
    /// The greatest speed at which it approaches its position.
    pub max_speed: Option<Real>,
    /// The stiffness and damping of a PD drive. With none, it is rigid.
    pub gains: Option<[Real; 2]>,
}

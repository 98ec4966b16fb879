//! The kinds of joint, and the six axes along and about which one can move.

use serde::{Deserialize, Serialize};

/// Which motions a joint allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum JointKind {
    /// No motion at all.
    Fixed,
    /// Any turn about the anchor. Its main axis is the twist.
    Spherical,
    /// A turn about the axis, which is its main axis.
    Revolute,
    /// A slide along the axis, which is its main axis.
    Prismatic,
    /// Any that keeps two anchors at a distance. Its main axis, [`JointAxis::X`], is that distance.
    Distance,
    /// Those that it is [given](crate::Joint::free). Its main axis is x.
    SixAxis,
}

/// One way in which a joint's second body may move, in the joint's frame on its first body. That frame's x is the
/// joint's [axis](crate::Joint::axis).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JointAxis {
    /// Along x.
    X,
    /// Along y.
    Y,
    /// Along z.
    Z,
    /// About x. It counts whole turns if both swings are locked, or if it has limits, a spring or a motor.
    Twist,
    /// The part about y of the turn that takes x to the second body's x. That turn must stay below 180°.
    SwingY,
    /// The part about z of the turn that takes x to the second body's x.
    SwingZ,
}

impl JointKind {
    /// The axis that is meant where none is named.
    pub fn main_axis(self) -> JointAxis {
        if matches!(self, Self::Spherical | Self::Revolute) { JointAxis::Twist } else { JointAxis::X }
    }

    /// One bit for each axis that it may be free along, in the order of [`JointAxis`].
    pub(super) fn allowed_axes(self) -> u8 {
        match self {
            Self::Fixed => 0,
            Self::Spherical => 0b111_000,
            Self::Revolute => 0b001_000,
            Self::Prismatic | Self::Distance => 0b000_001,
            Self::SixAxis => 0b111_111,
        }
    }
}

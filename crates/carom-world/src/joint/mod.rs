//! Joints: how they are described, checked, added, read and edited.
//!
//! The solver takes the body whose motion is measured first, so its order of the two is the reverse of the user's.

mod axes;
mod description;
mod freedom;
mod lifecycle;
mod pins;
mod saved;
mod views;

pub use self::axes::{JointAxis, JointKind};
pub use self::description::Joint;
pub use self::freedom::{Freedom, Motor, Spring};
pub(crate) use self::lifecycle::Joints;
pub(crate) use self::pins::Pins;
pub(crate) use self::saved::SavedJoints;
pub use self::views::{JointMut, JointRef};

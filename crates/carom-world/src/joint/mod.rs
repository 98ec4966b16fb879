//! Joints: how they are described, checked, stored, read and edited.
//!
//! The world keeps a joint as the user gave it, and the solver keeps the form that it solves. The solver takes the body
//! whose motion is measured first, so its order of the two bodies is the reverse of the user's.

pub(crate) mod axes;
mod description;
mod freedom;
pub(crate) mod kind;
mod lifecycle;
pub(crate) mod store;
mod views;

pub use self::description::Joint;
pub use self::freedom::{Freedom, Motor, Spring};
pub use self::kind::{JointAxis, JointKind};
pub use self::views::{JointMut, JointRef};

//! Joints, in batches of one to a lane.
//!
//! Every joint is the six-axis one. It measures where its first body's frame is in its second's, along seven *axes*:
//! x, y and z, the twist about x, the swing about y and about z, and how far the swing is outside a cone. An axis is
//! *locked*, or may be configured with [`AxisSettings`]: limits, a spring and a motor.
//!
//! The rows of the locked axes are made orthogonal, so that one pass solves them all exactly, however small a body's
//! inertia is beside its arm. A configured axis's row is made orthogonal to them too, and so feels the mass that really
//! moves. Unlike a contact's, the rows are worked out again in each substep: a chain under tension would shake
//! otherwise.

mod axis;
mod batch;
mod coordinates;
pub(crate) mod data;
mod drive;
mod list;
mod loads;
mod passes;
mod rows;
mod table;

pub use self::data::Joint;
pub use self::drive::{AxisSettings, Drive};
pub use self::loads::JointLoads;
pub(crate) use self::passes::{JointPasses, JointScratch};
pub(crate) use self::table::Joints;

/// The axes that can be locked.
pub(crate) const LOCKABLE: usize = 6;
pub(crate) const LINEAR_AXES: usize = 3;
pub(crate) const TWIST: usize = 3;
pub(crate) const CONE: usize = 6;
pub(crate) const AXES: usize = 7;

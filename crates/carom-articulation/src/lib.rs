//! Trees of links in joint coordinates: kinematics, Jacobians, the mass matrix, and inverse and forward dynamics.
//!
//! A [`Tree`] holds what never changes, and a [`Dynamics`] works on one state of it. Their cost is in proportion to the
//! number of links. The tree's limits, springs, tendons and actuators are only described here: `carom-solver` solves them,
//! together with contacts.
//!
//! **No kernel branches on a state**, and each is generic over its [`Number`]. So one pass over a tree can work on eight
//! copies of it in eight lanes, and gives each the bits that it would get alone.
//!
#![doc = concat!("```\n", include_str!("../examples/pendulum.rs"), "```")]
#![forbid(unsafe_code)]

mod coordinates;
mod description;
mod dynamics;
mod error;
mod forward;
mod layout;
mod medium;
mod number;
#[doc(hidden)]
pub mod packed;
pub mod spatial;
mod tension;
mod tree;

pub use description::{Actuator, Description, LinkJoint, LinkJointKind, Passive, Tendon, Transmission, TreeLink};
pub use dynamics::Dynamics;
pub use error::TreeError;
pub use medium::Medium;
pub use number::Number;
pub use spatial::Inertia;
#[doc(hidden)]
pub use tension::{AddedMoment, Strand, Tension};
pub use tree::{JointInfo, MAX_VALUE, Tree};
#[doc(hidden)]
pub use tree::{Mount, Node, Terms};

/// A vector or a point, in double precision.
pub type Vector = carom_math::nalgebra::Vector3<f64>;
/// A rotation followed by a translation, in double precision.
pub type Isometry = carom_math::nalgebra::Isometry3<f64>;

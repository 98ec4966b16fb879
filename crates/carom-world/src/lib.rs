//! Bodies, joints, edits, and the order of a step.
//!
//! Every call checks all of its input before it changes anything, so **an error leaves the world as it was**. Edits
//! wake what they must.
//!
//! ```
//! use carom_world::{Body, Shape, World};
//!
//! let mut world = World::new();
//! world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0])))?;
//! let ball = world.add_body(Body::dynamic().position([0.0, 2.0, 0.0]).shape(Shape::sphere(0.5)))?;
//! for _ in 0..120 {
//!     world.step(1.0 / 60.0)?;
//! }
//! assert!((world.body(ball)?.position().y - 0.5).abs() < 1e-3);
//! # Ok::<(), carom_world::Error>(())
//! ```
#![forbid(unsafe_code)]

mod body;
mod builder;
mod error;
mod joint;
mod materials;
mod shape;
mod step;
mod sweeps;
mod world;

pub use body::{Body, BodyMut, BodyRef};
pub use builder::WorldBuilder;
pub use error::Error;
pub use joint::{Freedom, Joint, JointAxis, JointKind, JointMut, JointRef, Motor, Spring};
pub use shape::{Shape, ShapeMut, ShapeRef};
pub use step::{StageTimes, StepSummary};
pub use world::World;

//! Slices of bodies and contact manifolds, and joints, in; motion and impulses out. The solver knows no shape.
//!
//! It takes soft substeps with a relaxing pass, after Erin Catto's "Solver2D", eight manifolds at a time. Manifolds
//! keep a colour for life, and no two of one colour share a dynamic body, so a colour's lanes and threads cannot
//! affect each other: **a result depends on the colours, and never on batches, groups, threads or SIMD level.**
//!
#![doc = concat!("```\n", include_str!("../examples/free_fall.rs"), "```")]

mod body;
mod colours;
mod contact;
mod crowding;
mod group;
mod islands;
mod joint;
mod mass;
mod plan;
mod resume;
mod room;
mod schedule;
mod scheduled;
mod settings;
#[expect(unsafe_code, reason = "threads write scattered rows of one slice, which the borrow checker cannot follow")]
mod sharing;
mod slabs;
mod sleep;
mod solver;
mod twists;

#[doc(hidden)]
pub use joint::JointLoads;
pub use joint::{AxisSettings, Drive, Joint};
pub use mass::{Force, LockedAxes, Mass};
pub use settings::{MAX_SPEED, Settings};
pub use solver::{Bodies, Contacts, Counts, Solver};

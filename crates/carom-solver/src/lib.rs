//! Slices of bodies and contact manifolds, and joints, in; motion and impulses out. The solver knows no shape.
//!
//! It takes soft substeps with a relaxing pass, after Erin Catto's "Solver2D", eight manifolds at a time. Manifolds
//! keep a colour for life, and no two of one colour share a dynamic body, so a colour's lanes and threads cannot
//! affect each other: **a result depends on the colours, and never on batches, groups, threads or SIMD level.**
//!
#![doc = concat!("```\n", include_str!("../examples/free_fall.rs"), "```")]

mod body;
mod contact;
mod graph;
mod inputs;
mod joint;
mod mass;
mod schedule;
mod settings;
mod solver;
mod step;
mod substeps;
mod tuning;

#[doc(hidden)]
pub use joint::JointLoads;
#[doc(hidden)]
pub use joint::{AxisSettings, Drive, Joint};
pub use mass::{Force, LockedAxes, Mass};
pub use settings::Settings;
pub use solver::{Bodies, Contacts, Counts, Solver};
pub use tuning::MAX_SPEED;

//! Slices of bodies and contact manifolds, and joints, in; motion and impulses out. The solver knows no shape.
//!
//! It takes soft substeps with a relaxing pass, after Erin Catto's "Solver2D", a manifold in each SIMD lane. Manifolds
//! keep a colour for life, and no two of one colour share a dynamic body, so a colour's lanes and threads cannot
//! affect each other: **a result depends on the colours, and never on batches, groups, threads or SIMD level.**
//!
//! That iterative solver measures its own error. Where the error would show, a direct solver takes the island or a region
//! of it, and solves all its constraints at once. An island that is too large or dense for that takes shorter substeps.
//! Articulations always go to the direct solver, which takes their joint coordinates and free bodies in one solve.
//!
#![doc = concat!("```\n", include_str!("../examples/free_fall.rs"), "```")]

mod articulation;
mod body;
mod bond;
mod bounces;
mod contact;
mod direct;
mod graph;
mod inputs;
mod joint;
mod mass;
mod recovery;
mod schedule;
mod settings;
mod short_step;
mod solver;
mod step;
mod substeps;
mod support;
mod tuning;

#[doc(hidden)]
pub use articulation::{Articulation, Articulations, Command, JointState, LinkBody};
#[doc(hidden)]
pub use direct::blow::{Blow, BlowBody, BlowContact};
#[doc(hidden)]
pub use joint::JointLoads;
#[doc(hidden)]
pub use joint::{AxisSettings, Drive, Joint};
pub use mass::{Force, LockedAxes, Mass};
pub use settings::Settings;
pub use solver::{Bodies, BodyMemory, Contacts, Counts, Solver};
pub use tuning::MAX_SPEED;

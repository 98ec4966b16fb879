//! Two shapes and their relative pose in; contact patches out. For moving shapes, the time at which they meet.
//!
//! All results are in the second shape's frame, and normals point from the second shape to the first. Shapes give a
//! patch exactly when they are closer than the query's margin (rule R8).
//!
#![doc = concat!("```\n", include_str!("../examples/cube_on_a_floor.rs"), "```")]
#![forbid(unsafe_code)]

mod cast;
mod cluster;
mod collide;
mod convex;
mod cull;
mod glide;
mod obstacle;
mod overlap;
mod patch;
mod plane;
mod probe;
mod surface;
mod triangle;

pub use cast::{Cast, Spot, TimeOfImpact};
pub use cluster::MAX_PATCHES;
pub use collide::{Query, Workspace};
pub use convex::Cache;
#[doc(hidden)]
pub use convex::CacheParts;
pub use glide::Glide;
pub use patch::{Patch, PatchPoint};

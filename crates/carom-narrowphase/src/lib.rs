//! The narrow phase: two shapes and their relative pose in; contact patches out. For moving shapes, the time at which
//! they meet.
//!
//! A patch is the geometry of a contact manifold: up to four points that share a normal. All results are in the second
//! shape's frame, and normals point from the second shape to the first. Shapes give a patch exactly when they are
//! closer than the query's margin.
//!
#![doc = concat!("```\n", include_str!("../examples/cube_on_a_floor.rs"), "```")]
#![forbid(unsafe_code)]

mod cast;
mod cluster;
mod collide;
mod convex;
mod mesh;
mod obstacle;
mod outlook;
mod overlap;
mod patch;
mod path;
mod plane;
mod query;
mod spares;
mod spot;
mod tolerances;
mod workspace;

#[doc(hidden)]
pub use cast::Foregone;
pub use cast::{Cast, Glide, Sensitivity, TimeOfImpact};
pub use cluster::MAX_PATCHES;
pub use convex::Cache;
#[doc(hidden)]
pub use convex::CacheParts;
pub use outlook::Outlook;
pub use patch::{Patch, PatchPoint};
pub use path::graze_depth;
pub use query::Query;
pub use spot::Spot;
pub use workspace::Workspace;

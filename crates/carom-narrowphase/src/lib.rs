//! Two shapes and their relative pose in; contact patches out. For moving shapes, the time at which they meet.
//!
//! All results are in the second shape's frame, and normals point from the second shape to the first. Shapes give a
//! patch exactly when they are closer than the query's margin (rule R8).
//!
//! ```
//! use carom_geometry::Geometry;
//! use carom_math::{Frame, Vec3};
//! use carom_narrowphase::{Cache, Query, Workspace};
//!
//! let cube = Geometry::Cuboid { half_extents: Vec3::new(0.5, 0.5, 0.5) };
//! let floor = Geometry::Plane { normal: Vec3::y() };
//! let frame = Frame { origin: Vec3::new(0.0, 0.49, 0.0), ..Frame::IDENTITY };
//!
//! let mut workspace = Workspace::default();
//! let query = Query { first: &cube, second: &floor, frame, margin: 0.04, materials: &[] };
//! let mut patches = Vec::new();
//! workspace.collide(&query, &mut Cache::default(), &mut patches);
//! assert_eq!(patches[0].points.len(), 4);
//! ```
#![forbid(unsafe_code)]

mod cast;
mod cluster;
mod collide;
mod convex;
mod glide;
mod overlap;
mod patch;
mod plane;
mod surface;
mod triangle;

pub use cast::{Cast, Meeting};
pub use cluster::MOST_PATCHES;
pub use collide::{Query, Workspace};
pub use convex::Cache;
pub use glide::Glide;
pub use patch::{Patch, PatchPoint};

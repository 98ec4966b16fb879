//! Immutable collision shapes and their mass properties.
//!
//! Hulls, meshes and height fields are checked and cooked once, when they are made. Cloning one shares its data.
//!
#![doc = concat!("```\n", include_str!("../examples/weigh_a_hull.rs"), "```")]
#![forbid(unsafe_code)]

mod convex;
mod error;
mod geometry;
mod hull;
mod mass;
mod mesh;
mod outline;
mod properties;
mod ray;
mod scale;
mod scaling;
mod shapes;

#[doc(hidden)]
pub use convex::{Face, MAX_FACE_CORNERS};
pub use error::GeometryError;
#[doc(hidden)]
pub use geometry::Form;
pub use geometry::Geometry;
pub use hull::{ConvexHull, ScaledHull};
pub use mass::MassProperties;
#[doc(hidden)]
pub use mesh::Surface;
pub use mesh::{HeightField, Search, SolidMesh, TriangleMesh};
#[doc(hidden)]
pub use properties::{PairRank, ShapeProperties};
pub use ray::RayHit;
#[doc(hidden)]
pub use shapes::{Capsule, Convex, Cuboid, Cylinder, Frustum, RoundedCuboid, Sphere, TaperedCapsule, Triangle};

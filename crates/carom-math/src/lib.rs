//! Vectors, rotations, poses and boxes, on [nalgebra].
//!
//! Everything here gives the same bits on every processor: it uses only arithmetic, square roots and comparisons in
//! a written order, and takes its trigonometry from `libm`.
//!
#![doc = concat!("```\n", include_str!("../examples/turn_a_point.rs"), "```")]
#![forbid(unsafe_code)]

mod aabb;
mod eigen;
mod frame;
mod rotation;
mod scalar;
mod vector;

pub use aabb::Aabb;
pub use eigen::principal_axes;
pub use frame::Frame;
pub use nalgebra;
pub use rotation::{RawRotation, pose, renormalized, rotation_about, scaled_axis};
pub use scalar::{max, min, sign};
#[doc(hidden)]
pub use vector::{abs_components, l1_norm, radial};
pub use vector::{any_perpendicular, direction, largest_axis, splat, unit_axis};

/// The scalar type.
pub type Real = f32;
/// A vector or a point.
pub type Vec3 = nalgebra::Vector3<Real>;
/// A point of the world in double precision, which is good to a micrometre anywhere that a body can be.
pub type PreciseVec3 = nalgebra::Vector3<f64>;
/// A unit quaternion.
pub type Rotation = nalgebra::UnitQuaternion<Real>;
/// A rotation followed by a translation.
pub type Pose = nalgebra::Isometry3<Real>;
/// A 3×3 matrix.
pub type Mat3 = nalgebra::Matrix3<Real>;

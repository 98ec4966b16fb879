//! Shapes: how they are described, attached, read and edited.
//!
//! The pipeline owns each shape's collider. The world adds a [`record`] of what only dynamics needs.

pub(crate) mod attach;
mod description;
pub(crate) mod record;
mod views;

pub use self::description::Shape;
pub use self::views::{ShapeMut, ShapeRef};

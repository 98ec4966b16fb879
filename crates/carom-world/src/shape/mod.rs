//! Shapes: how they are described, attached, read and edited.

mod attach;
mod description;
mod views;

pub(crate) use self::attach::ShapeRecord;
pub use self::description::Shape;
pub use self::views::{ShapeMut, ShapeRef};

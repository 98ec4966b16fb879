//! Shapes: how they are described, attached, read and edited.

mod attach;
mod description;
mod saved;
mod views;

pub(crate) use self::attach::ShapeRecord;
pub use self::description::Shape;
pub(crate) use self::saved::SavedShape;
pub use self::views::{ShapeMut, ShapeRef};

//! Colliders: the shapes on bodies, and their boxes in the broad phase.
//!
//! A collider is named by a dense index, which is that of its `ShapeId`. Every live collider of an enabled body has a
//! fat box that holds its shape and its contact offset.

mod bounds;
mod collider;
mod offsets;
mod record;
mod scene;
mod set;

pub(crate) use self::bounds::{BodyPath, ColliderBounds};
pub use self::collider::Collider;
pub use self::offsets::Offsets;
pub(crate) use self::record::ColliderRecord;
pub(crate) use self::scene::Scene;
pub use self::set::ColliderSet;

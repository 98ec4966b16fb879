//! The data that Carom's stages hand to each other: handles, materials, body states and contact manifolds.
//!
//! Nothing here simulates. Stages share dense `u32` indices; a handle's generation is checked only where a user's
//! call comes in.
//!
#![doc = concat!("```\n", include_str!("../examples/combine_materials.rs"), "```")]
#![forbid(unsafe_code)]

mod body;
#[doc(hidden)]
pub mod check;
mod dense_set;
mod digest;
mod handle;
mod link;
mod lists;
pub mod manifold;
mod material;
mod response;
mod reusing_clone;
mod saved;
mod slots;
mod sorted_boxes;
mod stage;
mod tag;

pub use body::{BodyKind, Placement, Velocity};
pub use check::InvalidValue;
#[doc(hidden)]
pub use dense_set::DenseSet;
#[doc(hidden)]
pub use digest::Digest;
pub use handle::{BodyId, Handle, JointId, MaterialId, ShapeId};
#[doc(hidden)]
pub use lists::{Cursor, Lists};
pub use material::{CombineMode, Material, MaterialFlags};
pub use response::{Response, ResponseKind, Stick};
#[doc(hidden)]
pub use saved::{SavedPose, SavedSlots};
#[doc(hidden)]
pub use slots::{IndexPool, Slots, put};
#[doc(hidden)]
pub use sorted_boxes::SortedBoxes;
pub use stage::Stage;
#[doc(hidden)]
pub use stage::Staged;
pub use tag::{BodyTag, JointTag, ShapeTag, Tag};

/// The index that stands for nothing.
pub const NONE: u32 = u32::MAX;

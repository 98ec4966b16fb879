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
mod clone_reusing_memory;
mod containers;
mod edge;
mod handle;
pub mod manifold;
mod material;
mod placement;
#[doc(hidden)]
pub mod prefetch;
mod response;
mod saved;
#[doc(hidden)]
pub mod scratch;
mod stage;
mod state_hasher;
mod tag;

pub use body::{BodyKind, Velocity};
pub use check::InvalidValue;
#[doc(hidden)]
pub use containers::{Cursor, DenseSet, IndexPool, LinkedLists, Slots, SortedBoxes, TrackedVec, put};
pub use handle::{ArticulationId, BodyId, Handle, JointId, MaterialId, ShapeId};
pub use material::{CombineMode, Material, MaterialFlags};
pub use placement::Placement;
pub use response::{Response, ResponseKind, Stick};
#[doc(hidden)]
pub use saved::SavedSlots;
#[doc(hidden)]
pub use stage::BoxedStage;
pub use stage::Stage;
#[doc(hidden)]
pub use state_hasher::StateHasher;
pub use tag::{BodyTag, JointTag, ShapeTag, Tag};

/// The index that stands for nothing.
pub const NONE: u32 = u32::MAX;

//! The node of an eight-way bounding volume hierarchy, and its nearest-first traversal.
//!
//! The broad phase's dynamic trees and the static trees of meshes are built in different ways, and searched in this one.
//!
#![doc = concat!("```\n", include_str!("../examples/nearest_box.rs"), "```")]
#![forbid(unsafe_code)]

mod boxes;
mod traversal;

pub use boxes::{BoxLanes, keep_children};
pub use traversal::{BoxDistance, FixedBox, SweptBox, visit_nearest_first};

//! Containers over dense indices. Each lives in flat vectors, so that a snapshot of it is a copy.

mod dense_set;
mod linked_lists;
mod slots;
mod sorted_boxes;
mod tracked;

pub use dense_set::DenseSet;
pub use linked_lists::{Cursor, LinkedLists};
pub use slots::{IndexPool, Slots, put};
pub use sorted_boxes::SortedBoxes;
pub use tracked::TrackedVec;

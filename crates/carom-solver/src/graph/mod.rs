//! The constraint graph: dynamic bodies are its nodes, and manifolds and joints are its edges.
//!
//! Its islands say what can be solved apart, and what sleeps together. Its colours say what can be solved at once.

pub(crate) mod accuracy;
mod bed;
pub(crate) mod buckling;
pub(crate) mod carousels;
pub(crate) mod colours;
pub(crate) mod edges;
mod foresight;
pub(crate) mod heaps;
pub(crate) mod islands;
mod rubble;
pub(crate) mod sieve;
pub(crate) mod sleep;
pub(crate) mod stillness;
pub(crate) mod triage;

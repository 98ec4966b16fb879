//! Which thread and which lane solves what, in one step. No result depends on it.
//!
//! Islands are gathered into [groups](partition), and each group's edges are sorted by colour into [batches](batching).

pub(crate) mod batching;
pub(crate) mod capacity;
#[expect(unsafe_code, reason = "threads write scattered rows of one slice, which the borrow checker cannot follow")]
pub(crate) mod disjoint;
pub(crate) mod hubs;
pub(crate) mod partition;
mod rounds;
mod slabs;

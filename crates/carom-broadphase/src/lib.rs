//! Boxes in; the pairs that have begun to overlap out.
//!
//! A [`PairFinder`] owns the boxes and asks a replaceable [`BroadPhase`] for candidates. It tests each against the
//! boxes as they are and as they were, so any broad phase gives the same pairs in the same order, and none has to
//! remember pairs. A pair has ended when [`PairFinder::overlap`] says so, which can happen only to a box that is among
//! [`PairFinder::moved`].
//!
#![doc = concat!("```\n", include_str!("../examples/new_pairs.rs"), "```")]
#![forbid(unsafe_code)]

mod candidates;
mod finder;
mod simple;
mod stage;
mod tree;
mod two_trees;

pub use candidates::Candidates;
pub use finder::PairFinder;
pub use simple::{BruteForceBroadPhase, SweepAndPruneBroadPhase};
pub use stage::{BroadPhase, Proxy};
pub use two_trees::TreeBroadPhase;

//! Boxes in; the pairs that have begun to overlap out.
//!
//! A [`PairFinder`] owns the boxes and asks a replaceable [`BroadPhase`] for candidates. It tests each against the
//! boxes as they are and as they were, so any broad phase gives the same pairs in the same order, and none has to
//! remember pairs. A pair has ended when [`PairFinder::overlap`] says so, which can happen only to a box that is among
//! [`PairFinder::moved`].
//!
//! ```
//! use carom_broadphase::{PairFinder, Proxy};
//! use carom_math::{Aabb, Vec3, splat};
//! use carom_tasks::Serial;
//!
//! let cube = |id, x| Proxy { id, bounds: Aabb::around(Vec3::new(x, 0.0, 0.0), splat(1.0)), is_static: false };
//! let mut finder = PairFinder::default();
//! let mut pairs = Vec::new();
//! finder.place(&[cube(0, 0.0), cube(1, 1.5), cube(2, 9.0)]);
//! finder.find_new_pairs(&Serial, &mut pairs);
//! assert_eq!(pairs, [[0, 1]]);
//!
//! finder.place(&[cube(2, 3.0)]);
//! finder.find_new_pairs(&Serial, &mut pairs);
//! assert_eq!(pairs, [[1, 2]]);
//! ```
#![forbid(unsafe_code)]

mod finder;
mod stage;
mod tree;
mod tree_phase;

pub use finder::{Candidates, PairFinder};
pub use stage::{BroadPhase, Proxy};
pub use tree_phase::TreeBroadPhase;

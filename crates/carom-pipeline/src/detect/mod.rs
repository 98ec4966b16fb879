//! The parts of detection: which pairs there are, and then which of them touch.

mod commit;
mod corners;
mod mailbox;
mod narrow;
mod overlaps;
mod refresh;

pub(crate) use self::corners::{Corners, continued_manifold};
pub(crate) use self::narrow::Narrow;
pub(crate) use self::overlaps::Overlaps;

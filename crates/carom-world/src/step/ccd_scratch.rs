//! The memory of the sweep phase. It holds nothing from one step to the next, so a snapshot does not copy it.

use carom_core::{Placement, Velocity};

#[derive(Debug, Default)]
pub(crate) struct CcdScratch {
    pub(crate) sweeper: carom_ccd::Sweeper,
    /// The bodies that may be fast enough to need a sweep.
    pub(super) candidates: Vec<u32>,
    /// The bodies that this step's impacts deflected, with their state at its end. That replaces the solver's result.
    pub(crate) deflected: Vec<(u32, Placement, Velocity)>,
}

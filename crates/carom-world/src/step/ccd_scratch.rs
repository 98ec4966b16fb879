//! The memory of the sweep phase. It holds nothing from one step to the next, so a snapshot does not copy it.

use carom_core::{DenseSet, Placement, Velocity};

use super::held::HeldBlows;

#[derive(Debug, Default)]
pub(crate) struct CcdScratch {
    pub(crate) sweeper: carom_ccd::Sweeper,
    /// The bodies that are swept.
    pub(super) movers: Vec<u32>,
    /// Those of them that the solver took off the paths that detection foresaw.
    pub(super) strays: DenseSet,
    pub(super) stray_collector: carom_tasks::Collector<u32>,
    pub(super) held: carom_tasks::PerWorker<HeldBlows>,
    pub(super) links: super::link_blows::LinkBlows,
    /// The bodies that this step's impacts deflected or that were lifted, with their state at its end. That replaces the solver's result.
    pub(crate) deflected: Vec<(u32, Placement, Velocity)>,
}

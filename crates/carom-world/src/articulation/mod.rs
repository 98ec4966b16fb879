//! Articulations: trees of links in joint coordinates. The solver holds their state, and their links are bodies of the world.

pub(crate) mod checks;
mod description;
mod drive;
mod dynamics;
mod edit;
mod lifecycle;
pub(crate) mod links;
mod view;

use std::sync::Arc;

use carom_articulation::Dynamics;
use carom_core::{ArticulationId, Slots};

pub use self::description::{Articulation, Link};
pub use self::drive::Drive;
pub use self::dynamics::{ArticulationDynamics, ImuReading};
pub use self::edit::ArticulationMut;
pub use self::view::{ArticulationRef, LinkJointRef};

/// What the world keeps of its articulations, beside what the solver does.
#[derive(Debug, Default)]
pub(crate) struct ArticulationStore {
    pub(crate) slots: Slots<ArticulationId>,
    /// For each, the pairs of links that were told not to collide, sorted.
    pub(crate) exclusions: Vec<Arc<[[u32; 2]]>>,
    pub(crate) dynamics: Box<Dynamics>,
    pub(crate) changes: Vec<f64>,
}

carom_core::clone_reusing_memory!(ArticulationStore { slots, exclusions } scratch { dynamics, changes });

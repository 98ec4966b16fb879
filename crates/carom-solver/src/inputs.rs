//! What every group of islands shares during a step.

use carom_core::manifold::{ConstraintEdge, Outlines};
use carom_core::{DenseSet, NONE, Placement, Velocity};

use crate::articulation::Articulations;
use crate::graph::accuracy::{Accuracy, Allowance};
use crate::graph::edges::JointEdge;
use crate::mass::{Force, Mass};
use crate::schedule::batching::Schedule;
use crate::schedule::partition::Partition;
use crate::step::Step;

#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub(crate) step: &'a Step,
    pub(crate) placements: &'a [Placement],
    pub(crate) velocities: &'a [Velocity],
    pub(crate) masses: &'a [Mass],
    pub(crate) forces: &'a [Force],
    pub(crate) edges: &'a [ConstraintEdge],
    pub(crate) outlines: Option<&'a dyn Outlines>,
    pub(crate) joint_edges: &'a [JointEdge],
    pub(crate) caution: Caution,
    pub(crate) articulations: &'a Articulations,
    pub(crate) awake: &'a DenseSet,
    /// For each manifold and each joint, its bodies' indices in the list of awake bodies.
    pub(crate) contact_ends: &'a [[u32; 2]],
    pub(crate) joint_ends: &'a [[u32; 2]],
    pub(crate) accuracy: &'a Accuracy,
    pub(crate) partition: &'a Partition,
    pub(crate) contacts: &'a Schedule,
    pub(crate) joints: &'a Schedule,
}

impl Inputs<'_> {
    /// Those of a manifold's bodies.
    #[inline(always)]
    pub(crate) fn placements_of(&self, manifold: u32) -> [&Placement; 2] {
        self.edges[manifold as usize].bodies.map(|body| &self.placements[body as usize])
    }

    /// What is allowed at an awake body, by its own index.
    #[inline(always)]
    pub(crate) fn allowance_of(&self, body: u32) -> Allowance {
        self.accuracy.allowance([self.awake.position(body), NONE])
    }

    /// The step as one group takes it.
    pub(crate) fn step_of(&self, group: usize) -> Step {
        let group = &self.partition.groups[group];
        self.step.stiffened(group.parts, group.has_walls)
    }
}

/// How a step is to be taken again, after a tree was too taut for it or did not keep its energy. All are zero on the first try.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Caution {
    /// Every link is taken to have at least this, in newtons.
    pub(crate) tension: f64,
    pub(crate) least_substeps: u32,
    /// Every link is given the moments of this many kilograms at its far end. They start at rest, and so take energy away.
    pub(crate) brake: f64,
    /// By how much the energy was off before the substeps were last shortened, in joules.
    pub(crate) energy_error: f64,
}

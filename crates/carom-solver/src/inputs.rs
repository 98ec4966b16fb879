//! What every group of islands reads during a step, and none writes.

use carom_core::manifold::ConstraintEdge;
use carom_core::{Placement, Velocity};

use crate::graph::crowding::Crowding;
use crate::graph::edges::JointEdge;
use crate::mass::{Force, Mass};
use crate::schedule::batching::Schedule;
use crate::schedule::partition::Partition;
use crate::step::Step;

pub(crate) struct Inputs<'a> {
    pub(crate) step: &'a Step,
    pub(crate) placements: &'a [Placement],
    pub(crate) velocities: &'a [Velocity],
    pub(crate) masses: &'a [Mass],
    pub(crate) forces: &'a [Force],
    pub(crate) edges: &'a [ConstraintEdge],
    pub(crate) joint_edges: &'a [JointEdge],
    pub(crate) crowding: &'a Crowding,
    pub(crate) partition: &'a Partition,
    pub(crate) contacts: &'a Schedule,
    pub(crate) joints: &'a Schedule,
}

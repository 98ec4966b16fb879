//! What a step returns: the work that it did, what it lost, and how long each phase took.

use std::time::Duration;

use carom_core::BodyId;

/// The wall time of each phase of a step.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PhaseTimes {
    /// Casting the vehicles' wheels, and finding their forces.
    pub vehicles: Duration,
    /// Finding and filtering pairs, and finding their contacts.
    pub detect: Duration,
    /// Waking what was touched, choosing responses and modifying contacts.
    pub respond: Duration,
    /// Islands, substeps and integration.
    pub solve: Duration,
    /// Continuous collision detection.
    pub sweep: Duration,
    /// Making the events.
    pub report: Duration,
    /// Moving the bodies and their boxes, putting bodies to sleep, and breaking and making joints.
    pub settle: Duration,
}

/// What a step did, and what it lost.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StepSummary {
    /// The work of the collision pipeline.
    pub collision: carom_pipeline::Counts,
    /// The work of the solver, and how many islands reached the cap on it.
    pub solver: carom_solver::Counts,
    /// The work of continuous collision detection, and the time that it dropped.
    pub ccd: carom_ccd::Counts,
    /// The deepest overlap that is left at a rigid contact of an awake body, in metres.
    pub worst_overlap: carom_math::Real,
    /// The widest gap that is left in a joint of an awake body, in metres.
    pub worst_joint_gap: carom_math::Real,
    /// How many warnings were raised, repeats included. See [`World::warnings`](crate::World::warnings).
    pub warnings: usize,
    /// The wall time of each phase.
    pub times: PhaseTimes,
    /// The bodies whose state overflowed in this step. See [`BodyRef::is_set_aside`](crate::BodyRef::is_set_aside).
    pub set_aside: Vec<BodyId>,
}

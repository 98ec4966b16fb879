//! A model's choice of collision stages.

use carom_core::ResponseKind;
use carom_math::Real;

use super::Vector;

/// Which broad phase a scene asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BroadPhaseKind {
    /// `TreeBroadPhase`.
    Tree,
    /// `BruteForceBroadPhase`.
    BruteForce,
    /// `SweepAndPruneBroadPhase`.
    SweepAndPrune,
}

/// Which narrow phase a scene asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NarrowPhaseKind {
    /// `TreeNarrowPhase`.
    Tree,
    /// `SweepAndPruneNarrowPhase`.
    SweepAndPrune,
}

/// Which intersection method a scene asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntersectionKind {
    /// `ShapeOffsets`.
    ShapeOffsets,
    /// `DiscreteIntersection`.
    Discrete,
    /// `ProximityIntersection`.
    Proximity,
}

/// The collision stages that a scene asks for. A stage that it does not name is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PipelineDef {
    /// Its line.
    pub line: u32,
    /// The broad phase.
    pub broad_phase: Option<BroadPhaseKind>,
    /// The narrow phase.
    pub narrow_phase: Option<NarrowPhaseKind>,
    /// How many levels of a mesh's tree are used, if not all.
    pub depth: Option<u32>,
    /// The lowest and the highest corner of the box outside which shapes are skipped.
    pub region: Option<[Vector; 2]>,
    /// The intersection method.
    pub intersection: Option<IntersectionKind>,
    /// The gap at which contacts begin, in metres. It is 0 unless the method is by proximity.
    pub alarm_distance: Real,
    /// The gap at which shapes come to rest, in metres. It is 0 unless the method is by proximity.
    pub contact_distance: Real,
    /// Whether every body is swept. Only the method by proximity can do so.
    pub continuous: bool,
    /// The contact manager's response.
    pub response: Option<ResponseKind>,
    /// Its response for some pairs of materials, in place of that. Each material is its place among the model's, from 0.
    pub pair_responses: Vec<([u32; 2], ResponseKind)>,
    /// Whether there is a group manager.
    pub group_manager: bool,
    /// Whether the stages log their counts.
    pub verbose: bool,
    /// Whether a trace has drawings.
    pub draw: bool,
    /// Whether a stage that is not named counts as missing, as in SOFA. If not, the world builder's own is kept.
    pub replaces_all_stages: bool,
    /// The name of a SOFA scene's animation loop, which has no effect.
    pub animation_loop: Option<String>,
}

// The defaults are SOFA's.
impl PipelineDef {
    pub(crate) const DEFAULT_ALARM_DISTANCE: Real = 1.0;
    pub(crate) const DEFAULT_CONTACT_DISTANCE: Real = 0.5;
    /// The friction coefficient of the friction response.
    pub(crate) const DEFAULT_MU: Real = 0.8;

    /// How an error message refers to the pipeline.
    #[doc(hidden)]
    pub const SUBJECT: &str = "the pipeline";

    /// The CCD passes of a scene that gives no number of its own.
    pub(crate) fn default_ccd_passes(&self) -> u32 {
        if self.continuous { 8 } else { 0 }
    }
}

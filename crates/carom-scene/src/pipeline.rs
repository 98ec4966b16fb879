//! The collision stages that a scene asks for, and how they are put into a world.

use carom_broadphase::{BruteForceBroadPhase, SweepAndPruneBroadPhase, TreeBroadPhase};
use carom_core::ResponseKind;
use carom_import::error::{AtLine, Context};
use carom_import::model::{BroadPhaseKind, IntersectionKind, NarrowPhaseKind, PipelineDef};
use carom_import::{SceneError, sofa};
use carom_math::{Aabb, Real};
use carom_pipeline::{
    CollisionResponse, DiscreteIntersection, IslandGroups, ProximityIntersection, ShapeOffsets, Stages,
    SweepAndPruneNarrowPhase, TreeNarrowPhase,
};

use crate::pair_responses::PairResponses;

/// The collision stages that a scene asks for. A stage that it does not name is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PipelineSettings(pub(crate) PipelineDef);

impl PipelineSettings {
    /// Reads them from the text of a SOFA scene, which need not be one that Carom can run, or from a part of one with
    /// no `Node`. It opens no file.
    ///
    /// # Errors
    /// If the XML is malformed, or one of these components has a bad value.
    pub fn from_sofa(text: &str) -> Result<Self, SceneError> {
        sofa::read_pipeline(text).map(Self)
    }

    /// The broad phase.
    pub fn broad_phase(&self) -> Option<BroadPhaseKind> {
        self.0.broad_phase
    }

    /// The narrow phase.
    pub fn narrow_phase(&self) -> Option<NarrowPhaseKind> {
        self.0.narrow_phase
    }

    /// How many levels of a mesh's tree are used, if not all.
    pub fn depth(&self) -> Option<u32> {
        self.0.depth
    }

    /// The box outside which shapes are skipped.
    pub fn region(&self) -> Option<Aabb> {
        self.0.region.map(|[low, high]| Aabb { low: low.into(), high: high.into() })
    }

    /// The intersection method.
    pub fn intersection(&self) -> Option<IntersectionKind> {
        self.0.intersection
    }

    /// The alarm distance, in metres. It is 0 unless the method is by proximity.
    pub fn alarm_distance(&self) -> Real {
        self.0.alarm_distance
    }

    /// The contact distance, in metres. It is 0 unless the method is by proximity.
    pub fn contact_distance(&self) -> Real {
        self.0.contact_distance
    }

    /// Whether every body is swept.
    pub fn is_continuous(&self) -> bool {
        self.0.continuous
    }

    /// The contact manager's response.
    pub fn response(&self) -> Option<ResponseKind> {
        self.0.response
    }

    /// Whether there is a group manager.
    pub fn has_group_manager(&self) -> bool {
        self.0.group_manager
    }

    /// Whether the stages log their counts.
    pub fn is_verbose(&self) -> bool {
        self.0.verbose
    }

    /// Whether a trace has drawings.
    pub fn draws(&self) -> bool {
        self.0.draw
    }

    /// The name of a SOFA scene's animation loop. Carom has one loop, whichever is named.
    pub fn animation_loop(&self) -> Option<&str> {
        self.0.animation_loop.as_deref()
    }

    /// Applies these settings to some stages.
    ///
    /// # Errors
    /// If a value is out of range.
    pub fn apply(&self, stages: Stages) -> Result<Stages, SceneError> {
        self.assemble(if self.0.replaces_all_stages { stages.cleared() } else { stages }).at_line(self.0.line)
    }

    fn assemble(&self, mut stages: Stages) -> Result<Stages, SceneError> {
        stages = match self.0.broad_phase {
            Some(BroadPhaseKind::Tree) => stages.broad_phase(TreeBroadPhase::default()),
            Some(BroadPhaseKind::BruteForce) => stages.broad_phase(BruteForceBroadPhase::default()),
            Some(BroadPhaseKind::SweepAndPrune) => stages.broad_phase(SweepAndPruneBroadPhase::default()),
            None => stages,
        };
        stages = match self.0.narrow_phase {
            Some(NarrowPhaseKind::Tree) => stages.narrow_phase(TreeNarrowPhase),
            Some(NarrowPhaseKind::SweepAndPrune) => stages.narrow_phase(SweepAndPruneNarrowPhase),
            None => stages,
        };
        stages = match self.0.intersection {
            Some(IntersectionKind::ShapeOffsets) => stages.intersection(ShapeOffsets),
            Some(IntersectionKind::Discrete) => stages.intersection(DiscreteIntersection),
            Some(IntersectionKind::Proximity) => {
                let method = ProximityIntersection::new(self.alarm_distance(), self.contact_distance())
                    .context(PipelineDef::SUBJECT)?;
                stages.intersection(method.continuous(self.0.continuous))
            }
            None => stages,
        };
        if let Some(kind) = self.0.response {
            let plain = CollisionResponse::new(kind).context(PipelineDef::SUBJECT)?;
            stages = match &self.0.pair_responses[..] {
                [] => stages.contact_manager(plain),
                pairs => stages.contact_manager(PairResponses::new(kind, pairs).context(PipelineDef::SUBJECT)?),
            };
        }
        if let Some(region) = self.region() {
            stages = stages.region(region);
            stages.check().context(PipelineDef::SUBJECT)?;
        }
        if let Some(depth) = self.0.depth {
            stages = stages.depth(depth);
        }
        stages = if self.0.group_manager { stages.group_manager(IslandGroups::default()) } else { stages };
        Ok(if self.0.verbose { stages.verbose(true) } else { stages })
    }
}

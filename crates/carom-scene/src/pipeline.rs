//! A scene's choice of collision stages.

use carom_broadphase::{BruteForceBroadPhase, SweepAndPruneBroadPhase, TreeBroadPhase};
use carom_core::{ResponseKind, Stick};
use carom_math::{Aabb, Real};
use carom_pipeline::{
    CollisionResponse, DiscreteIntersection, IslandGroups, ProximityIntersection, ShapeOffsets, Stages,
    SweepAndPruneNarrowPhase, TreeNarrowPhase,
};
use serde::{Deserialize, Serialize};

use crate::error::{At, OnLine};
use crate::format::Vector;
use crate::{SceneError, sofa};

const PLACE: &str = "the pipeline";

/// Which broad phase a scene asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BroadPhaseKind {
    /// [`TreeBroadPhase`].
    Tree,
    /// [`BruteForceBroadPhase`].
    BruteForce,
    /// [`SweepAndPruneBroadPhase`].
    SweepAndPrune,
}

/// Which narrow phase a scene asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NarrowPhaseKind {
    /// [`TreeNarrowPhase`].
    #[serde(alias = "bvh")]
    Tree,
    /// [`SweepAndPruneNarrowPhase`].
    SweepAndPrune,
}

/// Which intersection method a scene asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IntersectionKind {
    /// [`ShapeOffsets`].
    ShapeOffsets,
    /// [`DiscreteIntersection`].
    Discrete,
    /// [`ProximityIntersection`].
    Proximity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum ResponseName {
    Materials,
    Friction,
    Penalty,
    Stick,
}

/// A response's name, its `mu` and its `keep_alive`.
pub(crate) type ResponseKeys = (Option<ResponseName>, Option<Real>, Option<bool>);

pub(crate) fn response_kind(keys: ResponseKeys) -> Result<Option<ResponseKind>, &'static str> {
    Ok(Some(match keys {
        (None, None, None) => return Ok(None),
        (Some(ResponseName::Materials), None, None) => ResponseKind::Materials,
        (Some(ResponseName::Friction), mu, None) => ResponseKind::Friction(mu.unwrap_or(0.8)),
        (Some(ResponseName::Penalty), None, None) => ResponseKind::Penalty,
        (Some(ResponseName::Stick), None, Some(false)) => ResponseKind::Stick(Stick::WhileTouching),
        (Some(ResponseName::Stick), None, _) => ResponseKind::Stick(Stick::ForGood),
        _ => return Err("`mu` is only for the `friction` response, and `keep_alive` only for `stick`"),
    }))
}

/// The collision stages that a scene asks for. A stage that it does not name is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct PipelineSettings {
    #[serde(rename = "$line", skip_serializing)]
    pub(crate) line: u32,
    pub(crate) broad_phase: Option<BroadPhaseKind>,
    pub(crate) narrow_phase: Option<NarrowPhaseKind>,
    pub(crate) depth: Option<u32>,
    pub(crate) region: Option<[Vector; 2]>,
    pub(crate) intersection: Option<IntersectionKind>,
    pub(crate) alarm_distance: Option<Real>,
    pub(crate) contact_distance: Option<Real>,
    pub(crate) continuous: bool,
    pub(crate) response: Option<ResponseName>,
    pub(crate) mu: Option<Real>,
    pub(crate) keep_alive: Option<bool>,
    pub(crate) group_manager: bool,
    pub(crate) verbose: bool,
    pub(crate) draw: bool,
    /// Whether a stage that is not named is missing, as in a SOFA file, and not just left as it is.
    #[serde(skip)]
    pub(crate) is_assembled: bool,
    #[serde(skip)]
    pub(crate) animation_loop: Option<String>,
}

impl PipelineSettings {
    /// Reads them from the text of a SOFA scene, which need not be one that Carom can run, or from a part of one with
    /// no `Node` (rule P49). It opens no file.
    ///
    /// # Errors
    /// If the XML is malformed, or one of these components has a bad value.
    pub fn from_sofa(text: &str) -> Result<Self, SceneError> {
        sofa::read_settings(text)
    }

    /// The broad phase.
    pub fn broad_phase(&self) -> Option<BroadPhaseKind> {
        self.broad_phase
    }

    /// The narrow phase.
    pub fn narrow_phase(&self) -> Option<NarrowPhaseKind> {
        self.narrow_phase
    }

    /// How many levels of a mesh's tree are used, if not all.
    pub fn depth(&self) -> Option<u32> {
        self.depth
    }

    /// The box outside which shapes are skipped.
    pub fn region(&self) -> Option<Aabb> {
        self.region.map(|[low, high]| Aabb { low: low.into(), high: high.into() })
    }

    /// The intersection method.
    pub fn intersection(&self) -> Option<IntersectionKind> {
        self.intersection
    }

    /// The alarm distance, in metres. It is 0 unless the method is by proximity.
    pub fn alarm_distance(&self) -> Real {
        self.alarm_distance.unwrap_or(if self.is_proximity() { 1.0 } else { 0.0 })
    }

    /// Likewise the contact distance.
    pub fn contact_distance(&self) -> Real {
        self.contact_distance.unwrap_or(if self.is_proximity() { 0.5 } else { 0.0 })
    }

    /// Whether every body is swept.
    pub fn is_continuous(&self) -> bool {
        self.continuous
    }

    /// The contact manager's law.
    pub fn response(&self) -> Option<ResponseKind> {
        response_kind((self.response, self.mu, self.keep_alive)).ok().flatten()
    }

    /// Whether there is a group manager.
    pub fn has_group_manager(&self) -> bool {
        self.group_manager
    }

    /// Whether the stages log their counts.
    pub fn is_verbose(&self) -> bool {
        self.verbose
    }

    /// Whether a trace has drawings.
    pub fn draws(&self) -> bool {
        self.draw
    }

    /// The name of a SOFA scene's animation loop. Carom has one loop, whichever is named.
    pub fn animation_loop(&self) -> Option<&str> {
        self.animation_loop.as_deref()
    }

    /// Some stages, with these settings in force.
    ///
    /// # Errors
    /// If a value is out of range, or is given to a stage that has no use for it.
    pub fn apply(&self, stages: Stages) -> Result<Stages, SceneError> {
        self.assemble(if self.is_assembled { stages.cleared() } else { stages }).on(self.line)
    }

    fn is_proximity(&self) -> bool {
        self.intersection == Some(IntersectionKind::Proximity)
    }

    fn assemble(&self, mut stages: Stages) -> Result<Stages, SceneError> {
        if !self.is_proximity() && (self.alarm_distance.or(self.contact_distance).is_some() || self.continuous) {
            let idle =
                "`alarm_distance`, `contact_distance` and `continuous` are only for the `proximity` intersection";
            return Err(SceneError::invalid(PLACE, idle));
        }
        stages = match self.broad_phase {
            Some(BroadPhaseKind::Tree) => stages.broad_phase(TreeBroadPhase::default()),
            Some(BroadPhaseKind::BruteForce) => stages.broad_phase(BruteForceBroadPhase::default()),
            Some(BroadPhaseKind::SweepAndPrune) => stages.broad_phase(SweepAndPruneBroadPhase::default()),
            None => stages,
        };
        stages = match self.narrow_phase {
            Some(NarrowPhaseKind::Tree) => stages.narrow_phase(TreeNarrowPhase),
            Some(NarrowPhaseKind::SweepAndPrune) => stages.narrow_phase(SweepAndPruneNarrowPhase),
            None => stages,
        };
        stages = match self.intersection {
            Some(IntersectionKind::ShapeOffsets) => stages.intersection(ShapeOffsets),
            Some(IntersectionKind::Discrete) => stages.intersection(DiscreteIntersection),
            Some(IntersectionKind::Proximity) => {
                let method = ProximityIntersection::new(self.alarm_distance(), self.contact_distance()).at(PLACE)?;
                stages.intersection(method.continuous(self.continuous))
            }
            None => stages,
        };
        let response = response_kind((self.response, self.mu, self.keep_alive));
        if let Some(kind) = response.map_err(|fault| SceneError::invalid(PLACE, fault))? {
            stages = stages.contact_manager(CollisionResponse::new(kind).at(PLACE)?);
        }
        if let Some(region) = self.region() {
            stages = stages.region(region);
            stages.check().at(PLACE)?;
        }
        if let Some(depth) = self.depth {
            stages = stages.depth(depth);
        }
        stages = if self.group_manager { stages.group_manager(IslandGroups::default()) } else { stages };
        Ok(if self.verbose { stages.verbose(true) } else { stages })
    }
}

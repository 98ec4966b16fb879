//! The choice of stages as it is saved. Carom's own are saved whole, and a user's only by saying that they were there.

use carom_core::{InvalidValue, ResponseKind, check};
use carom_filter::PairFiltering;
use carom_math::{Aabb, Real};

use crate::pipeline::Pipeline;
use crate::stages::{
    CollisionResponse, CustomStages, DiscreteIntersection, IslandGroups, ProximityIntersection, ShapeOffsets, Stages,
    SweepAndPruneNarrowPhase, TreeNarrowPhase,
};

/// What an error calls each stage that a user must give again.
const NAMES: [(CustomStages, &str); 7] = [
    (CustomStages::SHADER, "filter shader"),
    (CustomStages::FILTER_CALLBACK, "filter callback"),
    (CustomStages::CONTACT_MODIFIER, "contact modifier"),
    (CustomStages::INTERSECTION, "intersection method"),
    (CustomStages::NARROW_PHASE, "narrow phase"),
    (CustomStages::CONTACT_MANAGER, "contact manager"),
    (CustomStages::GROUP_MANAGER, "group manager"),
];

/// One of Carom's own intersection methods.
#[derive(Clone, Copy, Debug)]
pub enum BuiltInIntersection {
    /// [`ShapeOffsets`].
    ShapeOffsets,
    /// [`DiscreteIntersection`].
    Discrete,
    /// [`ProximityIntersection`].
    Proximity {
        /// Shapes touch within this many metres.
        alarm_distance: Real,
        /// They rest this many metres apart.
        contact_distance: Real,
        /// Whether every moving body is swept.
        continuous: bool,
    },
}

/// Those of a pipeline's stages and settings that affect its results.
#[derive(Clone, Copy, Debug)]
pub struct SavedStages {
    /// The intersection method, unless it is a user's.
    pub intersection: Option<BuiltInIntersection>,
    /// The law of the contact manager, unless that is a user's.
    pub response: Option<ResponseKind>,
    /// Whether the group manager is [`IslandGroups`].
    pub island_groups: bool,
    /// What becomes of a kinematic body's pairs with static bodies, and with other kinematic ones.
    pub kinematic_pairs: [PairFiltering; 2],
    /// The box outside which shapes are skipped.
    pub region: Option<Aabb>,
    /// The stages that were a user's own.
    pub custom: CustomStages,
}

impl SavedStages {
    /// The stages of a pipeline.
    pub fn of(Pipeline { intersection, detector, responder, filter, bounds, .. }: &Pipeline) -> Self {
        let proximity = |&ProximityIntersection { alarm_distance, contact_distance, continuous }| {
            BuiltInIntersection::Proximity { alarm_distance, contact_distance, continuous }
        };
        let intersection = (intersection.downcast().map(proximity))
            .or(intersection.downcast().map(|ShapeOffsets| BuiltInIntersection::ShapeOffsets))
            .or(intersection.downcast().map(|DiscreteIntersection| BuiltInIntersection::Discrete));
        let response = responder.manager.downcast().map(|&CollisionResponse(kind)| kind);
        let (group_manager, narrow_phase) = (responder.groups.manager.as_ref(), &detector.narrow.stage);
        let island_groups = group_manager.is_some_and(|manager| manager.downcast::<IslandGroups>().is_some());
        let has_built_in_narrow_phase = narrow_phase.downcast::<TreeNarrowPhase>().is_some()
            || narrow_phase.downcast::<SweepAndPruneNarrowPhase>().is_some();

        let mut custom = CustomStages::empty();
        custom.set(CustomStages::SHADER, filter.has_custom_shader);
        custom.set(CustomStages::FILTER_CALLBACK, filter.callback.is_some());
        custom.set(CustomStages::CONTACT_MODIFIER, filter.capabilities.has_modifier);
        custom.set(CustomStages::INTERSECTION, intersection.is_none());
        custom.set(CustomStages::NARROW_PHASE, !has_built_in_narrow_phase);
        custom.set(CustomStages::CONTACT_MANAGER, response.is_none());
        custom.set(CustomStages::GROUP_MANAGER, group_manager.is_some() && !island_groups);
        Self {
            intersection,
            response,
            island_groups,
            kinematic_pairs: filter.kinematic_pairs,
            region: bounds.region,
            custom,
        }
    }

    /// Checks its values.
    ///
    /// # Errors
    /// If one is out of range.
    pub fn validate(&self) -> Result<(), InvalidValue> {
        if let Some(BuiltInIntersection::Proximity { alarm_distance, contact_distance, .. }) = self.intersection {
            let _ = ProximityIntersection::new(alarm_distance, contact_distance)?;
        }
        self.response.map(ResponseKind::validated).transpose()?;
        let has_nan = |region: Aabb| region.low.iter().chain(&region.high).any(|part| part.is_nan());
        check::that(!self.region.is_some_and(has_nan), "the region is not a box")
    }

    /// Puts the saved stages in place of those of `stages`. They must be [valid](Self::validate).
    pub fn apply(&self, mut stages: Stages) -> Stages {
        stages = match self.intersection {
            Some(BuiltInIntersection::ShapeOffsets) => stages.intersection(ShapeOffsets),
            Some(BuiltInIntersection::Discrete) => stages.intersection(DiscreteIntersection),
            Some(BuiltInIntersection::Proximity { alarm_distance, contact_distance, continuous }) => {
                stages.intersection(ProximityIntersection { alarm_distance, contact_distance, continuous })
            }
            None => stages,
        };
        if let Some(kind) = self.response {
            stages = stages.contact_manager(CollisionResponse(kind));
        }
        if self.island_groups {
            stages = stages.group_manager(IslandGroups::default());
        }
        Stages { kinematic: self.kinematic_pairs, region: self.region, ..stages }
    }

    /// The name of the first stage that was a user's own in the saved world, and that `stages` has not been given.
    pub fn missing_from(&self, stages: &Stages) -> Option<&'static str> {
        NAMES.into_iter().find(|&(stage, _)| (self.custom - stages.given).contains(stage)).map(|(_, name)| name)
    }
}

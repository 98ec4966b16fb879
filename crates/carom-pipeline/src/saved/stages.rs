//! The choice of stages as it is saved. Carom's own are saved whole, and a user's only by saying that they were there.

use carom_core::{InvalidValue, ResponseKind, check};
use carom_filter::PairFiltering;
use carom_math::{Aabb, Real};
use serde::{Deserialize, Serialize};

use crate::stages::Code;
use crate::{
    CollisionResponse, DiscreteIntersection, IslandGroups, Pipeline, ProximityIntersection, ShapeOffsets, Stages,
    SweepAndPruneNarrowPhase, TreeNarrowPhase,
};

const NAMES: [(Code, &str); 7] = [
    (Code::SHADER, "filter shader"),
    (Code::FILTER_CALLBACK, "filter callback"),
    (Code::CONTACT_MODIFIER, "contact modifier"),
    (Code::INTERSECTION, "intersection method"),
    (Code::NARROW_PHASE, "narrow phase"),
    (Code::CONTACT_MANAGER, "contact manager"),
    (Code::GROUP_MANAGER, "group manager"),
];

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Intersection {
    ShapeOffsets,
    Discrete,
    Proximity { alarm: Real, contact: Real, continuous: bool },
}

/// Those of a pipeline's stages and settings that affect its results.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SavedStages {
    intersection: Option<Intersection>,
    response: Option<ResponseKind>,
    island_groups: bool,
    kinematic: [PairFiltering; 2],
    region: Option<[[Real; 3]; 2]>,
    users_own: Code,
}

impl Pipeline {
    /// Its stages, to save.
    pub fn save_stages(&self) -> SavedStages {
        let Self { intersection, narrow, responding, filtering, .. } = self;
        let proximity = intersection.downcast().map(|method: &ProximityIntersection| Intersection::Proximity {
            alarm: method.alarm_distance,
            contact: method.contact_distance,
            continuous: method.continuous,
        });
        let intersection = proximity
            .or(intersection.downcast().map(|ShapeOffsets| Intersection::ShapeOffsets))
            .or(intersection.downcast().map(|DiscreteIntersection| Intersection::Discrete));
        let response = responding.manager.downcast().map(|&CollisionResponse(kind)| kind);
        let island_groups = responding.grouper.as_ref().map(|grouper| grouper.downcast::<IslandGroups>().is_some());
        let is_users_narrow = narrow.stage.downcast::<TreeNarrowPhase>().is_none()
            && narrow.stage.downcast::<SweepAndPruneNarrowPhase>().is_none();
        let owned = [
            filtering.has_own_shader,
            filtering.callback.is_some(),
            filtering.means.has_modifier,
            intersection.is_none(),
            is_users_narrow,
            response.is_none(),
            island_groups == Some(false),
        ];
        SavedStages {
            intersection,
            response,
            island_groups: island_groups == Some(true),
            kinematic: filtering.kinematic,
            region: self.colliders.region.map(|region| [region.low.into(), region.high.into()]),
            users_own: NAMES.iter().zip(owned).filter(|&(_, owned)| owned).map(|(&(code, _), _)| code).collect(),
        }
    }
}

impl SavedStages {
    /// Checks its values.
    pub fn validate(&self) -> Result<(), InvalidValue> {
        if let Some(Intersection::Proximity { alarm, contact, .. }) = self.intersection {
            let _ = ProximityIntersection::new(alarm, contact)?;
        }
        self.response.map(ResponseKind::validated).transpose()?;
        check::that(!self.region.iter().flatten().flatten().any(|part| part.is_nan()), "the region is not a box")
    }

    /// Some stages, with those that were saved in place of theirs. It must be [valid](Self::validate).
    pub fn apply(&self, mut stages: Stages) -> Stages {
        stages = match self.intersection {
            Some(Intersection::ShapeOffsets) => stages.intersection(ShapeOffsets),
            Some(Intersection::Discrete) => stages.intersection(DiscreteIntersection),
            Some(Intersection::Proximity { alarm, contact, continuous }) => stages
                .intersection(ProximityIntersection { alarm_distance: alarm, contact_distance: contact, continuous }),
            None => stages,
        };
        if let Some(kind) = self.response {
            stages = stages.contact_manager(CollisionResponse(kind));
        }
        if self.island_groups {
            stages = stages.group_manager(IslandGroups::default());
        }
        let region = self.region.map(|[low, high]| Aabb { low: low.into(), high: high.into() });
        Stages { kinematic: self.kinematic, region, ..stages }
    }

    /// The first place at which the saved world had a user's code, and these stages have been given none.
    pub fn missing_from(&self, stages: &Stages) -> Option<&'static str> {
        NAMES.into_iter().find(|&(code, _)| (self.users_own - stages.given).contains(code)).map(|(_, name)| name)
    }
}

//! The `pipeline` object.

use carom_math::Real;
use serde::Deserialize;

use super::keywords;
use super::material::{Response, response_kind};
use crate::error::SceneError;
use crate::model::{BroadPhaseKind, IntersectionKind, NarrowPhaseKind, PipelineDef, Vector};

keywords!(BroadPhase => BroadPhaseKind { Tree, BruteForce, SweepAndPrune });
keywords!(NarrowPhase => NarrowPhaseKind { #[serde(alias = "bvh")] Tree, SweepAndPrune });
keywords!(Intersection => IntersectionKind { ShapeOffsets, Discrete, Proximity });

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(in crate::json) struct Pipeline {
    #[serde(default, rename = "$line")]
    line: u32,
    /// What finds the shapes whose boxes overlap.
    broad_phase: Option<BroadPhase>,
    /// What finds the triangles of a mesh that are near a shape.
    narrow_phase: Option<NarrowPhase>,
    /// How many levels of a mesh's tree of boxes are used.
    depth: Option<u32>,
    /// The least and the greatest corner of a box. Shapes outside it do not collide.
    region: Option<[Vector; 2]>,
    /// What decides the gaps at which shapes meet and rest.
    intersection: Option<Intersection>,
    /// For `proximity`, the gap at which contacts begin, in metres. The default is 1.
    alarm_distance: Option<Real>,
    /// For `proximity`, the gap at which shapes come to rest, in metres. The default is 0.5.
    contact_distance: Option<Real>,
    /// For `proximity`, whether every body has continuous collision detection.
    pub(in crate::json) continuous: bool,
    /// How contacts push and grip.
    response: Option<Response>,
    /// For the response `friction`, its coefficient. The default is 0.8.
    mu: Option<Real>,
    /// For the response `stick`, whether it outlasts the touch. By default it does.
    keep_alive: Option<bool>,
    /// Whether the bodies that touch are sorted into groups.
    group_manager: bool,
    /// Whether the stages log their counts to standard error.
    verbose: bool,
    /// Whether the trace has drawings of the boxes, pairs and contacts.
    draw: bool,
}

impl Pipeline {
    pub(super) fn into_model(self) -> Result<PipelineDef, SceneError> {
        let invalid = |message| SceneError::invalid_in(PipelineDef::SUBJECT, message).at_line(self.line);
        let (alarm_distance, contact_distance) = if self.intersection == Some(Intersection::Proximity) {
            (
                self.alarm_distance.unwrap_or(PipelineDef::DEFAULT_ALARM_DISTANCE),
                self.contact_distance.unwrap_or(PipelineDef::DEFAULT_CONTACT_DISTANCE),
            )
        } else if self.alarm_distance.is_some() || self.contact_distance.is_some() || self.continuous {
            return Err(invalid(
                "`alarm_distance`, `contact_distance` and `continuous` are only for the `proximity` intersection",
            ));
        } else {
            (0.0, 0.0)
        };
        Ok(PipelineDef {
            line: self.line,
            broad_phase: self.broad_phase.map(Into::into),
            narrow_phase: self.narrow_phase.map(Into::into),
            depth: self.depth,
            region: self.region,
            intersection: self.intersection.map(Into::into),
            alarm_distance,
            contact_distance,
            continuous: self.continuous,
            response: response_kind(self.response, self.mu, self.keep_alive).map_err(invalid)?,
            group_manager: self.group_manager,
            verbose: self.verbose,
            draw: self.draw,
            ..PipelineDef::default()
        })
    }
}

//! Reads the components of the collision pipeline.

use carom_core::ResponseKind;

use super::components::ElementKind;
use super::document::{Document, Element};
use super::responses::Responses;
use crate::error::SceneError;
use crate::message::unknown;
use crate::model::{BroadPhaseKind, Diagnostics, IntersectionKind, NarrowPhaseKind, PipelineDef};

const DEFAULT_DEPTH: u32 = 6;

pub(super) fn read(
    document: &Document,
    responses: &Responses<'_>,
    diagnostics: &mut Diagnostics,
) -> Result<PipelineDef, SceneError> {
    let mut pipeline = PipelineDef { depth: Some(DEFAULT_DEPTH), replaces_all_stages: true, ..PipelineDef::default() };
    let mut seen = Vec::new();
    for element in document.elements() {
        let kind = element.kind();
        let is_single = matches!(
            kind,
            ElementKind::Pipeline | ElementKind::Intersection | ElementKind::Response | ElementKind::AnimationLoop
        );
        if is_single && seen.contains(&kind) {
            element.warn(diagnostics, "there is one of its kind already, so it has no effect");
            continue;
        }
        seen.extend(is_single.then_some(kind));
        match kind {
            ElementKind::Pipeline => read_pipeline(element, &mut pipeline, diagnostics)?,
            ElementKind::Phases => read_phases(element, &mut pipeline, diagnostics)?,
            ElementKind::Intersection => read_intersection(element, &mut pipeline)?,
            ElementKind::GroupManager => pipeline.group_manager = true,
            ElementKind::AnimationLoop => pipeline.animation_loop = Some(element.tag().to_owned()),
            _ => {}
        }
    }
    if !seen.contains(&ElementKind::Pipeline) {
        diagnostics.warnings.push("there is no CollisionPipeline, so the default one is used".into());
    }
    // Pairs with no response are left to filter rules, so any kind will do for those.
    (pipeline.response, pipeline.line) = (responses.usual.or(Some(ResponseKind::Penalty)), responses.line());
    Ok(pipeline)
}

fn read_pipeline(
    element: Element<'_>,
    pipeline: &mut PipelineDef,
    diagnostics: &mut Diagnostics,
) -> Result<(), SceneError> {
    match element.integers("depth")?[..] {
        [] => {}
        [depth] if depth >= 0 => pipeline.depth = Some(depth.try_into().unwrap_or(u32::MAX)),
        [_] => element.warn(diagnostics, format_args!("`depth` is negative, so {DEFAULT_DEPTH} is used")),
        _ => return Err(element.invalid("`depth` must be one number")),
    }
    pipeline.verbose = element.boolean("verbose")?.unwrap_or(false);
    pipeline.draw = element.boolean("draw")?.unwrap_or(false);
    Ok(())
}

fn read_phases(
    element: Element<'_>,
    pipeline: &mut PipelineDef,
    diagnostics: &mut Diagnostics,
) -> Result<(), SceneError> {
    let (broad, narrow) = match element.tag().trim_start_matches("Parallel") {
        "BruteForceBroadPhase" => (Some(BroadPhaseKind::BruteForce), None),
        "BVHNarrowPhase" => (None, Some(NarrowPhaseKind::Tree)),
        "DirectSAPNarrowPhase" => (None, Some(NarrowPhaseKind::SweepAndPrune)),
        "IncrSAP" => (Some(BroadPhaseKind::SweepAndPrune), Some(NarrowPhaseKind::SweepAndPrune)),
        "DirectSAP" => (Some(BroadPhaseKind::BruteForce), Some(NarrowPhaseKind::SweepAndPrune)),
        _ => (Some(BroadPhaseKind::BruteForce), Some(NarrowPhaseKind::Tree)),
    };
    if broad.and(pipeline.broad_phase).is_some() || narrow.and(pipeline.narrow_phase).is_some() {
        element.warn(diagnostics, "an earlier component gives that phase, and is the one that is used");
    }
    match element.array("box")? {
        Some([a, b, c, x, y, z]) if broad.is_some() && a < x && b <= y && c <= z => {
            pipeline.region = pipeline.region.or(Some([[a, b, c], [x, y, z]]))
        }
        Some(_) => element.warn(diagnostics, "`box` has no effect: it is empty, or this is not a broad phase"),
        None => {}
    }
    (pipeline.broad_phase, pipeline.narrow_phase) = (pipeline.broad_phase.or(broad), pipeline.narrow_phase.or(narrow));
    Ok(())
}

fn read_intersection(element: Element<'_>, pipeline: &mut PipelineDef) -> Result<(), SceneError> {
    if element.tag() == "DiscreteIntersection" {
        pipeline.intersection = Some(IntersectionKind::Discrete);
        return Ok(());
    }
    pipeline.intersection = Some(IntersectionKind::Proximity);
    pipeline.alarm_distance = element.non_negative("alarmDistance", PipelineDef::DEFAULT_ALARM_DISTANCE)?;
    pipeline.contact_distance = element.non_negative("contactDistance", PipelineDef::DEFAULT_CONTACT_DISTANCE)?;
    let (kinds, kind) = (["None", "Inertia", "FreeMotion"], element.text("continuousCollisionType")?.unwrap_or("None"));
    if !kinds.contains(&kind) {
        return Err(element.invalid(unknown("continuousCollisionType", kind, kinds)));
    }
    pipeline.continuous = kind != "None";
    Ok(())
}

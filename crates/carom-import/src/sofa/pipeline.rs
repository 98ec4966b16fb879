//! Reads the components of the collision pipeline.

use carom_core::{ResponseKind, Stick};

use super::components::ElementKind;
use super::document::{Document, Element, parse_bool};
use crate::error::SceneError;
use crate::message::unknown;
use crate::model::{BroadPhaseKind, Diagnostics, IntersectionKind, NarrowPhaseKind, PipelineDef};
use crate::text::parse_finite;

const DEFAULT_DEPTH: u32 = 6;
/// The friction coefficient of an `LCPConstraintSolver` that gives none.
const DEFAULT_SOLVER_MU: f32 = 0.6;

/// Each response's name, with its default parameters.
const RESPONSES: [(&str, ResponseKind); 5] = [
    ("FrictionContactConstraint", ResponseKind::Friction(PipelineDef::DEFAULT_MU)),
    ("PenalityContactForceField", ResponseKind::Penalty),
    ("StickContactConstraint", ResponseKind::Stick(Stick::ForGood)),
    ("FrictionContact", ResponseKind::Friction(PipelineDef::DEFAULT_MU)),
    ("default", ResponseKind::Penalty),
];

/// Reads responses, whose parameters may also come from the contact manager and the constraint solver.
#[derive(Clone, Copy)]
pub(super) struct ResponseReader<'a> {
    manager: Option<Element<'a>>,
    solver: Option<Element<'a>>,
}

impl<'a> ResponseReader<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        let manager = document.elements().find(|element| element.kind() == ElementKind::Response);
        Self { manager, solver: document.elements().find(|element| element.tag() == "LCPConstraintSolver") }
    }

    /// The response that an element names in `text`. Parameters may follow the name, after a `?`.
    pub(super) fn read(
        self,
        element: Element<'a>,
        text: &str,
        diagnostics: &mut Diagnostics,
    ) -> Result<ResponseKind, SceneError> {
        let (name, own) = text.split_once('?').unwrap_or((text, ""));
        let known = RESPONSES.into_iter().find(|(known, _)| *known == name).map(|(_, response)| response);
        let mut response =
            known.ok_or_else(|| element.invalid(unknown("response", name, RESPONSES.map(|(name, _)| name))))?;

        let shared =
            self.manager.map(|manager| manager.text("responseParams")).transpose()?.flatten().unwrap_or_default();
        let mut has_mu = false;
        let lists = [(shared, element.kind() == ElementKind::Response), (own, true)].into_iter();
        for (parameter, is_own) in lists.flat_map(|(list, is_own)| list.split('&').map(move |one| (one.trim(), is_own)))
        {
            match (&mut response, parameter.split_once('=').map(|(key, value)| (key.trim(), value.trim()))) {
                (ResponseKind::Friction(mu), Some(("mu", value))) => {
                    (*mu, has_mu) = (parse_finite(value).map_err(|error| element.invalid(error))?, true);
                }
                (ResponseKind::Stick(stick), Some(("keepAlive", value))) => {
                    let keep_alive =
                        parse_bool(value).ok_or_else(|| element.invalid("`keepAlive` must be 0, 1, false or true"))?;
                    *stick = if keep_alive { Stick::ForGood } else { Stick::WhileTouching };
                }
                _ if is_own && !parameter.is_empty() => {
                    element.warn(diagnostics, format_args!("{parameter:?} has no effect on {name}"))
                }
                _ => {}
            }
        }
        if let (Some(solver), ResponseKind::Friction(mu)) = (self.solver, &mut response) {
            let solver_mu = solver.non_negative("mu", DEFAULT_SOLVER_MU)?;
            if has_mu && *mu != solver_mu {
                element.warn(
                    diagnostics,
                    format_args!("its `mu` gives way to the LCPConstraintSolver's, which is {solver_mu}"),
                );
            }
            *mu = solver_mu;
        }
        Ok(response)
    }
}

pub(super) fn read(document: &Document, diagnostics: &mut Diagnostics) -> Result<PipelineDef, SceneError> {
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
            ElementKind::Response => {
                let name = element.text("response")?.unwrap_or_else(|| {
                    element.warn(diagnostics, "it names no response, so PenalityContactForceField is used");
                    "default"
                });
                pipeline.response = Some(ResponseReader::new(document).read(element, name, diagnostics)?);
                pipeline.line = element.line();
            }
            ElementKind::GroupManager => pipeline.group_manager = true,
            ElementKind::AnimationLoop => pipeline.animation_loop = Some(element.tag().to_owned()),
            _ => {}
        }
    }
    if !seen.contains(&ElementKind::Pipeline) {
        diagnostics.warnings.push("there is no CollisionPipeline, so the default one is used".into());
    }
    if pipeline.response.is_none() {
        pipeline.response = Some(ResponseKind::Penalty);
        diagnostics.warnings.push("there is no CollisionResponse, so PenalityContactForceField is used".into());
    }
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
    let (broad, narrow) = match element.tag() {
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

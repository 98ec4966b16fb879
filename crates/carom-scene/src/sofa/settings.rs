//! The pipeline's components (rules P19 to P25).

use super::Remarks;
use super::components::Kind;
use super::document::{Document, Element};
use super::values::switch;
use crate::files::finite;
use crate::pipeline::{ResponseKeys, ResponseName};
use crate::text::unknown;
use crate::{BroadPhaseKind, IntersectionKind, NarrowPhaseKind, PipelineSettings, SceneError};

const DEPTH: u32 = 6;

const RESPONSES: [(&str, ResponseName); 5] = [
    ("FrictionContactConstraint", ResponseName::Friction),
    ("PenalityContactForceField", ResponseName::Penalty),
    ("StickContactConstraint", ResponseName::Stick),
    ("FrictionContact", ResponseName::Friction),
    ("default", ResponseName::Penalty),
];

/// What a response takes from elsewhere in the scene.
#[derive(Clone, Copy)]
pub(super) struct Responses<'a> {
    manager: Option<Element<'a>>,
    solver: Option<Element<'a>>,
}

impl<'a> Responses<'a> {
    pub(super) fn of(document: &'a Document) -> Self {
        let manager = document.elements().find(|element| element.kind() == Kind::Response);
        Self { manager, solver: document.elements().find(|element| element.tag() == "LCPConstraintSolver") }
    }

    /// The response that an element names. Parameters may follow the name, after a `?`.
    pub(super) fn named(
        self,
        element: Element<'a>,
        text: &str,
        remarks: &mut Remarks,
    ) -> Result<ResponseKeys, SceneError> {
        let (name, own) = text.split_once('?').unwrap_or((text, ""));
        let known = RESPONSES.into_iter().find(|(known, _)| *known == name).map(|(_, response)| response);
        let response =
            known.ok_or_else(|| element.invalid(unknown("response", name, RESPONSES.map(|(name, _)| name))))?;

        let shared =
            self.manager.map(|manager| manager.text("responseParams")).transpose()?.flatten().unwrap_or_default();
        let (mut mu, mut keep_alive) = (None, None);
        let parameters = [(shared, element.kind() == Kind::Response), (own, true)].into_iter();
        for (parameter, is_own) in
            parameters.flat_map(|(list, is_own)| list.split('&').map(move |one| (one.trim(), is_own)))
        {
            match (response, parameter.split_once('=').map(|(key, value)| (key.trim(), value.trim()))) {
                (ResponseName::Friction, Some(("mu", value))) => {
                    mu = Some(finite(value).map_err(|error| element.invalid(error))?)
                }
                (ResponseName::Stick, Some(("keepAlive", value))) => {
                    keep_alive =
                        Some(switch(value).ok_or_else(|| element.invalid("`keepAlive` must be 0, 1, false or true"))?);
                }
                _ if is_own && !parameter.is_empty() => {
                    remarks.warn(element, format_args!("{parameter:?} has no effect on {name}"))
                }
                _ => {}
            }
        }
        if let Some(solver) = self.solver.filter(|_| response == ResponseName::Friction) {
            let solvers = solver.size("mu", 0.6)?;
            if mu.replace(solvers).is_some_and(|given| given != solvers) {
                remarks
                    .warn(element, format_args!("its `mu` gives way to the LCPConstraintSolver's, which is {solvers}"));
            }
        }
        Ok((Some(response), mu, keep_alive))
    }
}

pub(super) fn read(document: &Document, remarks: &mut Remarks) -> Result<PipelineSettings, SceneError> {
    let mut settings = PipelineSettings { depth: Some(DEPTH), is_assembled: true, ..PipelineSettings::default() };
    let mut seen = Vec::new();
    for element in document.elements() {
        let kind = element.kind();
        let is_single = matches!(kind, Kind::Pipeline | Kind::Intersection | Kind::Response | Kind::Loop);
        if is_single && seen.contains(&kind) {
            remarks.warn(element, "there is one of its kind already, so it has no effect");
            continue;
        }
        seen.extend(is_single.then_some(kind));
        match kind {
            Kind::Pipeline => read_pipeline(element, &mut settings, remarks)?,
            Kind::Phases => read_phases(element, &mut settings, remarks)?,
            Kind::Intersection => read_intersection(element, &mut settings)?,
            Kind::Response => {
                let name = element.text("response")?.unwrap_or_else(|| {
                    remarks.warn(element, "it names no response, so PenalityContactForceField is used");
                    "default"
                });
                (settings.response, settings.mu, settings.keep_alive) =
                    Responses::of(document).named(element, name, remarks)?;
                settings.line = element.line();
            }
            Kind::GroupManager => settings.group_manager = true,
            Kind::Loop => settings.animation_loop = Some(element.tag().to_owned()),
            _ => {}
        }
    }
    if !seen.contains(&Kind::Pipeline) {
        remarks.warnings.push("there is no CollisionPipeline, so the default one is used".into());
    }
    if settings.response.is_none() {
        settings.response = Some(ResponseName::Penalty);
        remarks.warnings.push("there is no CollisionResponse, so PenalityContactForceField is used".into());
    }
    Ok(settings)
}

fn read_pipeline(
    element: Element<'_>,
    settings: &mut PipelineSettings,
    remarks: &mut Remarks,
) -> Result<(), SceneError> {
    match element.integers("depth")?[..] {
        [] => {}
        [depth] if depth >= 0 => settings.depth = Some(depth.try_into().unwrap_or(u32::MAX)),
        [_] => remarks.warn(element, format_args!("`depth` is negative, so {DEPTH} is used")),
        _ => return Err(element.invalid("`depth` must be one number")),
    }
    settings.verbose = element.switch("verbose")?.unwrap_or(false);
    settings.draw = element.switch("draw")?.unwrap_or(false);
    Ok(())
}

fn read_phases(element: Element<'_>, settings: &mut PipelineSettings, remarks: &mut Remarks) -> Result<(), SceneError> {
    let (broad, narrow) = match element.tag() {
        "BruteForceBroadPhase" => (Some(BroadPhaseKind::BruteForce), None),
        "BVHNarrowPhase" => (None, Some(NarrowPhaseKind::Tree)),
        "DirectSAPNarrowPhase" => (None, Some(NarrowPhaseKind::SweepAndPrune)),
        "IncrSAP" => (Some(BroadPhaseKind::SweepAndPrune), Some(NarrowPhaseKind::SweepAndPrune)),
        "DirectSAP" => (Some(BroadPhaseKind::BruteForce), Some(NarrowPhaseKind::SweepAndPrune)),
        _ => (Some(BroadPhaseKind::BruteForce), Some(NarrowPhaseKind::Tree)),
    };
    if broad.and(settings.broad_phase).is_some() || narrow.and(settings.narrow_phase).is_some() {
        remarks.warn(element, "an earlier component gives that phase, and is the one that is used");
    }
    match element.array("box")? {
        Some([a, b, c, x, y, z]) if broad.is_some() && a < x && b <= y && c <= z => {
            settings.region = settings.region.or(Some([[a, b, c], [x, y, z]]))
        }
        Some(_) => remarks.warn(element, "`box` has no effect: it is empty, or this is not a broad phase"),
        None => {}
    }
    (settings.broad_phase, settings.narrow_phase) = (settings.broad_phase.or(broad), settings.narrow_phase.or(narrow));
    Ok(())
}

fn read_intersection(element: Element<'_>, settings: &mut PipelineSettings) -> Result<(), SceneError> {
    if element.tag() == "DiscreteIntersection" {
        settings.intersection = Some(IntersectionKind::Discrete);
        return Ok(());
    }
    settings.intersection = Some(IntersectionKind::Proximity);
    settings.alarm_distance = Some(element.size("alarmDistance", 1.0)?);
    settings.contact_distance = Some(element.size("contactDistance", 0.5)?);
    let (kinds, kind) = (["None", "Inertia", "FreeMotion"], element.text("continuousCollisionType")?.unwrap_or("None"));
    if !kinds.contains(&kind) {
        return Err(element.invalid(unknown("continuousCollisionType", kind, kinds)));
    }
    settings.continuous = kind != "None";
    Ok(())
}

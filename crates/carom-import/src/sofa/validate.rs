//! Decides which components are refused, which are skipped and which attributes draw a warning. It opens no file.

use std::collections::BTreeSet;

use super::attributes::Treatment;
use super::components::{ElementKind, Primitive, known_names};
use super::document::{Document, Element, ValueSource};
use super::motion::{Attachments, solver_of};
use crate::error::SceneError;
use crate::message::{MAX_TYPO_EDITS, nearest, unknown};
use crate::model::Diagnostics;

pub(super) const DEFORMABLE: &str = "this makes a deformable body, and Carom simulates rigid bodies only";

pub(super) fn refuse_deformables(document: &Document, attachments: &Attachments<'_>) -> Result<(), SceneError> {
    if let Some(force_field) = document.elements().find(|element| element.kind() == ElementKind::Deformable) {
        return Err(force_field.unsupported(DEFORMABLE));
    }
    for state in document.elements().filter(|element| element.kind() == ElementKind::MechanicalObject) {
        let models = attachments.models_of(state);
        let are_particles = models.iter().all(|model| model.kind() == ElementKind::CollisionModel(Primitive::Sphere));
        let has_mass = attachments.masses_of(state).next().is_some()
            || state.node().components().any(|own| own.tag().ends_with("Mass"));
        let are_points = state.is_rigid().is_ok_and(|is_rigid| !is_rigid);
        match state.mapping() {
            Some(mapping)
                if ["BarycentricMapping", "SkinningMapping"].contains(&mapping.tag()) && !models.is_empty() =>
            {
                return Err(mapping.unsupported(DEFORMABLE));
            }
            None if are_points
                && has_mass
                && !are_particles
                && solver_of(state)?.is_some()
                && !is_all_fixed(state)? =>
            {
                return Err(state.unsupported(DEFORMABLE));
            }
            _ => {}
        }
    }
    Ok(())
}

fn is_all_fixed(state: Element<'_>) -> Result<bool, SceneError> {
    let mut constraints = state.node().components().filter(|other| other.kind() == ElementKind::FixedConstraint);
    constraints.try_fold(false, |so_far, constraint| Ok(so_far || constraint.is_on("fixAll")?))
}

pub(super) fn check_components(
    document: &Document,
    attachments: &Attachments<'_>,
    diagnostics: &mut Diagnostics,
) -> Result<(), SceneError> {
    let is_needed = |element: Element<'_>| {
        element.sibling(ElementKind::MechanicalObject).is_some_and(|state| attachments.is_needed(state))
    };
    let mut sources = BTreeSet::new();
    for user in document
        .elements()
        .filter(|element| matches!(element.kind(), ElementKind::MechanicalObject | ElementKind::Topology))
    {
        if user.find_upward(ElementKind::MechanicalObject).is_some_and(|state| attachments.is_needed(state)) {
            for key in ["position", "triangles"] {
                sources.extend(if let Ok(ValueSource::File(loader)) = user.source(key) {
                    Some(loader.index)
                } else {
                    None
                });
            }
        }
    }

    for element in document.elements() {
        if element.attributes().any(|(_, value)| value.contains(char::REPLACEMENT_CHARACTER)) {
            element.warn(diagnostics, "an attribute has letters that cannot be decoded; save the file as UTF-8");
        }
        let kind = element.kind();
        let is_skipped = match kind {
            ElementKind::MeshLoader => !sources.contains(&element.index),
            ElementKind::Mapping | ElementKind::OtherMapping => !element.maps_state() || !is_needed(element),
            // Asking one of these for a value is an error.
            ElementKind::OtherSource | ElementKind::OtherTopology => true,
            _ => kind.is_skipped(),
        };
        if is_skipped {
            diagnostics.skipped.insert(element.tag().to_owned());
        } else if matches!(kind, ElementKind::Unknown | ElementKind::OtherMapping) {
            let message = unknown("component in Carom named", element.tag(), known_names());
            let is_typo = nearest(element.tag(), known_names()).is_some_and(|(_, edits)| edits <= MAX_TYPO_EDITS);
            return Err(if is_typo { element.invalid(message) } else { element.unsupported(message) });
        } else {
            check_attributes(element, diagnostics)?;
        }
    }
    Ok(())
}

fn check_attributes(element: Element<'_>, diagnostics: &mut Diagnostics) -> Result<(), SceneError> {
    let kind = element.kind();
    let is_variable =
        |key| element.attribute("variables").is_some_and(|all| all.split_whitespace().any(|own| own == key));
    for (key, value) in element.attributes() {
        match kind.treatment(key, value) {
            Treatment::Refused => {
                return Err(
                    element.unsupported(format_args!("this `{key}` would change the motion, and is not supported"))
                );
            }
            Treatment::Unknown if !is_variable(key) => {
                let close =
                    nearest(key, kind.attributes()).filter(|&(_, edits)| edits <= MAX_TYPO_EDITS && edits < key.len());
                let hint = close.map_or(String::new(), |(known, _)| format!("; the nearest attribute is `{known}`"));
                element.warn(diagnostics, format_args!("`{key:.64}` has no effect{hint}"));
            }
            _ => {}
        }
    }
    Ok(())
}

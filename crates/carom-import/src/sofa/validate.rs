//! Decides which components are refused, which are skipped and which attributes draw a warning. It opens no file.

use std::collections::{BTreeMap, BTreeSet};

use super::components::{ElementKind, Primitive, known_names};
use super::document::{Document, Element, ValueSource};
use crate::error::SceneError;
use crate::message::{MAX_TYPO_EDITS, nearest, unknown};
use crate::model::Diagnostics;

const DEFORMABLE: &str = "this makes a deformable body, and Carom simulates rigid bodies only";

/// For each `MechanicalObject`, the collision models that it moves, through mappings too.
pub(super) fn models_by_state(document: &Document) -> BTreeMap<usize, Vec<Element<'_>>> {
    let mut moved: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for model in document.elements().filter(|element| element.kind().primitive().is_some()) {
        for state in model.find_upward(ElementKind::MechanicalObject).into_iter().flat_map(Element::mapping_chain) {
            moved.entry(state.index).or_default().push(model);
        }
    }
    moved
}

/// Whether some point or frame of an unmapped `MechanicalObject` with these models may be a dynamic body. That
/// takes a mass and an ODE solver.
pub(super) fn is_simulated(state: Element<'_>, models: &[Element<'_>]) -> Result<bool, SceneError> {
    let mut simulated = models.is_empty();
    for model in models {
        simulated |= model.boolean("simulated")?.unwrap_or(true);
    }
    for constraint in state.node().components().filter(|other| other.kind() == ElementKind::FixedConstraint) {
        simulated &= !constraint.boolean("fixAll")?.unwrap_or(false);
    }
    Ok(simulated && state.sibling(ElementKind::Mass).is_some() && state.find_upward(ElementKind::OdeSolver).is_some())
}

pub(super) fn refuse_deformables(document: &Document) -> Result<(), SceneError> {
    if let Some(force_field) = document.elements().find(|element| element.kind() == ElementKind::DeformableForceField) {
        return Err(force_field.unsupported(DEFORMABLE));
    }
    let moved = models_by_state(document);
    for state in document.elements().filter(|element| element.kind() == ElementKind::MechanicalObject) {
        let models = moved.get(&state.index).map_or(&[][..], Vec::as_slice);
        let are_particles = || {
            models.iter().all(|model| {
                model.kind() == ElementKind::CollisionModel(Primitive::Sphere)
                    && model.node().index == state.node().index
            })
        };
        match state.mapping() {
            Some(mapping) if mapping.tag() == "BarycentricMapping" && !models.is_empty() => {
                return Err(mapping.unsupported(DEFORMABLE));
            }
            None if state.is_rigid().is_ok_and(|rigid| !rigid) && is_simulated(state, models)? && !are_particles() => {
                return Err(state.unsupported(DEFORMABLE));
            }
            _ => {}
        }
    }
    Ok(())
}

pub(super) fn check_components(document: &Document, diagnostics: &mut Diagnostics) -> Result<(), SceneError> {
    let moved = models_by_state(document);
    let is_needed = |state: Element<'_>| moved.contains_key(&state.index) || state.sibling(ElementKind::Mass).is_some();
    let mut sources = BTreeSet::new();
    for user in document
        .elements()
        .filter(|element| matches!(element.kind(), ElementKind::MechanicalObject | ElementKind::Topology))
    {
        for key in ["position", "triangles"]
            .into_iter()
            .filter(|_| user.find_upward(ElementKind::MechanicalObject).is_some_and(is_needed))
        {
            sources.extend(if let Ok(ValueSource::File(loader)) = user.source(key) {
                Some(loader.index)
            } else {
                None
            });
        }
    }

    for element in document.elements() {
        if element.attributes().any(|(_, value)| value.contains(char::REPLACEMENT_CHARACTER)) {
            element.warn(diagnostics, "an attribute has letters that cannot be decoded; save the file as UTF-8");
        }
        let kind = element.kind();
        let is_skipped = match kind {
            ElementKind::ObjLoader | ElementKind::OtherLoader => !sources.contains(&element.index),
            ElementKind::RigidMapping | ElementKind::OtherMapping => {
                !element.maps_state()
                    || element
                        .sibling(ElementKind::MechanicalObject)
                        .is_none_or(|state| !moved.contains_key(&state.index))
            }
            _ => kind.is_skipped(),
        };
        if is_skipped {
            diagnostics.skipped.insert(element.tag().to_owned());
        } else if matches!(kind, ElementKind::Unknown | ElementKind::OtherMapping) {
            let message = unknown("component in Carom named", element.tag(), known_names());
            let is_typo = nearest(element.tag(), known_names()).is_some_and(|(_, edits)| edits <= MAX_TYPO_EDITS);
            return Err(if is_typo { element.invalid(message) } else { element.unsupported(message) });
        } else {
            for (key, _) in element.attributes().filter(|(key, value)| !kind.accepts(key, value)) {
                let close = nearest(key, kind.attributes()).filter(|&(_, edits)| edits <= MAX_TYPO_EDITS);
                let hint = close.map_or(String::new(), |(known, _)| format!("; the nearest attribute is `{known}`"));
                element.warn(diagnostics, format_args!("`{key:.64}` has no effect{hint}"));
            }
        }
    }
    Ok(())
}

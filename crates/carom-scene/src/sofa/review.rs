//! What is refused, what is skipped and what draws a warning (rules P46 to P48). Nothing here opens a file.

use std::collections::{BTreeMap, BTreeSet};

use super::Remarks;
use super::components::{Kind, Primitive, known_names};
use super::document::{Document, Element};
use super::values::Source;
use crate::SceneError;
use crate::text::{SLIP, nearest, unknown};

const DEFORMABLE: &str = "this makes a deformable body, and Carom simulates rigid bodies only";

/// For each `MechanicalObject`, the collision models that it moves, through mappings too.
pub(super) fn models_by_state(document: &Document) -> BTreeMap<usize, Vec<Element<'_>>> {
    let mut moved: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for model in document.elements().filter(|element| element.kind().primitive().is_some()) {
        for state in model.around(Kind::State).into_iter().flat_map(Element::leaders) {
            moved.entry(state.index).or_default().push(model);
        }
    }
    moved
}

/// Whether some point or frame of an unmapped `MechanicalObject` with these models may be a dynamic body (rule P42).
pub(super) fn is_simulated(state: Element<'_>, models: &[Element<'_>]) -> Result<bool, SceneError> {
    let mut simulated = models.is_empty();
    for model in models {
        simulated |= model.switch("simulated")?.unwrap_or(true);
    }
    for constraint in state.node().components().filter(|other| other.kind() == Kind::Fixed) {
        simulated &= !constraint.switch("fixAll")?.unwrap_or(false);
    }
    Ok(simulated && state.beside(Kind::Mass).is_some() && state.around(Kind::Solver).is_some())
}

pub(super) fn refuse_deformables(document: &Document) -> Result<(), SceneError> {
    if let Some(force_field) = document.elements().find(|element| element.kind() == Kind::Deformer) {
        return Err(force_field.refused(DEFORMABLE));
    }
    let moved = models_by_state(document);
    for state in document.elements().filter(|element| element.kind() == Kind::State) {
        let models = moved.get(&state.index).map_or(&[][..], Vec::as_slice);
        let are_particles = || {
            models
                .iter()
                .all(|model| model.kind() == Kind::Model(Primitive::Sphere) && model.node().index == state.node().index)
        };
        match state.mapping() {
            Some(mapping) if mapping.tag() == "BarycentricMapping" && !models.is_empty() => {
                return Err(mapping.refused(DEFORMABLE));
            }
            None if state.is_rigid().is_ok_and(|rigid| !rigid) && is_simulated(state, models)? && !are_particles() => {
                return Err(state.refused(DEFORMABLE));
            }
            _ => {}
        }
    }
    Ok(())
}

pub(super) fn check_components(document: &Document, remarks: &mut Remarks) -> Result<(), SceneError> {
    let moved = models_by_state(document);
    let is_needed = |state: Element<'_>| moved.contains_key(&state.index) || state.beside(Kind::Mass).is_some();
    let mut sources = BTreeSet::new();
    for user in document.elements().filter(|element| matches!(element.kind(), Kind::State | Kind::Topology)) {
        for key in ["position", "triangles"].into_iter().filter(|_| user.around(Kind::State).is_some_and(is_needed)) {
            sources.extend(if let Ok(Source::File(loader)) = user.source(key) { Some(loader.index) } else { None });
        }
    }

    for element in document.elements() {
        let kind = element.kind();
        let is_skipped = match kind {
            Kind::ObjLoader | Kind::OtherLoader => !sources.contains(&element.index),
            Kind::RigidMapping | Kind::OtherMapping => {
                !element.maps_state()
                    || element.beside(Kind::State).is_none_or(|state| !moved.contains_key(&state.index))
            }
            _ => kind.is_skipped(),
        };
        if is_skipped {
            remarks.skipped.insert(element.tag().to_owned());
        } else if matches!(kind, Kind::Unknown | Kind::OtherMapping) {
            let message = unknown("component in Carom named", element.tag(), known_names());
            let is_slip = nearest(element.tag(), known_names()).is_some_and(|(_, edits)| edits <= SLIP);
            return Err(if is_slip { element.invalid(message) } else { element.refused(message) });
        } else {
            for (key, _) in element.attributes().filter(|(key, value)| !kind.takes(key, value)) {
                let close = nearest(key, kind.attributes()).filter(|&(_, edits)| edits <= SLIP);
                let hint = close.map_or(String::new(), |(known, _)| format!("; the nearest attribute is `{known}`"));
                remarks.warn(element, format_args!("`{key:.64}` has no effect{hint}"));
            }
        }
    }
    Ok(())
}

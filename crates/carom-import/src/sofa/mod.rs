//! Reads SOFA's scene files, if they have only rigid bodies. `docs/reference/sofa.md` lists the components.
//!
//! `document` parses the XML, `validate` refuses what Carom cannot run, and then `pipeline`, `bodies`, `joints` and `shapes` each
//! fill in their part of the model.

mod attributes;
mod bodies;
mod components;
mod document;
mod geometry;
mod joints;
mod layers;
mod mass;
mod motion;
mod names;
mod pipeline;
mod responses;
mod shapes;
mod springs;
mod topology;
mod validate;

use std::path::{Path, PathBuf};

use carom_math::{Real, max};
use carom_world::World;

use self::bodies::BodyReader;
use self::components::ElementKind;
use self::document::{Document, Expansion, expand};
use self::motion::Attachments;
use self::responses::Responses;
use self::topology::TopologyReader;
use crate::error::SceneError;
use crate::files::FileLoader;
use crate::model::{Diagnostics, Model, PipelineDef, Settings};

/// A SOFA scene gives no duration, so it is run for this many seconds.
const DURATION: Real = 10.0;
/// SOFA's default `dt`, in seconds.
const DEFAULT_TIMESTEP: Real = 0.01;

/// Reads the text of a SOFA scene. The files that it needs are looked for in `folders`, in order.
///
/// # Errors
/// If it is malformed or has more than rigid bodies, or a file that it needs is missing or malformed.
pub fn read(text: &str, folders: &[PathBuf]) -> Result<Model, SceneError> {
    let (folders, mut model) = (with_sofas_own(folders), Model::default());
    let mut topologies = TopologyReader::new(FileLoader::new(&folders));
    let Expansion { document, failure, warnings } = expand(text, Some(&mut topologies.meshes.files))?;
    model.diagnostics.warnings = warnings;
    let attachments = Attachments::new(&document);
    validate::refuse_deformables(&document, &attachments)?;
    failure.map_or(Ok(()), Err)?;
    validate::check_components(&document, &attachments, &mut model.diagnostics)?;
    let responses = Responses::new(&document, &mut model.diagnostics)?;
    model.pipeline = pipeline::read(&document, &responses, &mut model.diagnostics)?;
    read_settings(&document, &mut model)?;

    let mut bodies = BodyReader::new(&mut model, &mut topologies);
    bodies.add_all(&document, &attachments)?;
    joints::add_all(&document, &mut bodies)?;
    shapes::add_all(&document, &mut bodies, responses)?;
    model.files = topologies.meshes.files.into_loaded_paths();
    Ok(model)
}

/// Reads only the collision pipeline, from a scene that Carom need not be able to run, or from a fragment with no
/// `Node`. It opens no file.
///
/// # Errors
/// If the XML is malformed, or one of the pipeline's components has a bad value.
pub fn read_pipeline(text: &str) -> Result<PipelineDef, SceneError> {
    let (document, diagnostics) = (expand(text, None)?.document, &mut Diagnostics::default());
    pipeline::read(&document, &Responses::new(&document, diagnostics)?, diagnostics)
}

/// SOFA also looks in its `share` and its `examples`, so this adds those if one of the folders is within a copy of SOFA.
fn with_sofas_own(folders: &[PathBuf]) -> Vec<PathBuf> {
    let full = folders.iter().filter_map(|folder| Path::new(".").join(folder).canonicalize().ok());
    let own = full.into_iter().find_map(|folder| {
        folder
            .ancestors()
            .map(|root| ["share", "examples"].map(|name| root.join(name)))
            .find(|own| own.iter().all(|own| own.is_dir()))
    });
    folders.iter().cloned().chain(own.into_iter().flatten()).collect()
}

fn read_settings(document: &Document, model: &mut Model) -> Result<(), SceneError> {
    let nodes = || document.elements().filter(|element| element.kind() == ElementKind::Node);
    let root = nodes().next().ok_or_else(|| SceneError::invalid("a SOFA scene needs a `Node`"))?;
    let dt = root.number("dt")?.unwrap_or(DEFAULT_TIMESTEP);
    if !(dt > 0.0 && dt <= World::MAX_STEP) {
        return Err(root.invalid("`dt` must be above 0, and at most 1,000"));
    }
    // A `MultiStepAnimationLoop` cuts each of its steps, and looks for contacts in each part.
    let animation_loop = document.elements().find(|element| element.kind() == ElementKind::AnimationLoop);
    let parts = animation_loop.map_or(Ok(1.0), |own| own.non_negative("collisionSteps", 1.0))?;
    let (timestep, gravity) = (dt / max(parts, 1.0), root.array("gravity")?);
    let component =
        root.components().find(|own| own.kind() == ElementKind::Gravity).map(|own| own.array("gravity")).transpose()?;
    model.settings = Settings {
        steps: (DURATION / timestep).round() as u64,
        timestep,
        gravity: component.map(Option::unwrap_or_default).or(gravity).unwrap_or(model.settings.gravity),
        sleep: false,
        ccd_passes: model.pipeline.default_ccd_passes(),
        ..model.settings
    };
    for node in nodes() {
        let has_other_gravity = node.array("gravity").is_ok_and(|own| own.is_some() && own != gravity);
        if has_other_gravity || node.number("dt").is_ok_and(|own| own.is_some_and(|own| own != dt)) {
            node.warn(&mut model.diagnostics, "only the root's `gravity` and `dt` count");
        }
    }
    Ok(())
}

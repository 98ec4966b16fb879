//! Reads SOFA's scene files, if they have only rigid bodies. `docs/reference/sofa.md` lists the components.
//!
//! `document` parses the XML, `validate` refuses what Carom cannot run, and then `pipeline`, `bodies` and `shapes` each
//! fill in their part of the model.

mod bodies;
mod components;
mod document;
mod geometry;
mod groups;
mod mass;
mod pipeline;
mod shapes;
mod topology;
mod validate;

use std::path::PathBuf;

use carom_math::Real;
use carom_world::World;

use self::bodies::BodyReader;
use self::components::ElementKind;
use self::document::Document;
use self::topology::TopologyReader;
use crate::error::SceneError;
use crate::files::FileLoader;
use crate::mesh::MeshCache;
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
    let (document, mut model) = (Document::parse(text)?, Model::default());
    validate::refuse_deformables(&document)?;
    validate::check_components(&document, &mut model.diagnostics)?;
    read_settings(&document, &mut model)?;

    let mut topologies = TopologyReader { meshes: MeshCache::new(FileLoader::new(folders)) };
    let mut bodies = BodyReader::new(&mut model, &mut topologies);
    bodies.add_all(&document)?;
    shapes::add_all(&document, bodies)?;
    model.files = topologies.meshes.files.into_loaded_paths();
    Ok(model)
}

/// Reads only the collision pipeline, from a scene that Carom need not be able to run, or from a fragment with no
/// `Node`. It opens no file.
///
/// # Errors
/// If the XML is malformed, or one of the pipeline's components has a bad value.
pub fn read_pipeline(text: &str) -> Result<PipelineDef, SceneError> {
    pipeline::read(&Document::parse(text)?, &mut Diagnostics::default())
}

fn read_settings(document: &Document, model: &mut Model) -> Result<(), SceneError> {
    let nodes = || document.elements().filter(|element| element.kind() == ElementKind::Node);
    let root = nodes().next().ok_or_else(|| SceneError::invalid("a SOFA scene needs a `Node`"))?;
    let timestep = root.number("dt")?.unwrap_or(DEFAULT_TIMESTEP);
    if !(timestep > 0.0 && timestep <= World::MAX_STEP) {
        return Err(root.invalid("`dt` must be above 0, and at most 1,000"));
    }
    let gravity = root.array("gravity")?;
    model.pipeline = pipeline::read(document, &mut model.diagnostics)?;
    model.settings = Settings {
        steps: (DURATION / timestep).round() as u64,
        timestep,
        gravity: gravity.unwrap_or(model.settings.gravity),
        sleep: false,
        ccd_passes: model.pipeline.default_ccd_passes(),
        ..model.settings
    };
    for node in nodes() {
        let has_other_gravity = node.array("gravity").is_ok_and(|own| own.is_some() && own != gravity);
        if has_other_gravity || node.number("dt").is_ok_and(|own| own.is_some_and(|own| own != timestep)) {
            node.warn(&mut model.diagnostics, "only the root's `gravity` and `dt` count");
        }
    }
    Ok(())
}

//! SOFA's scene files, turned into scenes of our own (rules P19 to P50).

mod bodies;
mod components;
mod data;
mod document;
mod groups;
mod links;
mod mass;
mod review;
mod settings;
mod shapes;
mod values;

use carom_math::Real;

use self::components::Kind;
use self::document::{Document, Element};
use crate::files::Folders;
use crate::format::SceneFile;
use crate::remarks::Remarks;
use crate::{PipelineSettings, Printable, SceneError};

/// A SOFA scene has no length of its own, and is run for this many seconds.
const SECONDS: Real = 10.0;

impl Remarks {
    fn warn(&mut self, element: Element<'_>, message: impl std::fmt::Display) {
        self.warnings.push(Printable(&element.invalid(message).to_string()).to_string());
    }
}

pub(crate) fn read_settings(text: &str) -> Result<PipelineSettings, SceneError> {
    settings::read(&Document::parse(text)?, &mut Remarks::default())
}

pub(crate) fn read_scene(text: &str, folders: &Folders) -> Result<(SceneFile, Remarks), SceneError> {
    let (document, mut remarks) = (Document::parse(text)?, Remarks::default());
    review::refuse_deformables(&document)?;
    review::check_components(&document, &mut remarks)?;

    let root = document.elements().find(|element| element.kind() == Kind::Node);
    let root = root.ok_or_else(|| SceneError::malformed("a SOFA scene needs a `Node`"))?;
    let timestep = root.number("dt")?.unwrap_or(0.01);
    if !(timestep > 0.0 && timestep <= carom_world::World::MAX_STEP) {
        return Err(root.invalid("`dt` must be above 0, and at most 1,000"));
    }
    let mut file = SceneFile {
        steps: Some((SECONDS / timestep).round() as u64),
        timestep: Some(timestep),
        gravity: root.array("gravity")?,
        sleep: Some(false),
        pipeline: settings::read(&document, &mut remarks)?,
        ..SceneFile::default()
    };
    for node in document.elements().filter(|element| element.kind() == Kind::Node) {
        let pulls_otherwise = node.array("gravity").is_ok_and(|own| own.is_some() && own != file.gravity);
        if pulls_otherwise || node.number("dt").is_ok_and(|own| own.is_some_and(|own| own != timestep)) {
            remarks.warn(node, "only the root's `gravity` and `dt` count");
        }
    }
    bodies::add_all(&document, folders, &mut file, &mut remarks)?;
    Ok((file, remarks))
}

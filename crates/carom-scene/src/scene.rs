//! A scene that has been read, and not yet started.

use std::io::Read;
use std::path::{Path, PathBuf};

use carom_core::{ArticulationId, Handle};
use carom_import::model::Diagnostics;
use carom_import::{Model, SceneError, files, json, sofa};
use carom_world::{SavedWorld, WorldBuilder};

use crate::pipeline::PipelineSettings;
use crate::run::Run;
use crate::script::Script;
use crate::{build, saved};

#[derive(Clone, Debug)]
enum Source {
    Model(Box<Model>),
    Saved(SavedWorld, Box<Script>),
}

/// A description of one simulation, or one that was saved part way.
#[derive(Clone, Debug)]
pub struct Scene {
    source: Source,
    path: Option<PathBuf>,
    pipeline: PipelineSettings,
    diagnostics: Diagnostics,
}

impl Scene {
    /// The version of the JSON format that this release reads.
    pub const FORMAT: u32 = json::FORMAT;

    /// A JSON Schema of that format, for editors. It has only the usual spelling of each key and word.
    pub const SCHEMA: &str = include_str!("../scene.schema.json");

    /// The largest file that is read, in bytes.
    pub const MAX_BYTES: u64 = files::MAX_BYTES;

    /// Reads a file of JSON, of SOFA's XML, of a robot's URDF or MJCF, or of a saved world. The files that it names are looked for beside it.
    ///
    /// # Errors
    /// If it or a file that it names cannot be read, is too large, or is not a scene that Carom can run.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::read_searching(path, &[])
    }

    /// Reads a scene file, and looks for the files that it names beside it and then in `folders`.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn read_searching(path: impl AsRef<Path>, folders: &[PathBuf]) -> Result<Self, SceneError> {
        Self::of_file(files::read(path.as_ref()), path.as_ref(), folders)
    }

    /// The same from a file that is open, or a pipe. `path` names it in errors, and says which folder is beside it.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn read_from(file: impl Read, path: &Path, folders: &[PathBuf]) -> Result<Self, SceneError> {
        Self::of_file(files::read_from(file), path, folders)
    }

    fn of_file(bytes: Result<Vec<u8>, SceneError>, path: &Path, folders: &[PathBuf]) -> Result<Self, SceneError> {
        let folders = Vec::from_iter(path.parent().map(Path::to_owned).into_iter().chain(folders.iter().cloned()));
        let scene = bytes.and_then(|bytes| Self::from_bytes(&bytes, &folders));
        Ok(Self { path: Some(path.to_owned()), ..scene.map_err(|error| error.in_file(path))? })
    }

    /// Parses the text of a JSON scene. The files that it names are looked for in the working folder.
    ///
    /// # Errors
    /// If it is not a scene or is in another version of the format, or a mesh file is missing or malformed.
    pub fn from_json(text: &str) -> Result<Self, SceneError> {
        json::read(text, &[PathBuf::new()]).map(Self::from_model)
    }

    /// Parses the text of a SOFA scene. The files that it names are looked for in the working folder.
    ///
    /// # Errors
    /// If it is malformed, a file that it needs is missing, or it has more than rigid bodies.
    pub fn from_sofa(text: &str) -> Result<Self, SceneError> {
        sofa::read(text, &[PathBuf::new()]).map(Self::from_model)
    }

    /// A scene that goes on from a saved world, with what [`Run::save`] attached to it. With no such attachment it has
    /// no names, rules or actions, and its steps are 1/60 s.
    ///
    /// # Errors
    /// If that attachment is damaged, or is in a newer format.
    pub fn from_saved(world: SavedWorld) -> Result<Self, SceneError> {
        let script = Box::new(saved::decode(world.attachment())?);
        let pipeline = script.pipeline.clone();
        Ok(Self { source: Source::Saved(world, script), path: None, pipeline, diagnostics: Diagnostics::default() })
    }

    /// A scene from a model that one of `carom-import`'s readers made.
    pub fn from_model(mut model: Model) -> Self {
        let (pipeline, diagnostics) =
            (PipelineSettings(model.pipeline.clone()), std::mem::take(&mut model.diagnostics));
        Self { source: Source::Model(Box::new(model)), path: None, pipeline, diagnostics }
    }

    fn from_bytes(bytes: &[u8], folders: &[PathBuf]) -> Result<Self, SceneError> {
        if bytes.starts_with(&carom_events::RECORDING_SIGNATURE) {
            Err(SceneError::invalid("this is a recording, which can be listed and viewed but not run"))
        } else if SavedWorld::has_signature(bytes) {
            Self::from_saved(SavedWorld::from_bytes(bytes).map_err(saved::scene_error)?)
        } else {
            carom_import::read(bytes, folders).map(Self::from_model)
        }
    }

    /// What the file says of itself.
    pub fn about(&self) -> &str {
        match &self.source {
            Source::Model(model) => &model.about,
            Source::Saved(_, script) => &script.about,
        }
    }

    /// The collision stages that it asks for.
    pub fn pipeline(&self) -> &PipelineSettings {
        &self.pipeline
    }

    /// The saved world that it goes on from, if it is one.
    pub fn saved_world(&self) -> Option<&SavedWorld> {
        if let Source::Saved(world, _) = &self.source { Some(world) } else { None }
    }

    /// The names of a SOFA scene's components, or of a robot's elements, that were skipped, because they change no motion.
    pub fn skipped(&self) -> impl ExactSizeIterator<Item = &str> {
        self.diagnostics.skipped.iter().map(String::as_str)
    }

    /// What it asks for and does not get, each with its line.
    pub fn warnings(&self) -> impl ExactSizeIterator<Item = &str> {
        self.diagnostics.warnings.iter().map(String::as_str)
    }

    /// Builds the scene's world. `builder` gives what a file does not, such as the threads.
    ///
    /// # Errors
    /// If a name is unknown or repeated, or the world refuses a value.
    pub fn start(self, builder: WorldBuilder) -> Result<Run, SceneError> {
        let run = match self.source {
            Source::Model(mut model) => {
                let files = std::mem::take(&mut model.files);
                let visuals = Vec::from_iter(model.robots.iter_mut().map(|own| std::mem::take(&mut own.robot.visuals)));
                build::from_model(*model, builder).map(|(world, script)| {
                    let mut run = Run::new(world, script, files);
                    run.visuals
                        .extend((0..).zip(visuals).map(|(at, all)| (ArticulationId::from_parts(at, 0), all.into())));
                    run
                })
            }
            Source::Saved(saved, script) => {
                build::from_saved(&saved, &script, builder).map(|world| Run::new(world, *script, Vec::new()))
            }
        };
        run.map_err(|error| self.path.iter().fold(error, |error, path| error.in_file(path)))
    }
}

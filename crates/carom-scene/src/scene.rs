//! Reading a scene file.

use std::path::{Path, PathBuf};

use carom_world::{SavedWorld, WorldBuilder};

use crate::files::{self, Folders};
use crate::format::SceneFile;
use crate::remarks::Remarks;
use crate::script::Script;
use crate::{PipelineSettings, Run, SceneError, SceneErrorKind, build, json, sofa};

#[derive(Clone, Debug)]
enum Source {
    Described(Box<SceneFile>),
    Saved(SavedWorld, Box<Script>),
}

/// A description of one simulation, or one that was saved part way.
#[derive(Clone, Debug)]
pub struct Scene {
    source: Source,
    path: Option<PathBuf>,
    folders: Folders,
    remarks: Remarks,
}

impl Scene {
    /// The version of the JSON format that this release reads.
    pub const FORMAT: u32 = 1;

    /// A JSON Schema of that format, for editors. It has only the usual spelling of each key and word.
    pub const SCHEMA: &str = include_str!("../scene.schema.json");
    /// The largest file that is read, in bytes.
    pub const MAX_BYTES: u64 = 1 << 30;

    /// Reads a file of JSON, of SOFA's XML, or of a saved world. The files that it names are sought beside it.
    ///
    /// # Errors
    /// If it cannot be read, is too large, or is not a scene that Carom can run.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::read_searching(path, &[])
    }

    /// Likewise, with more folders in which to seek the files that it names.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn read_searching(path: impl AsRef<Path>, folders: &[PathBuf]) -> Result<Self, SceneError> {
        let path = path.as_ref();
        let folders = Folders::new(path.parent().map(Path::to_owned).into_iter().chain(folders.iter().cloned()));
        let read = files::read(path).and_then(|bytes| {
            if bytes.starts_with(&carom_events::RECORDING_SIGNATURE) {
                return Err(SceneError::malformed("this is a recording, which can be listed and viewed but not run"));
            }
            if SavedWorld::has_signature(&bytes) {
                return Self::from_saved(SavedWorld::from_bytes(&bytes)?);
            }
            let loose = files::decode_loosely(&bytes);
            match loose.trim_start().starts_with('<') {
                true => Self::of_sofa(&loose, folders),
                false => Self::of_json(&files::decode(&bytes)?, folders),
            }
        });
        Ok(Self { path: Some(path.to_owned()), ..read.map_err(|error| error.within(Some(path)))? })
    }

    /// Parses the text of a JSON scene. The files that it names are sought in the working folder.
    ///
    /// # Errors
    /// If it is not a scene, or is of another version of the format.
    pub fn from_json(text: &str) -> Result<Self, SceneError> {
        Self::of_json(text, Folders::new([PathBuf::new()]))
    }

    /// Likewise for a SOFA scene.
    ///
    /// # Errors
    /// If it is malformed, a file that it needs is missing, or it has more than rigid bodies.
    pub fn from_sofa(text: &str) -> Result<Self, SceneError> {
        Self::of_sofa(text, Folders::new([PathBuf::new()]))
    }

    /// One that goes on from a saved world, with what [`Run::save`] attached to it. With no such attachment it has no
    /// names, rules or actions, and its steps are 1/60 s.
    ///
    /// # Errors
    /// If that attachment is damaged, or is in a newer format.
    pub fn from_saved(saved: SavedWorld) -> Result<Self, SceneError> {
        let script = Box::new(Script::of(&saved)?);
        Ok(Self {
            source: Source::Saved(saved, script),
            path: None,
            folders: Folders::default(),
            remarks: Remarks::default(),
        })
    }

    fn of_json(text: &str, folders: Folders) -> Result<Self, SceneError> {
        let text = text.trim_start_matches('\u{FEFF}');
        let parsed = json::parse::<SceneFile>(text);
        // A newer file fails on its new keys, and its version is the better explanation.
        match parsed.as_ref().map_or_else(|_| json::format_of(text), |file| file.format) {
            Some(other) if other != u64::from(Self::FORMAT) => Err(SceneError::new(
                SceneErrorKind::Unsupported,
                format_args!("the scene is in format {other}, and this release of Carom reads format {}", Self::FORMAT),
            )),
            _ => parsed.map(|file| {
                let remarks = Remarks::of_json(&file);
                Self { source: Source::Described(Box::new(file)), path: None, folders, remarks }
            }),
        }
    }

    fn of_sofa(text: &str, folders: Folders) -> Result<Self, SceneError> {
        let (file, remarks) = sofa::read_scene(text, &folders)?;
        Ok(Self { source: Source::Described(Box::new(file)), path: None, folders, remarks })
    }

    /// What the file says of itself.
    pub fn about(&self) -> &str {
        match &self.source {
            Source::Described(file) => &file.about,
            Source::Saved(_, script) => &script.about,
        }
    }

    /// The collision stages that it asks for.
    pub fn pipeline(&self) -> &PipelineSettings {
        match &self.source {
            Source::Described(file) => &file.pipeline,
            Source::Saved(_, script) => &script.pipeline,
        }
    }

    /// The saved world that it goes on from, if it is one.
    pub fn saved_world(&self) -> Option<&SavedWorld> {
        if let Source::Saved(saved, _) = &self.source { Some(saved) } else { None }
    }

    /// The names of a SOFA scene's components that change no motion, and were passed over (rule P46).
    pub fn skipped(&self) -> impl ExactSizeIterator<Item = &str> {
        self.remarks.skipped.iter().map(String::as_str)
    }

    /// What it asks for and does not get, each with its line.
    pub fn warnings(&self) -> impl ExactSizeIterator<Item = &str> {
        self.remarks.warnings.iter().map(String::as_str)
    }

    /// Builds the scene's world. `builder` gives what a file does not, such as the threads.
    ///
    /// # Errors
    /// If a name is unknown or repeated, a mesh file is missing or faulty, or the world refuses a value.
    pub fn start(self, builder: WorldBuilder) -> Result<Run, SceneError> {
        let run = match self.source {
            Source::Described(file) => build::start(*file, &self.folders, builder),
            Source::Saved(saved, script) => script.resume(&saved, builder),
        };
        let mut run = run.map_err(|error| error.within(self.path.as_deref()))?;
        run.files = self.folders.found().iter().cloned().collect();
        Ok(run)
    }
}

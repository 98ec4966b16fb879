//! Reading a scene file.

use std::path::{Path, PathBuf};

use carom_world::WorldBuilder;

use crate::files::{self, Folders};
use crate::format::SceneFile;
use crate::{PipelineSettings, Run, SceneError, SceneErrorKind, build, json, sofa};

/// A description of one simulation.
#[derive(Clone, Debug)]
pub struct Scene {
    file: SceneFile,
    path: Option<PathBuf>,
    folders: Folders,
    remarks: sofa::Remarks,
}

impl Scene {
    /// The version of the JSON format that this release reads.
    pub const FORMAT: u32 = 1;

    /// The largest file that is read, in bytes.
    pub const MOST_BYTES: u64 = 1 << 30;

    /// Reads a file of JSON, or of SOFA's XML. The files that it names are sought beside it.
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
        let folders = Folders(path.parent().map(Path::to_owned).into_iter().chain(folders.iter().cloned()).collect());
        let read = files::read(path).and_then(|bytes| {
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
        Self::of_json(text, Folders(vec![PathBuf::new()]))
    }

    /// Likewise for a SOFA scene.
    ///
    /// # Errors
    /// If it is malformed, a file that it needs is missing, or it has more than rigid bodies.
    pub fn from_sofa(text: &str) -> Result<Self, SceneError> {
        Self::of_sofa(text, Folders(vec![PathBuf::new()]))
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
            _ => Ok(Self { file: parsed?, path: None, folders, remarks: sofa::Remarks::default() }),
        }
    }

    fn of_sofa(text: &str, folders: Folders) -> Result<Self, SceneError> {
        let (file, remarks) = sofa::read_scene(text, &folders)?;
        Ok(Self { file, path: None, folders, remarks })
    }

    /// What the file says of itself.
    pub fn about(&self) -> &str {
        &self.file.about
    }

    /// The collision stages that it asks for.
    pub fn pipeline(&self) -> &PipelineSettings {
        &self.file.pipeline
    }

    /// The names of a SOFA scene's components that change no motion, and were passed over (rule P46).
    pub fn skipped(&self) -> impl ExactSizeIterator<Item = &str> {
        self.remarks.skipped.iter().map(String::as_str)
    }

    /// What a SOFA scene asks for and does not get, each with its line.
    pub fn warnings(&self) -> impl ExactSizeIterator<Item = &str> {
        self.remarks.warnings.iter().map(String::as_str)
    }

    /// Builds the scene's world. `builder` gives what a file does not, such as the threads.
    ///
    /// # Errors
    /// If a name is unknown or repeated, a mesh file is missing or faulty, or the world refuses a value.
    pub fn start(self, builder: WorldBuilder) -> Result<Run, SceneError> {
        build::start(self.file, &self.folders, builder).map_err(|error| error.within(self.path.as_deref()))
    }
}

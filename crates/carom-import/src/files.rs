//! Finds and reads the files of a scene.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::{SceneError, SceneErrorKind};

/// The size of the largest file that is read, in bytes.
pub const MAX_BYTES: u64 = 1 << 30;

/// Reads a whole file of at most [`MAX_BYTES`].
pub fn read(path: &Path) -> Result<Vec<u8>, SceneError> {
    let file = File::open(path)?;
    if file.metadata()?.len() > MAX_BYTES { Err(too_large()) } else { read_from(file) }
}

/// The same from a pipe or a device, which has no length to check beforehand.
pub fn read_from(file: impl Read) -> Result<Vec<u8>, SceneError> {
    let mut bytes = Vec::new();
    if file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES { Err(too_large()) } else { Ok(bytes) }
}

fn too_large() -> SceneError {
    SceneError::invalid(format_args!("the file is over {MAX_BYTES} bytes long"))
}

/// Opens the files that a scene names, and remembers their paths.
pub(crate) struct FileLoader<'a> {
    /// Searched in order.
    folders: &'a [PathBuf],
    loaded: BTreeSet<PathBuf>,
}

impl<'a> FileLoader<'a> {
    pub(crate) fn new(folders: &'a [PathBuf]) -> Self {
        Self { folders, loaded: BTreeSet::new() }
    }

    /// Finds a file and parses it. A parse error names that file, and not the scene.
    pub(crate) fn load<T>(
        &mut self,
        name: &str,
        parse: impl FnOnce(&[u8]) -> Result<T, SceneError>,
    ) -> Result<T, SceneError> {
        self.load_path(&self.find(name)?, parse)
    }

    pub(crate) fn load_path<T>(
        &mut self,
        path: &Path,
        parse: impl FnOnce(&[u8]) -> Result<T, SceneError>,
    ) -> Result<T, SceneError> {
        self.loaded.insert(path.to_owned());
        read(path).and_then(|bytes| parse(&bytes)).map_err(|error| error.in_file(path))
    }

    pub(crate) fn into_loaded_paths(self) -> Vec<PathBuf> {
        self.loaded.into_iter().collect()
    }

    pub(crate) fn find(&self, name: &str) -> Result<PathBuf, SceneError> {
        // A scene that was written on Windows may separate folders with backslashes.
        let spellings = [name.to_owned(), name.replace('\\', "/")];
        let mut paths = self.folders.iter().flat_map(|folder| spellings.iter().map(|name| folder.join(name)));
        // Only regular files count: opening a pipe could wait for ever.
        paths.find(|path| path.is_file()).ok_or_else(|| {
            let folders =
                Vec::from_iter(self.folders.iter().map(|folder| format!("{:?}", Path::new(".").join(folder))));
            let folders = if folders.is_empty() { "any folder to search".into() } else { folders.join(" or ") };
            SceneError::new(SceneErrorKind::Io, format_args!("there is no file {name:?} in {folders}"))
        })
    }
}

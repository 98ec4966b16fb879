//! A file that takes the place of an old one only once it is whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[cfg(not(target_family = "wasm"))]
use atomic_write_file::AtomicWriteFile;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// The new contents of a file. The old ones stay until it is [committed](Self::commit), and for good if it is dropped.
///
/// On Linux it has no name until then, so a process that is killed leaves nothing behind. A symbolic link is followed and kept, and
/// so are the old file's permissions. A device or a pipe is written directly.
#[derive(Debug)]
pub struct Draft(Sink);

#[derive(Debug)]
enum Sink {
    Direct(File),
    #[cfg(not(target_family = "wasm"))]
    Replacing(AtomicWriteFile),
}

impl Draft {
    /// Starts one.
    ///
    /// # Errors
    /// If the old file is read-only, or no file can be made in its folder.
    pub fn create(path: &Path) -> io::Result<Self> {
        match fs::metadata(path) {
            // A rename would get round the old file's being read-only.
            Ok(old) if old.is_file() => drop(File::options().append(true).open(path)?),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            _ => return Self::in_place(path),
        }
        #[cfg(not(target_family = "wasm"))]
        return AtomicWriteFile::open(Self::destination(path)?).map(Sink::Replacing).map(Self);
        #[cfg(target_family = "wasm")]
        Self::in_place(path)
    }

    /// One that empties its file at once, and can be read as it grows.
    ///
    /// # Errors
    /// If the system refuses.
    pub fn in_place(path: &Path) -> io::Result<Self> {
        File::create(path).map(Sink::Direct).map(Self)
    }

    /// The full path of the file that would be written, at the end of any symbolic links. It need not exist.
    ///
    /// # Errors
    /// If its folder is missing, or the links go round in a loop.
    pub fn destination(path: &Path) -> io::Result<PathBuf> {
        let mut path = std::path::absolute(path)?;
        for _ in 0..MAX_LINKS {
            // `Path` ignores a final slash, and the system does not.
            let is_folder = path.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
            let (folder, name) =
                path.parent().zip(path.file_name()).filter(|_| !is_folder).ok_or(io::ErrorKind::IsADirectory)?;
            let folder = fs::canonicalize(folder)?;
            match fs::read_link(&path) {
                Ok(target) => path = folder.join(target),
                Err(_) => return Ok(folder.join(name)),
            }
        }
        Err(io::Error::other("its symbolic links go round in a loop"))
    }

    /// Puts it in the old file's place, once it is all on the disk.
    ///
    /// # Errors
    /// If the system refuses.
    pub fn commit(self) -> io::Result<()> {
        match self.0 {
            Sink::Direct(_) => Ok(()),
            #[cfg(not(target_family = "wasm"))]
            Sink::Replacing(file) => file.commit(),
        }
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.0 {
            Sink::Direct(file) => file.write(bytes),
            #[cfg(not(target_family = "wasm"))]
            Sink::Replacing(file) => file.write(bytes),
        }
    }

    /// It has no buffer.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

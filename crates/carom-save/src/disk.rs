//! Reading a file, and replacing one so that a crash leaves either the old or the new.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use crate::error::SaveError;
use crate::frame::{HEADER_LENGTH, Header};

/// The bytes of a saved world's file. Only the header is checked.
///
/// It reads the length that the header gives, and one byte more to show whether that is all. So a huge file of another
/// kind, or an endless device, costs nothing.
///
/// # Errors
/// If the file cannot be read, or as for [`format_of`](crate::format_of).
pub fn read_file(path: impl AsRef<Path>) -> Result<Vec<u8>, SaveError> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    (&file).take(HEADER_LENGTH as u64).read_to_end(&mut bytes)?;
    file.take(Header::parse(&bytes)?.file_length + 1 - HEADER_LENGTH as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Writes a new file beside the old one, and renames it over that once it is all on the disk.
///
/// A symbolic link is followed and kept, and so are the old file's permissions. A device or a pipe is written directly.
///
/// # Errors
/// If the file is read-only, or the system refuses. Any file that was there is then left whole.
pub fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), SaveError> {
    let path = &fs::canonicalize(&path).unwrap_or_else(|_| path.as_ref().to_owned());
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Ok(fs::write(path, bytes)?);
    }
    if old.is_some() {
        // A rename would get round the old file's being read-only.
        File::options().append(true).open(path)?;
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // `tempfile_in` would make a file that only its owner can read.
    let draft =
        tempfile::Builder::new().prefix(".carom-").suffix(".tmp").make_in(folder, |path| File::create_new(path))?;
    let (mut file, draft_path) = draft.into_parts();
    if let Some(old) = old {
        file.set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_all()?;
    drop(file);
    draft_path.persist(path).map_err(|refusal| refusal.error.into())
}

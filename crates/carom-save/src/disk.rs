//! Reading a file, and replacing one so that a crash leaves either the old or the new.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use crate::draft::Draft;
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

/// Writes a whole file through a [`Draft`].
///
/// # Errors
/// If the file is read-only, or the system refuses. Any file that was there is then left whole.
pub fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), SaveError> {
    let mut draft = Draft::create(path.as_ref())?;
    draft.write_all(bytes)?;
    Ok(draft.commit()?)
}

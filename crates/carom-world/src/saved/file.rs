//! The frame around a saved world's bytes, and its way to and from a disk. `docs/determinism.md` gives the layout.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

use carom_events::RECORDING_SIGNATURE;

use super::{SaveError, SavedWorld};

const SIGNATURE: &[u8; 8] = b"\x89CAROMW\n";
/// The signature, the format, the body's length and checksum, and the checksum of those.
const HEADER: usize = 28;

fn too_large() -> SaveError {
    SaveError::TooLarge { what: "bytes", limit: SavedWorld::MAX_BYTES }
}

/// Whether they begin with the signature, or with what is left of it after a cut or a little damage.
pub(super) fn has_signature(bytes: &[u8]) -> bool {
    let matching = bytes.iter().zip(SIGNATURE).filter(|(a, b)| a == b).count();
    (matching >= 6 || matching > 0 && matching == bytes.len()) && !bytes.starts_with(&RECORDING_SIGNATURE)
}

pub(super) fn framed(body: &[u8]) -> Result<Vec<u8>, SaveError> {
    if (HEADER + body.len()) as u64 > SavedWorld::MAX_BYTES {
        return Err(too_large());
    }
    let (format, length) = (SavedWorld::FORMAT.to_le_bytes(), (body.len() as u64).to_le_bytes());
    let start = [&SIGNATURE[..], &format, &length, &crc32fast::hash(body).to_le_bytes()].concat();
    Ok([&start[..], &crc32fast::hash(&start).to_le_bytes(), body].concat())
}

/// The length of the whole file, and the checksum of its body.
fn header(bytes: &[u8]) -> Result<(u64, u32), SaveError> {
    if !bytes.is_empty() && !has_signature(bytes) {
        return Err(SaveError::NotASavedWorld);
    }
    let cut_off = SaveError::CutOff { length: bytes.len() as u64, needed: HEADER as u64 };
    let header = bytes.first_chunk::<HEADER>().ok_or(cut_off)?;
    let word = |place: usize| u32::from_le_bytes(header.as_chunks().0[place]);
    if !header.starts_with(SIGNATURE) || crc32fast::hash(&header[..HEADER - 4]) != word(6) || word(2) == 0 {
        return Err(SaveError::damaged("its header fails its checksum"));
    }
    if word(2) > SavedWorld::FORMAT {
        return Err(SaveError::Newer(word(2)));
    }
    let length = (u64::from(word(4)) << 32 | u64::from(word(3))).saturating_add(HEADER as u64);
    if length > SavedWorld::MAX_BYTES { Err(too_large()) } else { Ok((length, word(5))) }
}

pub(super) fn unframed(bytes: &[u8]) -> Result<&[u8], SaveError> {
    let ((needed, checksum), length) = (header(bytes)?, bytes.len() as u64);
    match &bytes[HEADER..] {
        _ if length < needed => Err(SaveError::CutOff { length, needed }),
        _ if length > needed => Err(SaveError::damaged("there are bytes after its end")),
        body if crc32fast::hash(body) != checksum => Err(SaveError::damaged("it fails its checksum")),
        body => Ok(body),
    }
}

/// Reads no more than the header calls for, and one byte to tell whether that is all.
pub(super) fn read(path: &Path) -> Result<Vec<u8>, SaveError> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    (&file).take(HEADER as u64).read_to_end(&mut bytes)?;
    file.take(header(&bytes)?.0 + 1 - HEADER as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Writes a new file beside the old, and renames it over that once it is all on the disk.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    static WRITES: AtomicU32 = AtomicU32::new(0);
    // A link is followed and kept.
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, bytes);
    }
    if old.is_some() {
        // A rename would get round the old file's being read-only.
        File::options().append(true).open(path)?;
    }
    let (mut file, draft) = loop {
        let draft = path.with_file_name(format!(
            ".carom-{}-{}.tmp",
            std::process::id(),
            WRITES.fetch_add(1, Ordering::Relaxed)
        ));
        match File::create_new(&draft) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            file => break (file?, draft),
        }
    };
    let written = old.map_or(Ok(()), |old| file.set_permissions(old.permissions()));
    let written = written.and_then(|()| file.write_all(bytes)).and_then(|()| file.sync_all());
    drop(file);
    written.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| _ = fs::remove_file(&draft))
}

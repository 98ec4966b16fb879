//! The header that every format shares. Its numbers are little-endian.
//!
//! | bytes | holds |
//! | --- | --- |
//! | 8 | the signature |
//! | 4 | the format |
//! | 8, 4 | the body's length, and its CRC-32 |
//! | 4 | the CRC-32 of the 24 bytes before |

use crate::error::SaveError;
use crate::{FORMAT, MAX_BYTES};

const SIGNATURE: &[u8; 8] = b"\x89CAROMW\n";
/// It differs from a saved world's in one byte, and must not be taken for damage.
const RECORDING_SIGNATURE: &[u8; 8] = b"\x89CAROM\r\n";
pub(crate) const HEADER_LENGTH: usize = 28;

const TOO_LARGE: SaveError = SaveError::TooLarge { what: "bytes", limit: MAX_BYTES };

pub(crate) struct Header {
    format: u32,
    /// In bytes, with the header.
    pub(crate) file_length: u64,
    body_checksum: u32,
}

impl Header {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, SaveError> {
        if !bytes.is_empty() && !has_signature(bytes) {
            return Err(SaveError::NotASavedWorld);
        }
        let cut_off = SaveError::CutOff { length: bytes.len() as u64, needed: HEADER_LENGTH as u64 };
        let header = bytes.first_chunk::<HEADER_LENGTH>().ok_or(cut_off)?;
        let [format, length_low, length_high, body_checksum, checksum] =
            [2, 3, 4, 5, 6].map(|word| u32::from_le_bytes(header.as_chunks().0[word]));
        if !header.starts_with(SIGNATURE) || crc32fast::hash(&header[..HEADER_LENGTH - 4]) != checksum || format == 0 {
            return Err(SaveError::damaged("its header fails its checksum"));
        }
        if format > FORMAT {
            return Err(SaveError::Newer(format));
        }
        let file_length = (u64::from(length_high) << 32 | u64::from(length_low)).saturating_add(HEADER_LENGTH as u64);
        if file_length > MAX_BYTES { Err(TOO_LARGE) } else { Ok(Self { format, file_length, body_checksum }) }
    }
}

/// Whether some bytes begin as a saved world does, even one that is cut off or a little damaged.
pub fn has_signature(bytes: &[u8]) -> bool {
    let matching = bytes.iter().zip(SIGNATURE).filter(|(a, b)| a == b).count();
    (matching >= 6 || matching > 0 && matching == bytes.len()) && !bytes.starts_with(RECORDING_SIGNATURE)
}

/// The format of a saved world. Only its header is read.
///
/// # Errors
/// If the header is of something else, cut off or damaged, or tells of a newer format or too long a file.
pub fn format_of(bytes: &[u8]) -> Result<u32, SaveError> {
    Header::parse(bytes).map(|header| header.format)
}

/// The format and the body of a file whose length and checksums are right.
pub(crate) fn open(bytes: &[u8]) -> Result<(u32, &[u8]), SaveError> {
    let (Header { format, file_length: needed, body_checksum }, length) = (Header::parse(bytes)?, bytes.len() as u64);
    match &bytes[HEADER_LENGTH..] {
        _ if length < needed => Err(SaveError::CutOff { length, needed }),
        _ if length > needed => Err(SaveError::damaged("there are bytes after its end")),
        body if crc32fast::hash(body) != body_checksum => Err(SaveError::damaged("it fails its checksum")),
        body => Ok((format, body)),
    }
}

/// A file in the newest format, with the body that `append_body` appends.
pub(crate) fn seal(append_body: impl FnOnce(&mut Vec<u8>) -> Result<(), SaveError>) -> Result<Vec<u8>, SaveError> {
    let mut bytes = vec![0; HEADER_LENGTH];
    append_body(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(TOO_LARGE);
    }
    let (header, body) = bytes.split_at_mut(HEADER_LENGTH);
    let (length, body_checksum) = ((body.len() as u64).to_le_bytes(), crc32fast::hash(body).to_le_bytes());
    let start = [&SIGNATURE[..], &FORMAT.to_le_bytes(), &length, &body_checksum].concat();
    header.copy_from_slice(&[&start[..], &crc32fast::hash(&start).to_le_bytes()].concat());
    Ok(bytes)
}

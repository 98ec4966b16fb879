//! The framing of a recording: a signature, and then runs of bytes that each carry their own checksums.

use std::io::{self, Read, Write};

use super::DecodeError;
use super::events::check_format;
use super::wire::Source;
use crate::Events;

/// As in PNG, the first byte and the line ends show a file that was copied as text.
/// The bytes with which every recording starts.
pub const RECORDING_SIGNATURE: [u8; 8] = *b"\x89CAROM\r\n";
/// The kind, the payload's length, the payload's checksum, and the checksum of those three.
const HEAD: usize = 13;

pub(super) fn write_signature(writer: &mut impl Write) -> io::Result<()> {
    writer.write_all(&RECORDING_SIGNATURE)?;
    writer.write_all(&Events::FORMAT.to_le_bytes())
}

pub(super) fn write_frame(writer: &mut impl Write, kind: u8, payload: &[u8]) -> io::Result<()> {
    let length =
        u32::try_from(payload.len()).map_err(|_| io::Error::other("a step of over 4 GiB cannot be recorded"))?;
    let mut head = [kind; HEAD];
    head[1..5].copy_from_slice(&length.to_le_bytes());
    head[5..9].copy_from_slice(&crc32fast::hash(payload).to_le_bytes());
    let checksum = crc32fast::hash(&head[..9]);
    head[9..].copy_from_slice(&checksum.to_le_bytes());
    writer.write_all(&head)?;
    writer.write_all(payload)
}

#[derive(Debug)]
pub(super) struct FrameReader<R> {
    reader: R,
    offset: u64,
    bytes: Vec<u8>,
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

impl<R: Read> FrameReader<R> {
    pub(super) fn new(reader: R) -> Result<Self, DecodeError> {
        let mut frames = Self { reader, offset: 0, bytes: Vec::new() };
        let whole = frames.fill(RECORDING_SIGNATURE.len() + 4)?;
        if frames.bytes.is_empty()
            || frames.bytes.iter().zip(RECORDING_SIGNATURE).any(|(&found, expected)| found != expected)
        {
            return Err(DecodeError::NotARecording);
        }
        if !whole {
            return Err(DecodeError::CutOff { offset: 0 });
        }
        check_format(word(&frames.bytes, RECORDING_SIGNATURE.len()).into())?;
        Ok(frames)
    }

    /// The next frame's kind and payload.
    pub(super) fn next(&mut self) -> Result<(u8, Source<'_>), DecodeError> {
        let offset = self.offset;
        if !self.fill(HEAD)? {
            return Err(DecodeError::CutOff { offset });
        }
        if crc32fast::hash(&self.bytes[..9]) != word(&self.bytes, 9) {
            return Err(DecodeError::Damaged { offset, reason: "the head of a frame fails its checksum" });
        }
        let (kind, length, checksum) = (self.bytes[0], word(&self.bytes, 1), word(&self.bytes, 5));
        if !self.fill(length as usize)? {
            return Err(DecodeError::CutOff { offset });
        }
        if crc32fast::hash(&self.bytes) != checksum {
            return Err(DecodeError::Damaged { offset, reason: "a frame fails its checksum" });
        }
        Ok((kind, Source { rest: &self.bytes, offset: offset + HEAD as u64 }))
    }

    /// Reads up to `count` bytes, and says whether they were all there. The buffer grows only as they arrive.
    fn fill(&mut self, count: usize) -> io::Result<bool> {
        self.bytes.clear();
        self.offset += self.reader.by_ref().take(count as u64).read_to_end(&mut self.bytes)? as u64;
        Ok(self.bytes.len() == count)
    }
}

//! The framing of a recording: a signature, and then frames that each have a kind, a length and checksums.

use std::io::{self, Read, Write};

use crate::Events;
use crate::binary::codec::Decoder;
use crate::binary::error::DecodeError;
use crate::binary::events::check_format;

/// The bytes with which every recording starts. As in PNG, the first byte and the line ending are changed if the file
/// is copied as text, which is then noticed.
pub const RECORDING_SIGNATURE: [u8; 8] = *b"\x89CAROM\r\n";
/// A frame's header holds its kind, the payload's length, the payload's checksum, and the checksum of those three.
const FRAME_HEADER_LENGTH: usize = 13;

// The kinds of frame.
pub(super) const HEADER: u8 = 1;
pub(super) const STEP: u8 = 2;
pub(super) const END: u8 = 3;
pub(super) const ATTACHMENT: u8 = 4;

pub(super) fn write_signature(writer: &mut impl Write) -> io::Result<()> {
    writer.write_all(&RECORDING_SIGNATURE)?;
    writer.write_all(&Events::FORMAT.to_le_bytes())
}

pub(super) fn write_frame(writer: &mut impl Write, kind: u8, payload: &[u8]) -> io::Result<()> {
    let length =
        u32::try_from(payload.len()).map_err(|_| io::Error::other("a step of over 4 GiB cannot be recorded"))?;
    let mut header = [kind; FRAME_HEADER_LENGTH];
    header[1..5].copy_from_slice(&length.to_le_bytes());
    header[5..9].copy_from_slice(&crc32fast::hash(payload).to_le_bytes());
    let checksum = crc32fast::hash(&header[..9]);
    header[9..].copy_from_slice(&checksum.to_le_bytes());
    writer.write_all(&header)?;
    writer.write_all(payload)
}

#[derive(Debug)]
pub(super) struct FrameReader<R> {
    reader: R,
    offset: u64,
    bytes: Vec<u8>,
}

fn u32_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

impl<R: Read> FrameReader<R> {
    pub(super) fn new(reader: R) -> Result<Self, DecodeError> {
        let mut frames = Self { reader, offset: 0, bytes: Vec::new() };
        let is_complete = frames.fill(RECORDING_SIGNATURE.len() + 4)?;
        if frames.bytes.is_empty()
            || frames.bytes.iter().zip(RECORDING_SIGNATURE).any(|(&found, expected)| found != expected)
        {
            return Err(DecodeError::NotARecording);
        }
        if !is_complete {
            return Err(DecodeError::CutOff { offset: 0 });
        }
        check_format(u32_at(&frames.bytes, RECORDING_SIGNATURE.len()).into())?;
        Ok(frames)
    }

    /// The next frame's kind and payload.
    pub(super) fn next(&mut self) -> Result<(u8, Decoder<'_>), DecodeError> {
        let offset = self.offset;
        if !self.fill(FRAME_HEADER_LENGTH)? {
            return Err(DecodeError::CutOff { offset });
        }
        if crc32fast::hash(&self.bytes[..9]) != u32_at(&self.bytes, 9) {
            return Err(DecodeError::Damaged { offset, reason: "the head of a frame fails its checksum" });
        }
        let (kind, length, checksum) = (self.bytes[0], u32_at(&self.bytes, 1), u32_at(&self.bytes, 5));
        if !self.fill(length as usize)? {
            return Err(DecodeError::CutOff { offset });
        }
        if crc32fast::hash(&self.bytes) != checksum {
            return Err(DecodeError::Damaged { offset, reason: "a frame fails its checksum" });
        }
        Ok((kind, Decoder { rest: &self.bytes, offset: offset + FRAME_HEADER_LENGTH as u64 }))
    }

    /// Reads up to `count` bytes, and says whether they were all there. The buffer grows only as they arrive.
    fn fill(&mut self, count: usize) -> io::Result<bool> {
        self.bytes.clear();
        self.offset += self.reader.by_ref().take(count as u64).read_to_end(&mut self.bytes)? as u64;
        Ok(self.bytes.len() == count)
    }
}

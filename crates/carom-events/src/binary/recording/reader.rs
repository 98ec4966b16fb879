//! Reading a recording.

use std::collections::BTreeMap;
use std::io::Read;

use carom_core::Handle;

use super::frames::{ATTACHMENT, END, FrameReader, HEADER, STEP};
use super::header::Header;
use super::step::{BodyState, RecordedStep};
use crate::Events;
use crate::binary::codec::Decoder;
use crate::binary::error::DecodeError;

/// Reads a recording: every whole step, and then one error if it is damaged or cut off.
#[derive(Debug)]
pub struct RecordingReader<R> {
    frames: FrameReader<R>,
    header: Header,
    ended: bool,
}

impl<R: Read> RecordingReader<R> {
    /// Reads as far as the first step. Give it a buffered reader.
    ///
    /// # Errors
    /// If this is not a recording, is of another version, or its header is damaged or cut off.
    pub fn new(reader: R) -> Result<Self, DecodeError> {
        fn names<H: Handle + Ord>(
            decoder: &mut Decoder<'_>,
            names: &mut BTreeMap<H, String>,
        ) -> Result<(), DecodeError> {
            decoder.list(|decoder| {
                names.insert(decoder.handle()?, decoder.string()?);
                Ok(())
            })
        }
        let mut frames = FrameReader::new(reader)?;
        let (kind, mut decoder) = frames.next()?;
        if kind != HEADER {
            return Err(decoder.damaged("the first frame is not a header"));
        }
        let mut header = Header::new(decoder.reals::<1>()?[0]);
        names(&mut decoder, &mut header.bodies)?;
        names(&mut decoder, &mut header.shapes)?;
        names(&mut decoder, &mut header.joints)?;
        decoder.finish()?;
        Ok(Self { frames, header, ended: false })
    }

    /// What the recording says of its run.
    pub fn header(&self) -> &Header {
        &self.header
    }

    fn read_step(&mut self) -> Result<Option<RecordedStep>, DecodeError> {
        let mut attachments = Vec::new();
        loop {
            match self.frames.next()? {
                (STEP, decoder) => return decode_step(decoder, attachments).map(Some),
                (ATTACHMENT, decoder) => attachments.push(decoder.rest.to_vec()),
                (END, _) => return Ok(None),
                // A later release may add kinds of frame that this one can do without.
                _ => {}
            }
        }
    }
}

fn decode_step(mut decoder: Decoder<'_>, attachments: Vec<Vec<u8>>) -> Result<RecordedStep, DecodeError> {
    let (number, events, mut changed, mut removed) =
        (decoder.varint()?, Events::decode(&mut decoder)?, Vec::new(), Vec::new());
    decoder.list(|decoder| {
        let (id, position, rotation) = (decoder.handle()?, decoder.reals()?, decoder.reals()?);
        changed.push(BodyState {
            id,
            position,
            rotation,
            linear: decoder.reals()?,
            angular: decoder.reals()?,
            sleeping: decoder.boolean()?,
        });
        Ok(())
    })?;
    decoder.list(|decoder| decoder.handle().map(|id| removed.push(id)))?;
    decoder.finish().map(|()| RecordedStep { number, events, changed, removed, attachments })
}

impl<R: Read> Iterator for RecordingReader<R> {
    type Item = Result<RecordedStep, DecodeError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let step = self.read_step().transpose();
        self.ended = !matches!(step, Some(Ok(_)));
        step
    }
}

//! Writing a recording.

use std::collections::BTreeMap;
use std::io::{self, Write};

use carom_core::Handle;

use super::frames::{ATTACHMENT, END, HEADER, STEP, write_frame, write_signature};
use super::header::Header;
use super::step::BodyState;
use crate::Events;
use crate::binary::codec::Encoder;

/// Writes a recording. Each step is whole once it is written, so a run that dies leaves all that came before.
#[derive(Debug)]
pub struct RecordingWriter<W> {
    writer: W,
    payload: Vec<u8>,
    /// The states at the last step, sorted by handle. Only differences from these are written.
    last_states: Vec<BodyState>,
}

impl<W: Write> RecordingWriter<W> {
    /// Starts a recording.
    pub fn new(mut writer: W, header: &Header) -> io::Result<Self> {
        fn names<H: Handle>(encoder: &mut Encoder<'_>, names: &BTreeMap<H, String>) {
            encoder.list(names.iter(), |encoder, (&id, name)| {
                encoder.handle(id);
                encoder.string(name);
            });
        }
        let mut payload = Vec::new();
        let encoder = &mut Encoder(&mut payload);
        encoder.reals(&[header.timestep]);
        names(encoder, &header.bodies);
        names(encoder, &header.shapes);
        names(encoder, &header.joints);
        write_signature(&mut writer)?;
        write_frame(&mut writer, HEADER, &payload)?;
        Ok(Self { writer, payload, last_states: Vec::new() })
    }

    /// Writes a step. `states` has every body that the recording follows, or none if it is of events alone; only what
    /// has changed is stored.
    pub fn step(
        &mut self,
        number: u64,
        events: &Events,
        states: impl IntoIterator<Item = BodyState>,
    ) -> io::Result<()> {
        let mut states: Vec<BodyState> = states.into_iter().collect();
        states.sort_by_key(BodyState::id);
        let find = |list: &[BodyState], id| list.binary_search_by_key(&id, BodyState::id).ok().map(|at| list[at]);
        let changed: Vec<_> =
            states.iter().filter(|&&state| find(&self.last_states, state.id) != Some(state)).collect();
        let removed: Vec<_> = self.last_states.iter().filter(|state| find(&states, state.id).is_none()).collect();

        self.payload.clear();
        let encoder = &mut Encoder(&mut self.payload);
        encoder.varint(number);
        events.encode(encoder);
        encoder.list(changed.into_iter(), |encoder, state| {
            encoder.handle(state.id);
            encoder.reals(&state.position);
            encoder.reals(&state.rotation);
            encoder.reals([state.linear, state.angular].as_flattened());
            encoder.varint(state.sleeping);
        });
        encoder.list(removed.into_iter(), |encoder, state| encoder.handle(state.id));
        write_frame(&mut self.writer, STEP, &self.payload)?;
        self.last_states = states;
        Ok(())
    }

    /// Writes bytes of the caller's own, which are read with the next step. Start them with a name, so that readers
    /// can tell theirs from others'.
    pub fn attach(&mut self, bytes: &[u8]) -> io::Result<()> {
        write_frame(&mut self.writer, ATTACHMENT, bytes)
    }

    /// Flushes the underlying writer.
    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }

    /// Marks the end, without which a reader says that the recording is cut off, and gives the writer back, flushed.
    pub fn finish(mut self) -> io::Result<W> {
        write_frame(&mut self.writer, END, &[])?;
        self.flush().map(|()| self.writer)
    }
}

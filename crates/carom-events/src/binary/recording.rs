//! A run's events and states, written and read one step at a time.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};

use carom_core::{BodyId, Handle, JointId, ShapeId};
use carom_math::{Pose, Real, Vec3};

use super::DecodeError;
use super::frames::{FrameReader, write_frame, write_signature};
use super::wire::{Sink, Source};
use crate::Events;
use crate::extra::pose_of;

const HEADER: u8 = 1;
const STEP: u8 = 2;
const END: u8 = 3;
const ATTACHMENT: u8 = 4;

/// What a recording says of its run before the first step.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Header {
    timestep: Real,
    bodies: BTreeMap<BodyId, String>,
    shapes: BTreeMap<ShapeId, String>,
    joints: BTreeMap<JointId, String>,
}

impl Header {
    /// For a run whose steps are this many seconds long, with no names.
    pub fn new(timestep: Real) -> Self {
        Self { timestep, bodies: BTreeMap::new(), shapes: BTreeMap::new(), joints: BTreeMap::new() }
    }

    /// Adds names for bodies.
    pub fn name_bodies(mut self, names: impl IntoIterator<Item = (BodyId, impl Into<String>)>) -> Self {
        self.bodies.extend(names.into_iter().map(|(id, name)| (id, name.into())));
        self
    }

    /// Adds names for shapes.
    pub fn name_shapes(mut self, names: impl IntoIterator<Item = (ShapeId, impl Into<String>)>) -> Self {
        self.shapes.extend(names.into_iter().map(|(id, name)| (id, name.into())));
        self
    }

    /// Adds names for joints.
    pub fn name_joints(mut self, names: impl IntoIterator<Item = (JointId, impl Into<String>)>) -> Self {
        self.joints.extend(names.into_iter().map(|(id, name)| (id, name.into())));
        self
    }

    /// The length of a step, in seconds.
    pub fn timestep(&self) -> Real {
        self.timestep
    }

    /// The name of a body, if it has one.
    pub fn body_name(&self, id: BodyId) -> Option<&str> {
        self.bodies.get(&id).map(String::as_str)
    }

    /// The name of a shape, if it has one.
    pub fn shape_name(&self, id: ShapeId) -> Option<&str> {
        self.shapes.get(&id).map(String::as_str)
    }

    /// The name of a joint, if it has one.
    pub fn joint_name(&self, id: JointId) -> Option<&str> {
        self.joints.get(&id).map(String::as_str)
    }

    /// The bodies that have names.
    pub fn bodies(&self) -> impl Iterator<Item = (BodyId, &str)> {
        self.bodies.iter().map(|(&id, name)| (id, name.as_str()))
    }

    /// The shapes that have names.
    pub fn shapes(&self) -> impl Iterator<Item = (ShapeId, &str)> {
        self.shapes.iter().map(|(&id, name)| (id, name.as_str()))
    }
}

/// A body after a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyState {
    id: BodyId,
    position: [Real; 3],
    rotation: [Real; 4],
    linear: [Real; 3],
    angular: [Real; 3],
    sleeping: bool,
}

impl BodyState {
    /// From its parts.
    pub fn new(id: BodyId, pose: Pose, linear_velocity: Vec3, angular_velocity: Vec3, sleeping: bool) -> Self {
        let (position, rotation) = (pose.translation.vector.into(), pose.rotation.coords.into());
        Self { id, position, rotation, linear: linear_velocity.into(), angular: angular_velocity.into(), sleeping }
    }

    /// The body.
    pub fn id(&self) -> BodyId {
        self.id
    }

    /// Its own frame, in the world.
    pub fn pose(&self) -> Pose {
        pose_of(self.position, self.rotation)
    }

    /// Of its centre of mass, in m/s.
    pub fn linear_velocity(&self) -> Vec3 {
        self.linear.into()
    }

    /// In rad/s.
    pub fn angular_velocity(&self) -> Vec3 {
        self.angular.into()
    }

    /// Whether it is asleep.
    pub fn is_sleeping(&self) -> bool {
        self.sleeping
    }
}

/// One step of a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordedStep {
    number: u64,
    events: Events,
    changed: Vec<BodyState>,
    removed: Vec<BodyId>,
    attachments: Vec<Vec<u8>>,
}

impl RecordedStep {
    /// The number that the writer gave it.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// What it reported.
    pub fn events(&self) -> &Events {
        &self.events
    }

    /// The bodies that are new or have changed since the step before. The rest are as they were.
    pub fn changed(&self) -> &[BodyState] {
        &self.changed
    }

    /// The bodies that have gone since the step before.
    pub fn removed(&self) -> &[BodyId] {
        &self.removed
    }

    /// What was [attached](RecordingWriter::attach) since the step before.
    pub fn attachments(&self) -> impl Iterator<Item = &[u8]> {
        self.attachments.iter().map(Vec::as_slice)
    }
}

/// Writes a recording. Each step is whole once it is written, so a run that dies leaves all that came before.
#[derive(Debug)]
pub struct RecordingWriter<W> {
    writer: W,
    payload: Vec<u8>,
    /// What a reader knows by now, in the order of the handles.
    known: Vec<BodyState>,
}

impl<W: Write> RecordingWriter<W> {
    /// Starts a recording.
    pub fn new(mut writer: W, header: &Header) -> io::Result<Self> {
        fn names<H: Handle>(sink: &mut Sink<'_>, names: &BTreeMap<H, String>) {
            sink.list(names.iter(), |sink, (&id, name)| {
                sink.handle(id);
                sink.text(name);
            });
        }
        let mut payload = Vec::new();
        let sink = &mut Sink(&mut payload);
        sink.reals(&[header.timestep]);
        names(sink, &header.bodies);
        names(sink, &header.shapes);
        names(sink, &header.joints);
        write_signature(&mut writer)?;
        write_frame(&mut writer, HEADER, &payload)?;
        Ok(Self { writer, payload, known: Vec::new() })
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
        let changed: Vec<_> = states.iter().filter(|&&state| find(&self.known, state.id) != Some(state)).collect();
        let removed: Vec<_> = self.known.iter().filter(|state| find(&states, state.id).is_none()).collect();

        self.payload.clear();
        let sink = &mut Sink(&mut self.payload);
        sink.number(number);
        events.encode(sink);
        sink.list(changed.into_iter(), |sink, state| {
            sink.handle(state.id);
            sink.reals(&state.position);
            sink.reals(&state.rotation);
            sink.reals([state.linear, state.angular].as_flattened());
            sink.number(state.sleeping);
        });
        sink.list(removed.into_iter(), |sink, state| sink.handle(state.id));
        write_frame(&mut self.writer, STEP, &self.payload)?;
        self.known = states;
        Ok(())
    }

    /// Writes bytes of the caller's own, which are read with the next step. Start them with a name, so that readers
    /// can tell theirs from others'.
    pub fn attach(&mut self, bytes: &[u8]) -> io::Result<()> {
        write_frame(&mut self.writer, ATTACHMENT, bytes)
    }

    /// Sends on what the writer has buffered.
    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }

    /// Marks the end, without which a reader says that the recording is cut off, and gives the writer back, flushed.
    pub fn finish(mut self) -> io::Result<W> {
        write_frame(&mut self.writer, END, &[])?;
        self.flush().map(|()| self.writer)
    }
}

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
        fn names<H: Handle + Ord>(source: &mut Source<'_>, names: &mut BTreeMap<H, String>) -> Result<(), DecodeError> {
            source.list(|source| {
                names.insert(source.handle()?, source.text()?);
                Ok(())
            })
        }
        let mut frames = FrameReader::new(reader)?;
        let (kind, mut source) = frames.next()?;
        if kind != HEADER {
            return Err(source.damaged("the first frame is not a header"));
        }
        let mut header = Header::new(source.reals::<1>()?[0]);
        names(&mut source, &mut header.bodies)?;
        names(&mut source, &mut header.shapes)?;
        names(&mut source, &mut header.joints)?;
        source.finish()?;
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
                (STEP, source) => return decode_step(source, attachments).map(Some),
                (ATTACHMENT, source) => attachments.push(source.rest.to_vec()),
                (END, _) => return Ok(None),
                // A later release may add kinds of frame that this one can do without.
                _ => {}
            }
        }
    }
}

fn decode_step(mut source: Source<'_>, attachments: Vec<Vec<u8>>) -> Result<RecordedStep, DecodeError> {
    let (number, events, mut changed, mut removed) =
        (source.number()?, Events::decode(&mut source)?, Vec::new(), Vec::new());
    source.list(|source| {
        let (id, position, rotation) = (source.handle()?, source.reals()?, source.reals()?);
        changed.push(BodyState {
            id,
            position,
            rotation,
            linear: source.reals()?,
            angular: source.reals()?,
            sleeping: source.switch()?,
        });
        Ok(())
    })?;
    source.list(|source| source.handle().map(|id| removed.push(id)))?;
    source.finish().map(|()| RecordedStep { number, events, changed, removed, attachments })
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

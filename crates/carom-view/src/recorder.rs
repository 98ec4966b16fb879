//! Recording a world with its shapes.

use std::io::{self, Write};

use carom_core::BodyId;
use carom_events::{Header, RecordingWriter};
use carom_geometry::Geometry;
use carom_math::{Pose, Real};
use carom_world::World;

use crate::attachment;
use crate::changes::WorldTracker;

/// Writes a recording that holds a world's shapes and joints as well as its states and events, so that it can be replayed.
#[derive(Debug)]
pub struct Recorder<W> {
    writer: RecordingWriter<W>,
    tracker: WorldTracker,
}

impl<W: Write> Recorder<W> {
    /// Starts a recording.
    pub fn new(writer: W, header: &Header) -> io::Result<Self> {
        Ok(Self { writer: RecordingWriter::new(writer, header)?, tracker: WorldTracker::default() })
    }

    /// Records a [visual](crate::Replay::add_visual) with the next step.
    pub fn add_visual(&mut self, body: BodyId, pose: Pose, geometry: &Geometry, colour: Option<[Real; 4]>) {
        self.tracker.add_visual(body, pose, geometry, colour);
    }

    /// Writes and flushes a world as it is now, with its last events.
    pub fn step(&mut self, number: u64, world: &World) -> io::Result<()> {
        let changes = self.tracker.update(world);
        if !changes.is_empty() {
            self.writer.attach(&attachment::encode(changes).map_err(io::Error::other)?)?;
        }
        self.writer.step(number, world.events(), world.bodies().map(|body| body.state()))?;
        self.writer.flush()
    }

    /// Marks the end, and gives the writer back.
    pub fn finish(self) -> io::Result<W> {
        self.writer.finish()
    }
}

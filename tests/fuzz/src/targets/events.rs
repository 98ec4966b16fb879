//! The events of one step, and whole recordings.

use std::io;
use std::path::Path;

use carom::Events;
use carom::events::{Header, RecordingReader};
use carom::prelude::*;
use carom::scene::TraceWriter;
use carom::view::{Recorder, Replay};

use super::support::{Outcome, sample_files};

/// A recording starts with its signature and its format.
const PREAMBLE_BYTES: usize = 12;

pub(super) fn recording_seeds(root: &Path) -> Vec<Vec<u8>> {
    sample_files(root, &["tests/stored"], "carom").into_iter().chain([fresh_recording()]).collect()
}

/// As this release writes one, with a joint, a height field and a visual.
fn fresh_recording() -> Vec<u8> {
    let mut world = World::new();
    let field = HeightField::new(vec![0.0; 6], 3, [2.0; 2]).unwrap().with_holes([[0, 0]]).unwrap();
    let bodies =
        [Body::fixed().shape(Shape::new(field)), Body::dynamic().position([0.0, 0.1, 1.0]).shape(Shape::sphere(0.1))];
    let [ground, ball] = bodies.map(|body| world.add_body(body).unwrap());
    world.add_joint(Joint::distance(ground, ball)).unwrap();
    let mut recorder = Recorder::new(Vec::new(), &Header::new(0.01)).unwrap();
    recorder.add_visual(ball, Pose::identity(), &Geometry::Cone { radius: 0.1, half_height: 0.1 }, None);
    for step in 0..3 {
        recorder.step(step, &world).unwrap();
        world.step(0.01).unwrap();
    }
    recorder.finish().unwrap()
}

pub(super) fn event_seeds(root: &Path) -> Vec<Vec<u8>> {
    let recordings = recording_seeds(root);
    let steps = recordings.iter().flat_map(|bytes| RecordingReader::new(&bytes[..]).unwrap());
    steps.map(|step| step.unwrap().events().to_bytes()).collect()
}

pub(super) fn run_events(bytes: &[u8]) -> Outcome {
    check_events(&Events::from_bytes(bytes)?);
    Ok(())
}

pub(super) fn run_recording(bytes: &[u8]) -> Outcome {
    let mut bytes = bytes.to_vec();
    fix_checksums(&mut bytes);
    let mut reader = RecordingReader::new(&bytes[..])?;
    let mut replay = Replay::new("", reader.header().clone());
    let outcome = reader.try_for_each(|step| -> Outcome {
        let step = step?;
        check_events(step.events());
        Ok(replay.add_recorded(&step)?)
    });
    replay.write(io::sink()).unwrap();
    outcome
}

/// Events that were accepted must survive encoding, split in two by a filter with none lost, and make a trace.
fn check_events(events: &Events) {
    let bytes = events.to_bytes();
    assert_eq!(Events::from_bytes(&bytes).unwrap().to_bytes(), bytes);

    let count = |parity| {
        let part = events.filtered(|_, entry| entry.points().len() % 2 == parity, |_| parity == 0, |_| parity == 1);
        Events::from_bytes(&part.to_bytes()).unwrap().count()
    };
    assert_eq!(count(0) + count(1), events.count());
    TraceWriter::new(io::sink()).events(1, events, &Header::new(1.0)).unwrap();
}

/// Makes each frame's checksums fit, so that a mutation reaches the decoder behind them. A frame starts with its type,
/// its payload's length, its payload's CRC-32, and the CRC-32 of those nine bytes.
fn fix_checksums(bytes: &mut [u8]) {
    let mut rest = bytes.get_mut(PREAMBLE_BYTES..).unwrap_or_default();
    while let Some((head, after)) = rest.split_first_chunk_mut::<13>()
        && let Some((payload, after)) =
            after.split_at_mut_checked(u32::from_le_bytes([head[1], head[2], head[3], head[4]]) as usize)
    {
        head[5..9].copy_from_slice(&crc32fast::hash(payload).to_le_bytes());
        let checksum = crc32fast::hash(&head[..9]);
        head[9..].copy_from_slice(&checksum.to_le_bytes());
        rest = after;
    }
}

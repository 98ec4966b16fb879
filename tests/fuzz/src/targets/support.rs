//! What the targets share.

use std::path::Path;
use std::{fs, io};

use carom::World;
use carom::scene::{Run, TraceWriter};

/// Whether an input was accepted.
pub type Outcome = Result<(), Box<dyn std::error::Error>>;

/// libFuzzer makes inputs as long as its longest seed, and long ones are slow.
const MAX_SEED_BYTES: usize = 16_000;

/// The small files with an extension in some folders of the repository, in the order of their paths.
pub(super) fn sample_files(root: &Path, folders: &[&str], extension: &str) -> Vec<Vec<u8>> {
    let entries = folders.iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.sort();
    paths.iter().map(|path| fs::read(path).unwrap()).filter(|bytes| bytes.len() <= MAX_SEED_BYTES).collect()
}

/// Takes three steps, and writes their trace.
pub(super) fn step_and_trace(run: &mut Run) -> Outcome {
    let mut trace = TraceWriter::new(io::sink());
    for _ in 0..3 {
        run.step()?;
        trace.events(run.steps_done(), run.world().events(), run).and_then(|()| trace.state(run)).unwrap();
        assert_finite(run.world());
    }
    Ok(())
}

pub(super) fn assert_finite(world: &World) {
    for body in world.bodies() {
        let state = [body.position(), body.rotation().imag(), body.linear_velocity(), body.angular_velocity()];
        assert!(state.iter().flatten().all(|number| number.is_finite()), "{} has {state:?}", body.id());
    }
}

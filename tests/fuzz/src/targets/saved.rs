//! Saved worlds, with the scripts that scenes attach to them.

use std::path::Path;

use carom::scene::{Run, Scene};
use carom::{SavedWorld, World};

use super::support::{Outcome, sample_files, step_and_trace};

/// The signature, the format, the body's length and CRC-32, and the CRC-32 of all those.
const HEADER_BYTES: usize = 28;

/// The stored worlds, and each saved afresh in the newest format. One that needs its user's code cannot be run.
pub(super) fn seeds(root: &Path) -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for stored in
        sample_files(root, &["tests/stored", "tests/stored/worlds", "crates/carom-scene/tests/stored"], "world")
    {
        match open(&stored) {
            Ok(run) => seeds.extend([stored, run.save().unwrap().to_bytes().unwrap()]),
            Err(error) => assert!(error.to_string().contains("of its user's own"), "{error}"),
        }
    }
    for robot in ["arm.json", "crawler.xml"] {
        let run = Scene::read(root.join("docs/scenes").join(robot)).unwrap().start(World::builder()).unwrap();
        seeds.push(run.save().unwrap().to_bytes().unwrap());
    }
    seeds
}

/// A world that opens must step, and then be saved and open again as it was.
pub(super) fn run(bytes: &[u8]) -> Outcome {
    let mut bytes = bytes.to_vec();
    fix_header(&mut bytes);
    let mut run = open(&bytes)?;
    step_and_trace(&mut run)?;
    let reopened = open(&run.save().unwrap().to_bytes().unwrap()).unwrap();
    assert_eq!(reopened.world().state_hash(), run.world().state_hash());
    Ok(())
}

fn open(bytes: &[u8]) -> Result<Run, Box<dyn std::error::Error>> {
    Ok(Scene::from_saved(SavedWorld::from_bytes(bytes)?)?.start(World::builder())?)
}

/// Makes the length and the checksums fit, so that a mutation reaches the decoder behind them.
fn fix_header(bytes: &mut [u8]) {
    let Some((header, body)) = bytes.split_first_chunk_mut::<HEADER_BYTES>() else { return };
    header[12..20].copy_from_slice(&(body.len() as u64).to_le_bytes());
    header[20..24].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
    let checksum = crc32fast::hash(&header[..24]);
    header[24..].copy_from_slice(&checksum.to_le_bytes());
}

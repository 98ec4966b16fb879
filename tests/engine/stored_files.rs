//! What users have stored opens whole. The files are in `tests/stored`.

use std::path::{Path, PathBuf};

use carom::Events;
use carom::events::RecordingReader;
use carom::scene::Scene;
use carom::view::Replay;

use crate::support::*;

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("stored").join(name)
}

#[test]
fn a_scene_of_format_1_runs() {
    let mut run = Scene::read(stored("scene-1.json")).unwrap().start(World::builder()).unwrap();
    assert_eq!((run.world().body_count(), run.world().joints().count(), run.steps_planned()), (10, 3, 30));
    (0..30).for_each(|_| _ = run.step().unwrap());
    assert_eq!((run.world().body_count(), run.world().joints().count()), (9, 2));
}

#[test]
fn a_recording_and_a_saved_world_of_format_1_hold_the_same_run() {
    let bytes = std::fs::read(stored("recording-1.carom")).unwrap();
    let reader = RecordingReader::new(&bytes[..]).unwrap();
    let (header, steps) = (reader.header().clone(), Vec::from_iter(reader.map(Result::unwrap)));
    let mut replay = Replay::new("", header.clone());
    steps.iter().for_each(|step| replay.add_recorded(step).unwrap());
    assert_eq!(
        Vec::from_iter(steps.iter().filter(|step| step.attachments().count() > 0).map(|step| step.number())),
        [0, 8]
    );
    assert_eq!(steps[1].events(), &Events::from_bytes(&std::fs::read(stored("events-1.bin")).unwrap()).unwrap());

    let mut run = Scene::read(stored("saved-1.world")).unwrap().start(World::builder()).unwrap();
    assert_eq!((run.steps_done(), steps.len()), (12, 13));
    for (id, name) in header.bodies() {
        let last = steps.iter().flat_map(|step| step.changed()).rfind(|state| state.id() == id);
        assert_eq!(Some(&run.world().body(run.body(name).unwrap()).unwrap().state()), last, "{name}");
    }
    assert!(run.world().joint(run.joint("wrist").unwrap()).is_ok());
    (12..20).for_each(|_| _ = run.step().unwrap());
    assert!(run.world().body(run.body("can").unwrap()).is_err());
}

#[test]
fn events_of_format_1_are_the_same_in_both_forms() {
    let from_bytes = Events::from_bytes(&std::fs::read(stored("events-1.bin")).unwrap()).unwrap();
    let from_text: Events = serde_json::from_slice(&std::fs::read(stored("events-1.serde")).unwrap()).unwrap();
    assert!(from_bytes == from_text && from_bytes.count() > 2);
}

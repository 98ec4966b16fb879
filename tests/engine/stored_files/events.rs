//! Stored events and recordings.

use carom::Events;
use carom::events::{Header, JointEnding, RecordedStep, RecordingReader};
use carom::scene::Scene;
use carom::view::{Recorder, Replay};

use super::{assert_reads_as, bytes_of, inputs, readings, stored, worlds};
use crate::support::*;

fn recording(name: &str) -> (Header, Vec<RecordedStep>) {
    let bytes = bytes_of(&format!("{name}-1.carom"));
    let reader = RecordingReader::new(&bytes[..]).unwrap();
    (reader.header().clone(), reader.map(Result::unwrap).collect())
}

fn page(replay: &Replay) -> Vec<u8> {
    let mut page = Vec::new();
    replay.write(&mut page).unwrap();
    page
}

#[test]
fn every_getter_of_a_recording_gives_what_was_stored() {
    for name in ["recording", "shapes", "all-events"] {
        let (header, steps) = recording(name);
        assert_reads_as(&format!("{name}.carom"), name, &readings::of_recording(&header, &steps));
        let mut replay = Replay::new("", header);
        steps.iter().for_each(|step| replay.add_recorded(step).unwrap());
    }
    assert!(recording("all-events").1[2].attachments().eq([b"score: 3"]));
}

/// The elements of a page that hold its bodies' states and their shapes. Version 1 has no gravity, and a height field is a mesh in it.
fn bodies_and_shapes(replay: &Replay) -> Vec<String> {
    let page = String::from_utf8(page(replay)).unwrap();
    let table = |name| page.lines().find(|line| line.contains(&format!(r#"id="{name}-table""#))).unwrap().to_owned();
    ["keys", "shapes"].map(table).into()
}

#[test]
fn a_recording_of_every_shape_is_drawn_as_its_world_is() {
    let (header, steps) = recording("shapes");
    let mut recorded = Replay::new("", header.clone());
    steps.iter().for_each(|step| recorded.add_recorded(step).unwrap());
    for (label, mut world) in worlds::forms("shapes") {
        let mut live = Replay::new("", header.clone());
        let mut recorder = Recorder::new(Vec::new(), &header).unwrap();
        live.add_world(0, &world).unwrap();
        recorder.step(0, &world).unwrap();
        inputs::reshape(&mut world);
        live.add_world(1, &world).unwrap();
        recorder.step(1, &world).unwrap();
        assert!(bodies_and_shapes(&live) == bodies_and_shapes(&recorded), "{label}");

        let (bytes, mut afresh) = (recorder.finish().unwrap(), Replay::new("", header.clone()));
        RecordingReader::new(&bytes[..]).unwrap().for_each(|step| afresh.add_recorded(&step.unwrap()).unwrap());
        assert!(page(&live) == page(&afresh), "{label}");
    }
}

#[test]
fn every_getter_of_events_gives_what_was_stored_in_either_form() {
    let from_bytes = Events::from_bytes(&bytes_of("all-events-1.bin")).unwrap();
    let from_text: Events = serde_json::from_slice(&bytes_of("all-events-1.serde")).unwrap();
    assert_eq!(from_bytes, from_text);
    assert_reads_as("all-events", "events", &readings::of_events(&from_bytes));
}

#[test]
fn events_are_written_as_they_were_while_their_format_is_1() {
    let events = Events::from_bytes(&bytes_of("all-events-1.bin")).unwrap();
    if Events::FORMAT == 1 {
        assert!(events.to_bytes() == bytes_of("all-events-1.bin"));
        assert!(serde_json::to_vec(&events).unwrap() == bytes_of("all-events-1.serde"));
    }
}

#[test]
fn the_stored_events_have_every_flag_and_item_of_format_1() {
    let events = Events::from_bytes(&bytes_of("all-events-1.bin")).unwrap();
    let entries = || events.contacts().flat_map(|report| report.entries());
    assert_eq!(events.contacts().fold(0, |all, report| all | report.flags().bits()), 0b11);
    assert_eq!(entries().fold(0, |all, entry| all | entry.events().bits()), 0x1fc);
    assert_eq!(entries().fold(0, |all, entry| all | entry.flags().bits()), 0b1111);
    assert_eq!(events.contacts().flat_map(|report| report.items()).fold(0, |all, item| all | 1 << item.tag()), 0b1111);
    assert!(entries().flat_map(|entry| entry.points()).any(|point| point.triangles() != [None; 2]));
    assert!(entries().any(|entry| entry.anchors().len() == 2));
    assert_eq!(events.triggers().iter().fold(0, |all, event| all | event.flags().bits()), 0b11);
    let endings = events.joints().iter().map(|event| event.ending());
    assert!(endings.eq([JointEnding::Broke, JointEnding::BodyRemoved]));
}

#[test]
fn a_recording_and_a_saved_world_of_format_1_hold_the_same_run() {
    let (header, steps) = recording("recording");
    assert_eq!(
        Vec::from_iter(steps.iter().filter(|step| step.attachments().count() > 0).map(|step| step.number())),
        [0, 8]
    );
    assert_eq!(steps[1].events(), &Events::from_bytes(&bytes_of("events-1.bin")).unwrap());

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
    let from_bytes = Events::from_bytes(&bytes_of("events-1.bin")).unwrap();
    let from_text: Events = serde_json::from_slice(&bytes_of("events-1.serde")).unwrap();
    assert!(from_bytes == from_text && from_bytes.count() > 2);
}

use carom_filter::PairFlags;
use carom_world::{SavedWorld, World};
use serde_json::json;

use super::*;
use crate::Scene;

const STORED: [&[u8]; 2] = [
    include_bytes!("../../tests/stored/every-action-1.world"),
    include_bytes!("../../tests/stored/every-action-2.world"),
];

/// What the stored worlds were made from, at the step at which they were saved.
fn fresh_run() -> crate::Run {
    let scene = Scene::from_json(include_str!("../../tests/stored/every-action.json")).unwrap();
    let mut run = scene.start(World::builder()).unwrap();
    let touches = PairFlags::NOTIFY_TOUCH_FOUND | PairFlags::NOTIFY_TOUCH_PERSISTS | PairFlags::NOTIFY_TOUCH_LOST;
    let details = PairFlags::NOTIFY_TOUCH_CCD | PairFlags::NOTIFY_CONTACT_POINTS | PairFlags::CONTACT_EVENT_POSE;
    run.report_all(touches | details).unwrap();
    run.step().unwrap();
    run
}

fn version_2(script: serde_json::Value) -> Vec<u8> {
    [TAG, &[2], &rmp_serde::to_vec_named(&script).unwrap()].concat()
}

#[test]
fn every_stored_version_gives_the_script_that_was_saved() {
    // Names are compared through their lists, since they also hold a hash map.
    let describe = |script: &Script| {
        let mut pipeline = script.pipeline.0.clone();
        pipeline.line = 0;
        let names = (Vec::from_iter(script.names.body_and_shape_names()), Vec::from_iter(script.names.named_joints()));
        let Script { about, timeline, timestep, steps_planned, steps_done, .. } = script;
        format!("{about} {names:?} {timeline:?} {pipeline:?} {timestep} {steps_planned} {steps_done}")
    };
    let run = fresh_run();
    let stored = STORED.map(|bytes| SavedWorld::from_bytes(bytes).unwrap());
    for world in stored.into_iter().chain([run.save().unwrap()]) {
        assert_eq!(describe(&decode(world.attachment()).unwrap()), describe(&run.script));
        let mut resumed = Scene::from_saved(world).unwrap().start(World::builder()).unwrap();
        (1..12).for_each(|_| _ = resumed.step().unwrap());
        assert_eq!(resumed.world().body_count(), 2);
    }
}

#[test]
fn a_file_that_was_written_before_a_field_was_added_gets_its_default() {
    let script = decode(&version_2(json!({
        "timestep": 0.5,
        "rules": { "list": [{ "modify": { "ignore": true } }] },
        "actions": [{ "step": 3, "edit": { "SetPose": { "body": [0, 0] } } }],
    })));
    let script = script.unwrap();
    assert_eq!((script.timestep, script.steps_done, script.timeline.pending.len()), (0.5, 0, 1));
    assert!(script.timeline.rules.unwrap().list()[0].modify.is_some_and(|modify| modify.one_way.is_none()));
}

#[test]
fn an_action_or_a_field_of_a_later_release_is_refused_as_newer() {
    let later = [
        version_2(json!({ "timestep": 0.5, "actions": [{ "step": 3, "edit": { "Explode": { "body": [0, 0] } } }] })),
        version_2(json!({ "timestep": 0.5, "rules": { "list": [{ "modify": { "magnetism": 2 } }] } })),
        [TAG, &[3]].concat(),
    ];
    for bytes in later {
        assert_eq!(decode(&bytes).unwrap_err().kind(), SceneErrorKind::Unsupported);
    }
}

#[test]
fn a_script_that_is_cut_off_is_refused_as_damaged() {
    for bytes in STORED {
        let world = SavedWorld::from_bytes(bytes).unwrap();
        for length in TAG.len() + 1..world.attachment().len() {
            assert_eq!(decode(&world.attachment()[..length]).unwrap_err().kind(), SceneErrorKind::Invalid);
        }
    }
}

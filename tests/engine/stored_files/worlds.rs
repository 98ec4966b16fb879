//! Worlds that a program stored.

use carom::events::{JointEnding, TriggerFlags};
use carom::pipeline::{CollisionResponse, IslandGroups, ShapeOffsets, Stages, TreeNarrowPhase};
use carom::{BodyRef, JointRef, SaveError, SavedWorld};

use super::{WORLD_FORMATS, assert_reads_as, each_form, inputs, readings, stored_world};
use crate::support::*;

const NAMES: [&str; 8] = ["shapes", "joints", "edits", "code", "friction", "penalty", "stick", "stick-while-touching"];

type GiveCode = fn(Stages) -> Stages;

/// All that the world `code` must be given again, in the order in which it asks.
const CODE: [(&str, GiveCode); 7] = [
    ("filter shader", |stages| stages.shader(inputs::shader)),
    ("filter callback", |stages| stages.filter_callback(inputs::Tracker)),
    ("contact modifier", |stages| stages.contact_modifier(inputs::modifier)),
    ("intersection method", |stages| stages.intersection(ShapeOffsets)),
    ("narrow phase", |stages| stages.narrow_phase(TreeNarrowPhase)),
    ("contact manager", |stages| stages.contact_manager(CollisionResponse::default())),
    ("group manager", |stages| stages.group_manager(IslandGroups::default())),
];

fn loader(saved: &SavedWorld, code: &[(&str, GiveCode)]) -> carom::WorldBuilder {
    code.iter().fold(World::builder().load(saved), |builder, &(_, give)| builder.stages(give))
}

fn loader_with_code(name: &str, saved: &SavedWorld) -> carom::WorldBuilder {
    loader(saved, if name == "code" { &CODE } else { &[] })
}

pub(super) fn forms(name: &str) -> Vec<(String, World)> {
    each_form(name, |saved| loader_with_code(name, &saved).build().unwrap(), |world| world.save().unwrap())
}

fn files() -> impl Iterator<Item = (&'static str, SavedWorld)> {
    NAMES.into_iter().flat_map(|name| WORLD_FORMATS.iter().map(move |&format| (name, stored_world(name, format))))
}

fn body(world: &World, user_data: u64) -> BodyRef<'_> {
    world.bodies().find(|body| body.user_data() == user_data).unwrap()
}

fn joint(world: &World, user_data: u64) -> JointRef<'_> {
    world.joints().find(|joint| joint.user_data() == user_data).unwrap()
}

/// The events of the last step between the floor and the body with this user data.
fn floor_events(world: &World, user_data: u64) -> ContactEvents {
    let reports = world.events().contacts();
    let own = reports.filter(|report| report.bodies().map(|body| body.user_data()) == [0, user_data]);
    own.flat_map(|report| report.entries()).map(|entry| entry.events()).collect()
}

#[test]
fn every_getter_of_a_saved_world_gives_what_was_stored() {
    for name in NAMES {
        for (label, world) in forms(name) {
            assert_reads_as(&format!("{name}.world"), &label, &readings::of_world(&world));
        }
    }
    files().for_each(|(name, saved)| assert_eq!(saved.attachment(), name.as_bytes()));
}

/// Most settings have no getter. Giving a loaded world the values that were put in must change nothing that it saves.
#[test]
fn a_saved_world_keeps_its_settings_and_stages() {
    let bytes = |builder: carom::WorldBuilder| builder.build().unwrap().save().unwrap().to_bytes().unwrap();
    for (name, saved) in files() {
        let loaded = || loader_with_code(name, &saved);
        assert!(bytes(loaded()) == bytes(inputs::settings(name, loaded())), "{name}");
        assert!(bytes(loaded()) != bytes(loaded().bounce_threshold(0.76)), "{name}");
    }
}

#[test]
fn a_saved_joint_keeps_its_limits_springs_and_motors() {
    for (label, world) in forms("joints") {
        for (user_data, axis, freedom) in inputs::freedoms() {
            assert_eq!(joint(&world, user_data).freedom(axis), Some(freedom), "{label}, joint {user_data}");
        }
    }
}

#[test]
fn a_saved_world_asks_for_each_piece_of_its_users_code() {
    for (_, saved) in files().filter(|&(name, _)| name == "code") {
        for (given, &(missing, _)) in CODE.iter().enumerate() {
            assert_eq!(loader(&saved, &CODE[..given]).build().err(), Some(SaveError::NeedsCode(missing).into()));
        }
    }
}

#[test]
fn a_saved_world_of_an_earlier_solver_does_not_claim_to_be_exact() {
    files().for_each(|(name, saved)| assert!(!saved.is_exact(), "{name}"));
}

#[test]
fn resting_bodies_stay_where_they_were() {
    for (name, resting) in [
        ("shapes", &[1, 2, 3, 4, 5, 7, 8, 9, 10, 11][..]),
        ("joints", &[1, 6, 7, 11, 12, 13]),
        ("code", &[1, 2, 3, 5]),
        ("friction", &[1, 2]),
        ("penalty", &[1, 2]),
        ("stick", &[1, 2]),
        ("stick-while-touching", &[1, 2]),
    ] {
        for (label, before) in forms(name) {
            let mut world = before.clone();
            run(&mut world, 60);
            for &number in resting {
                let moved = (body(&world, number).position() - body(&before, number).position()).norm();
                assert!(moved < 0.02, "{label}: body {number} moved {moved} m");
            }
            assert!(state_bits(&world).into_iter().all(|bits| Real::from_bits(bits).is_finite()), "{label}");
            assert!(world.joints().count() >= before.joints().count(), "{label}");
        }
    }
}

#[test]
fn sleep_and_touches_go_on_and_a_pending_force_acts_once() {
    for (label, mut world) in forms("shapes") {
        for _ in 0..2 {
            run(&mut world, 1);
            assert_near(body(&world, 19).linear_velocity(), [0.1, 0.2, -0.3], 1e-4);
            assert_near(body(&world, 19).angular_velocity(), [0.1, 0.0, 0.2], 1e-4);
            assert!([1, 2, 3].iter().all(|&number| body(&world, number).is_sleeping()), "{label}");
            let entries = world.events().contacts().flat_map(|report| report.entries());
            let events: ContactEvents = entries.map(|entry| entry.events()).collect();
            assert_eq!(events, ContactEvents::TOUCH_PERSISTS | ContactEvents::THRESHOLD_FORCE_PERSISTS, "{label}");
            assert!(world.events().triggers().is_empty(), "{label}");
        }
    }
}

#[test]
fn joints_go_on_from_their_turns_lengths_and_targets() {
    for (_, mut world) in forms("joints") {
        let turned = joint(&world, 3).position();
        run(&mut world, 120);
        assert_near(joint(&world, 3).position(), turned + 40.0, 0.1);
        // A limit, a servo's target, a rod, a rope, and a spring that is slack at 0.75 m and carries 19 N.
        for (number, position) in [(4, -0.2), (5, 0.5), (6, 0.75), (7, 1.25), (8, 0.75 + 19.0 / 120.0)] {
            assert_near(joint(&world, number).position(), position, 0.02);
        }
    }
}

#[test]
fn a_pin_that_lasts_while_touching_goes_with_the_touch_and_the_other_stays() -> Outcome {
    for (label, mut world) in forms("joints") {
        for number in [12, 13] {
            let shape = first_shape(&world, body(&world, number).id());
            world.shape_mut(shape)?.set_layers(0, 0)?;
        }
        run(&mut world, 2);
        assert_eq!([12, 13].map(|number| body(&world, number).joints().count()), [1, 0], "{label}");
    }
    Ok(())
}

#[test]
fn edits_that_were_pending_take_effect_in_the_next_step() {
    let (found, lost) = (ContactEvents::TOUCH_FOUND, ContactEvents::TOUCH_LOST);
    for (label, mut world) in forms("edits") {
        run(&mut world, 1);
        // Removed, untouched, shapeless, filtered out, reset, teleported, made a trigger, refiltered, removed.
        let none = ContactEvents::empty();
        let expected = [lost, none, lost, lost, lost | found, lost, lost, none, lost];
        assert_eq!(Vec::from_iter((1..=9).map(|number| floor_events(&world, number))), expected, "{label}");
        assert_eq!(floor_events(&world, 11), found, "{label}");
        assert!(body(&world, 10).linear_velocity().y < -0.1, "{label}: its support was removed");
        let response = body(&world, 8).contacts().flat_map(|contact| contact.responses()).next().unwrap();
        assert_eq!(response.dynamic_friction, 1.0, "{label}");

        let left = world.events().triggers().iter().filter(|event| !event.is_found());
        let left = Vec::from_iter(left.map(|event| (event.other_body().user_data(), event.flags())));
        assert!(left.contains(&(1, TriggerFlags::REMOVED_SHAPE_OTHER)), "{label}");
        assert!(left.contains(&(2, TriggerFlags::REMOVED_SHAPE_TRIGGER)), "{label}");
        let ended = world.events().joints().iter().map(|event| (event.joint().user_data(), event.ending()));
        assert!(ended.eq([(31, JointEnding::BodyRemoved)]), "{label}");
    }
}

#[test]
fn new_code_takes_over_the_pairs_of_the_old() {
    for (label, mut world) in forms("code") {
        run(&mut world, 2);
        assert_eq!(floor_events(&world, 3), ContactEvents::TOUCH_PERSISTS, "{label}");
        assert_near(body(&world, 4).linear_velocity().abs(), [0.25, 0.0, 0.125], 0.02);

        // A suppressed pair is filtered again when its data changes, and a killed pair is not.
        for number in [1, 2] {
            let shape = first_shape(&world, body(&world, number).id());
            world.shape_mut(shape).unwrap().set_filter_data([0; 4]).unwrap();
        }
        run(&mut world, 1);
        assert_eq!([1, 2].map(|number| body(&world, number).contacts().count()), [0, 1], "{label}");
    }
}

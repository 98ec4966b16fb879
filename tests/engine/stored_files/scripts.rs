//! Stored scenes, and worlds that `carom run --save` stored with a scene's names, rules and actions.

use carom::pipeline::ResponseKind;
use carom::scene::{Run, Scene};
use carom::{BodyRef, SavedWorld};

use super::{assert_reads_as, each_form, readings, stored};
use crate::support::*;

const NAMES: [&str; 4] = ["saved", "script", "script-brute-force", "script-sweep-and-prune"];

fn start(saved: SavedWorld) -> Run {
    Scene::from_saved(saved).unwrap().start(World::builder()).unwrap()
}

fn forms(name: &str) -> Vec<(String, Run)> {
    each_form(name, start, |run| run.save().unwrap())
}

fn run_to(run: &mut Run, step: u64) {
    (run.steps_done()..step).for_each(|_| _ = run.step().unwrap());
}

fn body<'a>(run: &'a Run, name: &str) -> BodyRef<'a> {
    run.world().body(run.body(name).unwrap()).unwrap()
}

fn freedom(run: &Run, joint: &str, axis: JointAxis) -> Freedom {
    run.world().joint(run.joint(joint).unwrap()).unwrap().freedom(axis).unwrap_or_default()
}

#[test]
fn a_scene_of_format_1_runs() {
    let mut run = Scene::read(stored("scene-1.json")).unwrap().start(World::builder()).unwrap();
    assert_eq!((run.world().body_count(), run.world().joints().count(), run.steps_planned()), (10, 3, 30));
    (0..30).for_each(|_| _ = run.step().unwrap());
    assert_eq!((run.world().body_count(), run.world().joints().count()), (9, 2));
}

#[test]
fn every_getter_of_a_saved_run_gives_what_was_stored() {
    for name in NAMES {
        for (label, run) in forms(name) {
            let lines = [readings::of_script(&run), readings::of_world(run.world())].concat();
            assert_reads_as(&format!("{name}.world"), &label, &lines);
        }
    }
    assert_eq!(Scene::read(stored("worlds/script-1.world")).unwrap().about(), "Every kind of name, rule and action.");
}

#[test]
fn saved_actions_remove_and_replace_things_at_their_steps() {
    for (label, mut run) in forms("script") {
        let present = |run: &Run| {
            let world = run.world();
            let (body, shape) = (run.body("doomed").unwrap(), run.shape("knob").unwrap());
            [world.body(body).is_ok(), world.shape(shape).is_ok(), world.joint(run.joint("rope").unwrap()).is_ok()]
        };
        assert_eq!(present(&run), [true; 3], "{label}");
        run_to(&mut run, 6);
        assert_eq!(present(&run), [false; 3], "{label}");
        assert_eq!(freedom(&run, "axle", JointAxis::Twist), Freedom::new().motor(Motor::velocity(1.0, 10.0)));

        run_to(&mut run, 7);
        let servo = Motor::position(0.5, 70.0).feed_forward(0.1).max_speed(2.0).gains(90.0, 8.0);
        assert_eq!(freedom(&run, "axle", JointAxis::Twist), Freedom::new());
        assert_eq!(freedom(&run, "rail", JointAxis::Z), Freedom::new().motor(servo));

        run_to(&mut run, 8);
        assert_eq!(freedom(&run, "axle", JointAxis::Twist), Freedom::new().motor(Motor::velocity(-2.0, 30.0)));
        let wood = run.world().shape(run.shape("crate/0").unwrap()).unwrap().material();
        let expected = Material::new().static_friction(0.4).dynamic_friction(0.3).restitution(0.1);
        let expected = expected.friction_combine(CombineMode::Multiply).restitution_combine(CombineMode::Max);
        let expected = expected.rolling_resistance(0.03).compliant(4e4, 500.0).flags(MaterialFlags::COMPLIANT_CONTACT);
        assert_eq!(run.world().material(wood), Ok(expected.response(ResponseKind::Friction(0.25))), "{label}");

        run_to(&mut run, 12);
        assert_eq!(run.world().gravity().y, -9.0);
        run_to(&mut run, 13);
        assert_eq!(run.world().gravity().y, -3.0);
    }
}

/// The rockets and the puck are weightless balls of 2 kg and 0.2 kg·m², and a step is 0.02 s.
#[test]
fn saved_actions_move_and_push_bodies() {
    for (_, mut run) in forms("script") {
        run_to(&mut run, 12);
        for (name, linear, angular) in [
            ("lift", [0.0, 1.0, 0.0], [0.0, 0.0, 2.0]),
            ("rocket", [0.0, 0.0, 1.0], [0.0, 0.0, 1.0]),
            ("late rocket", [0.0, 0.4, 0.0], [0.0, 0.4, 0.0]),
            ("puck", [0.0, 0.0, 1.5], [2.5, 0.0, 0.0]),
        ] {
            assert_near(body(&run, name).linear_velocity(), linear, 1e-3);
            assert_near(body(&run, name).angular_velocity(), angular, 1e-3);
        }
        assert_near(body(&run, "sign").position(), [15.0, 6.0, 7.0], 1e-5);
        assert_near(body(&run, "sign").rotation().imag(), [0.0, 0.6, 0.0], 1e-5);
    }
}

#[test]
fn saved_rules_go_on_filtering_and_modifying_until_an_action_replaces_them() {
    for (label, mut run) in forms("script") {
        run_to(&mut run, 19);
        let parcel = body(&run, "parcel");
        let response = parcel.contacts().flat_map(|contact| contact.responses()).next().unwrap();
        assert_eq!([response.static_friction, response.dynamic_friction, response.restitution], [0.9, 0.8, 0.2]);
        assert_eq!([response.rolling_resistance, response.stiffness, response.damping], [0.01, 5e4, 300.0]);
        assert_near(parcel.linear_velocity(), [0.0, 0.0, -0.5], 0.05);
        assert_eq!(run.world().events().contacts_of(parcel.id()).count(), 1, "{label}");
        // Each starts 5 cm deep in the floor, which would push it out.
        for name in ["ghost", "#3", "ignored", "wrong way"] {
            assert_near(body(&run, name).position().y, 0.2, 1e-5);
        }
        assert_eq!(body(&run, "crate").contacts().count(), 1, "{label}");
        run_to(&mut run, 21);
        assert_eq!(body(&run, "crate").contacts().count(), 0, "{label}");
    }
}

#[test]
fn a_run_that_was_saved_with_report_all_goes_on_reporting() {
    for (label, mut run) in forms("script-brute-force") {
        let shapes = ["floor/0", "ball/0"].map(|name| run.shape(name).unwrap());
        run.step().unwrap();
        let reports = run.world().explain(shapes[0], shapes[1]).unwrap().reports();
        assert!(reports.contains(PairFlags::NOTIFY_TOUCH_PERSISTS) && !run.world().events().is_empty(), "{label}");
    }
}

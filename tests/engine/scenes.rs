//! Reading scene files.

use carom::scene::{Run, Scene, SceneError, SceneErrorKind};

use crate::support::*;

pub(crate) fn start(text: &str) -> Result<Run, SceneError> {
    Scene::from_json(text)?.start(World::builder())
}

#[test]
fn every_setting_of_a_body_reaches_the_world() {
    let mut run = start(
        r#"{ "gravity": [0, -10, 0], "timestep": 0.5, "bodies": [{
            "name": "top", "position": [1, 2, 3], "mass": 2, "centre_of_mass": [0, 1, 0], "inertia": [3, 4, 5],
            "gravity_scale": 0.5, "locked_axes": ["LINEAR_X", "angular_z"], "user_data": 18446744073709551615,
            "shapes": [{ "cylinder": { "radius": 1, "half_height": 2 }, "user_data": 9 }] }],
          "actions": [{ "step": 1, "set_force": { "body": "top", "force": [4, 0, 4], "torque": [0, 8, 8] } },
                      { "step": 1, "apply_impulse": { "body": "top", "impulse": [0, 2, 0] } }] }"#,
    )
    .unwrap();
    run.step().unwrap();
    let top = run.world().body(run.body("top").unwrap()).unwrap();
    assert_near(top.linear_velocity(), [0.0, -1.5, 1.0], 1e-5);
    assert_near(top.angular_velocity(), [0.0, 1.0, 0.0], 1e-5);
    assert_eq!((top.user_data(), run.world().shape(run.shape("top/0").unwrap()).unwrap().user_data()), (u64::MAX, 9));
}

#[test]
fn every_setting_of_a_joint_and_a_material_reaches_the_world() {
    let mut run = start(
        r#"{ "materials": { "pad": { "stiffness": 900, "damping": 9, "flags": ["COMPLIANT_CONTACT"] }, "felt": {} },
            "bodies": [{ "name": "a", "kind": "static", "shapes": [{ "height_field": { "heights": [[0, 0], [0, 0]] },
                "triangle_materials": { "names": ["felt", "pad"], "indices": [1, 0] } }] }, { "name": "b" }, { "name": "c" }],
            "joints": [{ "name": "ram", "kind": "six_axis", "bodies": ["a", "b"], "anchor": [1, 2, 3], "axis": [0, 0, 1],
                "limits": [-1, 2], "spring": { "stiffness": 3, "damping": 4, "rest": 0.5 }, "collide": true, "user_data": 7,
                "axes": { "twist": { "motor": { "position": 1, "velocity": 2, "max_force": 3, "max_speed": 4, "stiffness": 5 } } } },
                { "name": "thread", "kind": "distance", "bodies": ["a", "c"], "anchors": [[0, 1, 0], [0, 0, 0]], "break_force": 5 }],
            "actions": [{ "step": 2, "set_motor": { "joint": "ram", "axis": "twist" } }, { "step": 2, "remove_joint": "thread" },
                { "step": 2, "set_material": { "material": "felt", "to": { "rolling_resistance": 0.1 } } }] }"#,
    )
    .unwrap();
    let (ram, thread, field) = (run.joint("ram").unwrap(), run.joint("thread").unwrap(), run.shape("a/0").unwrap());
    let joint = run.world().joint(ram).unwrap();
    let motor = Motor::position(1.0, 3.0).feed_forward(2.0).max_speed(4.0).gains(5.0, 0.0);
    assert_eq!(
        joint.freedom(JointAxis::X),
        Some(Freedom::new().limits(-1.0, 2.0).spring(Spring::new(3.0, 4.0).rest(0.5)))
    );
    assert_eq!(
        (joint.freedom(JointAxis::Twist), joint.collides(), joint.user_data()),
        (Some(Freedom::new().motor(motor)), true, 7)
    );
    assert_near(joint.frames()[1].translation.vector + joint.frames()[0].rotation * Vec3::x(), [1.0, 2.0, 4.0], 1e-6);

    run.step().unwrap();
    assert_eq!(run.world().events().joints()[0].joint().id(), thread);
    run.step().unwrap();
    assert_eq!(run.world().joint(ram).unwrap().freedom(JointAxis::Twist), Some(Freedom::new()));
    let material =
        |triangle| run.world().material(run.world().shape(field).unwrap().triangle_material(triangle)).unwrap();
    let pad = Material::new().flags(MaterialFlags::empty()).compliant(900.0, 9.0);
    assert_eq!([0, 1].map(material), [pad, Material::new().rolling_resistance(0.1)]);
}

#[test]
fn a_faulty_scene_is_refused_with_the_place_and_the_cause() {
    let faults = [
        (r#"{"step": 3}"#, r#"there is no key "step"; the nearest is "steps""#),
        (r#"{"bodies": [{"name": "a"}, {"name": "a"}]}"#, r#"body "a": two bodies have this name"#),
        (r#"{"bodies": [{"shapes": [{}]}]}"#, r##"shape "#0/0": a shape has exactly one of the keys"##),
        (r#"{"bodies": [{"shapes": [{"sphere": 1e19}]}]}"#, r##"shape "#0/0": a sphere's radius must be from"##),
        ("{\n\"gravity\": [0, 1e99, 0]}", "line 2: a number is above 3.4e38"),
        (r#"{"bodies": [{"rotation": [0, 90, 0]}]}"#, "expected a list of 4, not of 3; a rotation is a quaternion"),
        (r#"{"bodies": [{"velocity": 1}]}"#, r#"there is no key "velocity"; the nearest is "linear_velocity""#),
        (r#"{"bodies": [{"name": "*"}]}"#, "a body cannot be named"),
        (r#"{"actions": [{"step": 2, "set_gravity": [0, 2e9, 0]}]}"#, "the action at step 2: gravity must be from"),
        (
            r#"{"bodies": [{"shapes": [{"hull": [[0,0,0],[1,0,0],[0,1,0],[1,1,0]]}]}]}"#,
            r##"shape "#0/0": the hull is flat"##,
        ),
        (
            r#"{"bodies": [{"shapes": [{"sphere": 1, "material": "m"}]}]}"#,
            r##"shape "#0/0": there is no material "m""##,
        ),
        (r#"{"bodies": [{"rotation": [0,0,0,0]}]}"#, r##"body "#0": a rotation's quaternion must not be zero"##),
        (r#"{"materials": {"m": {"restitution": 2}}}"#, r#"material "m": restitution must be from 0.0 to 1.0"#),
        (
            r#"{"filter": [{"between": ["*", "flor"], "action": "kill"}]}"#,
            r#"filter: there is no body, shape or layer "flor""#,
        ),
        (
            r#"{"materials": {"m": {"flags": ["COMPLIANT_CONTACT"]}}}"#,
            r#"material "m": COMPLIANT_CONTACT needs a stiffness"#,
        ),
        (r#"{"joints": [{"kind": "fixed", "bodies": ["a", "b"]}]}"#, r##"joint "#0": there is no body "a""##),
        (
            r#"{"bodies": [{"name": "a"}, {"name": "b"}], "joints": [{"name": "j", "kind": "fixed", "bodies": ["a", "b"]}],
                "actions": [{"step": 9, "set_motor": {"joint": "j", "motor": {"velocity": 1}}}]}"#,
            "line 2: the action at step 9: a Fixed joint has no free X axis",
        ),
        (r#"{"pipeline": {"response": "penality"}}"#, r#"there is no choice "penality"; the nearest is "penalty""#),
        (r#"{"pipeline": {"response": "stick", "mu": 1}}"#, "the pipeline: `mu` is only for the `friction` response"),
        (
            r#"{"pipeline": {"alarm_distance": 1}}"#,
            "the pipeline: `alarm_distance`, `contact_distance` and `continuous` are only",
        ),
        (r#"{"actions": [{"step": 2, "remove_body": "a"}]}"#, r#"the action at step 2: there is no body "a""#),
    ];
    for (text, message) in faults {
        let error = start(text).unwrap_err().to_string();
        assert!(error.trim_start_matches("line 1: ").starts_with(message), "{text} gave: {error}");
    }
}

#[test]
fn a_later_format_is_refused_by_its_number() {
    let later = start(r#"{"novelty": [1, {}], "format": 2}"#).unwrap_err();
    assert!(later.kind() == SceneErrorKind::Unsupported && later.to_string().contains("in format 2"));
}

#[test]
fn a_sound_key_that_can_do_nothing_draws_a_warning() {
    let idle = [
        (r#""filter": [{"between": ["*", "*"], "modify": {"ignore": true}}]"#, "`modify` does nothing"),
        (r#""filter": [{"between": ["*", "*"]}, {"between": ["*", "*"], "action": "kill"}]"#, "this rule comes after"),
        (r#""ccd_passes": 2, "bodies": [{"ccd": true}]"#, "`ccd` does nothing unless"),
        (r#""bodies": [{"kind": "static", "ccd": true}]"#, "`ccd` does nothing on"),
        (r#""bodies": [{"kind": "kinematic", "mass": 2}]"#, "only a dynamic body"),
        (r#""actions": [{"step": 61, "set_gravity": [0, 0, 0]}]"#, "this action comes after"),
    ];
    for (keys, message) in idle {
        let scene = Scene::from_json(&format!("{{\n{keys}}}")).unwrap();
        let warnings = Vec::from_iter(scene.warnings());
        assert!(warnings.len() == 1 && warnings[0].starts_with(&format!("line 2: {message}")), "{warnings:?}");
    }
}

#[test]
fn joined_flags_and_unbreakable_spaces_are_read() {
    let text = "{\u{A0}\"bodies\": [{\"name\": \"a\", \"locked_axes\": [\"LINEAR_X | angular_z\"]}]}";
    let run = start(text).unwrap();
    let locks = run.world().body(run.body("a").unwrap()).unwrap().locked_axes();
    assert_eq!(locks, LockedAxes::LINEAR_X | LockedAxes::ANGULAR_Z);
}

#[test]
fn touches_that_began_earlier_are_reported_once_all_is_asked_for() {
    let floor = r#"{"kind": "static", "shapes": [{"plane": [0, 1, 0]}]}"#;
    let mut run =
        start(&format!(r#"{{"bodies": [{floor}, {{"position": [0, 1, 0], "shapes": [{{"sphere": 1}}]}}]}}"#)).unwrap();
    run.step().unwrap();
    run.report_all(PairFlags::NOTIFY_TOUCH_PERSISTS).unwrap();
    run.step().unwrap();
    assert_eq!(run.reports(), 1);
}

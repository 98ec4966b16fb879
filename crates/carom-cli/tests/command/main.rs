//! The `carom` command, as a user runs it.

#[cfg(unix)]
mod outputs;
mod support;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use self::support::{Folder, SCENE};

#[test]
fn every_sample_scene_runs_without_a_warning() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/scenes");
    let scenes: Vec<_> = fs::read_dir(&samples).unwrap().collect();
    assert!(scenes.len() >= 3);
    for scene in scenes {
        let folder = Folder::with(&fs::read_to_string(scene.unwrap().path()).unwrap());
        folder.write("arm.urdf", fs::read(samples.join("arm.urdf")).unwrap());
        let (status, summary, errors) = folder.carom("run scene.json");
        assert!(
            status == 0 && errors.is_empty() && summary.contains("simulated") && summary.lines().count() < 24,
            "{summary}{errors}"
        );
    }
}

#[test]
fn the_options_shape_the_trace() {
    let folder = Folder::with(SCENE);
    let states = folder.lines("run scene.json --trace - --steps 25 --states 10 --threads 2", &["state"]);
    assert_eq!(Vec::from_iter(states.iter().map(|state| &state["step"])), [10, 20, 25]);
    let events = folder.lines("run scene.json --trace -", &["contact", "trigger"]);
    let quiet = folder.lines("run scene.json --trace - --no-events", &["contact", "trigger", "summary"]);
    assert!(quiet.len() == 1 && quiet[0]["reports"] == events.len() && events.len() > 30);
    let (status, _, errors) = folder.carom("run scene.json --simd mmx");
    assert!(status == 2 && errors.contains("choose from"));
}

#[test]
fn a_recording_lists_what_the_trace_holds() {
    let folder = Folder::with(SCENE);
    let traced = folder.lines("run scene.json --trace - --record run.carom", &["contact", "trigger"]);
    assert_eq!(folder.lines("events run.carom --json", &["contact", "trigger"]), traced);
    assert_eq!(folder.lines("events run.carom --json --kind trigger --steps 1..", &["contact", "trigger"]).len(), 2);
    let tables = ["--kind found,lost", "--body crate --steps 20..22", "--kind force"];
    let tables = tables.map(|filter| {
        format!("$ carom events run.carom {filter}\n{}", folder.carom(&format!("events run.carom {filter}")).1)
    });
    insta::assert_snapshot!(tables.concat());
    assert!(
        folder
            .carom("events run.carom --body crates")
            .2
            .contains(r#"there is no body "crates"; the nearest is "crate""#)
    );
}

#[test]
fn a_cut_recording_lists_its_whole_steps_and_then_fails_with_the_offset() {
    let folder = Folder::with(SCENE);
    folder.carom("run scene.json --record run.carom");
    folder.write("cut.carom", folder.read("run.carom").split_last_chunk::<20>().unwrap().0);
    let (status, table, errors) = folder.carom("events cut.carom");
    assert_eq!((status, table), (2, folder.carom("events run.carom --steps ..39").1));
    assert!(
        errors.starts_with("error: cut.carom, after step 39: the data is cut off: all is whole up to byte "),
        "{errors}"
    );
}

#[test]
fn a_refused_run_leaves_the_users_files_alone() {
    let folder = Folder::with(SCENE);
    folder.write("old", "precious");
    folder.write("bad.json", "{\n  \"steps\": -1 }");
    folder.write("later.json", r#"{ "format": 2 }"#);
    let refusals = [
        ("run bad.json --trace old", 2, "bad.json: line 2"),
        ("run later.json --record old", 3, "in format 2"),
        ("run scene.json --trace ./scene.json", 2, "the same file"),
        ("run scene.json --trace old --record old", 2, "the same file"),
        ("run scene.json --trace old --record nowhere/new", 2, "cannot write"),
        ("events scene.json", 2, "not a Carom recording"),
    ];
    for (arguments, expected, complaint) in refusals {
        let (status, _, errors) = folder.carom(arguments);
        assert!(status == expected && errors.contains(complaint), "{arguments}: {errors}");
        assert_eq!((folder.read("old"), folder.read("scene.json")), ("precious".into(), SCENE.into()));
    }
}

#[test]
fn a_warning_names_the_shapes_and_the_flag_once() {
    let folder = Folder::with(&SCENE.replace(
        r#""eCONTACT_DEFAULT", "NOTIFY_TOUCH_FOUND", "NOTIFY_TOUCH_PERSISTS", "NOTIFY_TOUCH_LOST", "#,
        r#""CONTACT_DEFAULT", "#,
    ));
    let (status, summary, errors) = folder.carom("run scene.json");
    let expected = r#"warning: in step 1, between "floor/0" and "crate/0", NOTIFY_CONTACT_POINTS has no effect"#;
    assert!(
        status == 0 && errors.starts_with(expected) && errors.lines().count() == 1 && !summary.contains('\u{1b}'),
        "{errors}"
    );
}

/// Rules P8, P45 and P46.
#[test]
fn a_sofa_scene_runs_with_one_note_and_can_log_and_draw() {
    let folder = Folder::with(
        r#"<Node dt="0.02"><VisualStyle/><DefaultPipeline verbose="1" draw="1"/><BruteForceDetection/><LocalMinDistance/>
        <DefaultContactManager response="FrictionContact"/><OglModel/>
        <Node name="Ground"><Mesh filename="ground.obj"/><MechanicalObject/><Triangle/></Node></Node>"#,
    );
    let (status, _, errors) = folder.carom("run scene.json");
    assert!(status == 2 && errors.contains(r#"scene.json: line 3: there is no file "ground.obj""#), "{errors}");

    fs::create_dir(folder.0.path().join("share")).unwrap();
    folder.write("share/ground.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3");
    let (status, trace, errors) = folder.carom("run scene.json --search share --steps 1 --trace -");
    let told: Vec<_> = errors.lines().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!((status, told), (0, vec!["note:", "reset", "broad", "narrow", "response"]), "{errors}");
    assert!(errors.contains("OglModel, VisualStyle") && trace.starts_with(r#"{"type":"drawing""#));
}

#[test]
fn a_saved_world_goes_on_exactly_with_its_names_rules_and_actions() {
    let (folder, kinds) = (Folder::with(SCENE), ["contact", "trigger", "state"]);
    let whole = folder.lines("run scene.json --trace - --states 5", &kinds);
    let parts = ["run scene.json --steps 15 --save world", "run world --steps 5 --save world --threads 2", "run world"];
    assert_eq!(parts.map(|part| folder.lines(&format!("{part} --trace - --states 5"), &kinds)).concat(), whole);

    let world = folder.read("world");
    folder.write("cut", &world[..world.len() - 1]);
    folder.write("damaged", [&world[..40], b"?", &world[41..]].concat());
    let refusals = [
        ("run cut --save world", "cut: the saved world is cut off"),
        ("run damaged --save world", "damaged: the saved world is damaged"),
        ("run world --trace world", "the same file"),
        ("run scene.json --save scene.json", "the same file"),
    ];
    for (arguments, complaint) in refusals {
        let (status, _, errors) = folder.carom(arguments);
        assert!(status == 2 && errors.contains(complaint), "{arguments}: {errors}");
        assert_eq!((folder.read("world"), folder.read("scene.json")), (world.clone(), SCENE.into()));
    }
}

/// Pitfall 15.
#[test]
fn ten_fresh_processes_give_one_trace() {
    let vertices = Vec::from_iter((0..81).map(|at| json!([at / 9 - 4, 0.1 * f64::from(at * 7 % 5), at % 9 - 4])));
    let triangles = (0..72).filter(|at| at % 9 != 8).flat_map(|at| [[at, at + 1, at + 9], [at + 9, at + 1, at + 10]]);
    let mesh = json!({ "kind": "static", "shapes": [{ "mesh": { "vertices": vertices, "triangles": Vec::from_iter(triangles) } }] });
    let boxes = (0..200).map(|at| {
        let position = [at % 5 - 2, 2 + at / 25, at / 5 % 5 - 2].map(|place| 0.6 * f64::from(place));
        json!({ "position": position, "angular_velocity": [at % 3, 0, at % 4], "shapes": [{ "box": [0.2, 0.2, 0.2] }] })
    });
    let flags = ["CONTACT_DEFAULT", "NOTIFY_TOUCH_FOUND", "NOTIFY_TOUCH_LOST", "NOTIFY_CONTACT_POINTS"];
    let rule = json!({ "between": ["*", "*"], "flags": flags });
    let folder = Folder::with(
        &json!({ "steps": 600, "bodies": Vec::from_iter(boxes.chain([mesh])), "filter": [rule] }).to_string(),
    );

    let traces = [1, 2, 8, 1, 2, 8, 1, 2, 8, 1].map(|threads| {
        let (_, trace, _) = folder.carom(&format!("run scene.json --trace - --states 50 --threads {threads}"));
        trace[..trace.rfind(r#"{"type":"summary""#).unwrap()].to_owned()
    });
    assert!(traces[0].lines().count() > 1000 && traces.iter().all(|trace| *trace == traces[0]));
}

#[test]
fn explain_and_check_answer_without_running() {
    let folder = Folder::with(&SCENE.replace(r#""NOTIFY_TOUCH_LOST","#, r#""NOTIFY_TOUCH_CCD","#));
    let questions = [
        "explain scene.json crate floor",
        "explain scene.json goal crate/0",
        "explain scene.json floor goal",
        "explain scene.json crat floor",
        "explain scene.json crate floor --steps 30",
        "check scene.json",
    ];
    let answers = questions.map(|question| {
        let (status, output, errors) = folder.carom(question);
        format!("$ carom {question}\n{output}{errors}status {status}\n\n")
    });
    insta::assert_snapshot!(answers.concat());
    assert_eq!(serde_json::from_str::<Value>(&folder.carom("schema").1).unwrap()["additionalProperties"], false);
}

#[test]
fn reporting_everything_changes_no_motion() {
    let folder = Folder::with(include_str!("../../../../docs/scenes/ricochet.json"));
    let trace = |option: &str, kind| folder.lines(&format!("run scene.json --trace - --states 10{option}"), &[kind]);
    assert_eq!(trace("", "state"), trace(" --report-all", "state"));
    assert!(trace("", "contact").is_empty() && trace(" --report-all", "contact").len() > 100);
}

#[test]
fn view_replaces_only_its_own_pages_and_shows_what_a_cut_recording_has() {
    let folder = Folder::with(SCENE);
    for _ in 0..2 {
        assert_eq!(folder.carom("view scene.json --no-open"), (0, "wrote scene.html\n".into(), String::new()));
    }
    folder.write("scene.html", "precious");
    assert!(folder.carom("view scene.json --no-open").0 == 2 && folder.read("scene.html") == b"precious");
    assert!(folder.carom("view scene.json --no-open --output scene.json").2.contains("the same file"));

    folder.carom("run scene.json --record run.carom");
    folder.write("cut.carom", folder.read("run.carom").split_last_chunk::<20>().unwrap().0);
    let (status, page, errors) = folder.carom("view cut.carom --output -");
    assert!(status == 2 && errors.contains("cut off") && page.contains(",38,39]"), "{errors}");
}

#[test]
fn swept_impacts_are_listed_in_the_order_of_time_with_their_place_and_impulse() {
    let folder = Folder::with(include_str!("../../../../docs/scenes/ricochet.json"));
    folder.carom("run scene.json --report-all --record run.carom");
    let table = folder.carom("events run.carom --steps 45 --kind ccd").1;
    let rows = Vec::from_iter(table.lines().skip(1).map(|row| Vec::from_iter(row.split_whitespace())));
    assert!(rows.iter().map(|row| row[1]).eq(["left", "right", "left"]), "{table}");
    let number = |word: &str| word.trim_matches(['(', ',']).parse::<f64>().unwrap();
    let ends = Vec::from_iter(rows.iter().map(|row| [8, 5, 2].map(|back| number(row[row.len() - back]))));
    for &[[before, _, harder], [time, x, impulse]] in ends.array_windows() {
        assert!(44.0 / 60.0 < before && before < time && time < 0.75 && x.abs() == 1.58, "{table}");
        assert!((impulse / harder - 0.9).abs() < 1e-3, "{table}");
    }
}

#[test]
fn a_rule_for_each_body_finds_the_first_that_matches() {
    let body = |at: usize| json!({ "name": format!("b{at}"), "layer": "all", "position": [at, 0.1, 0], "shapes": [{ "sphere": 0.1 }] });
    let rules = (0..50).step_by(2).map(|at| json!({ "between": [format!("b{at}"), "floor"], "action": "kill" }));
    let first = json!({ "between": ["*", "b4"], "flags": ["CONTACT_DEFAULT"] });
    let last = json!({ "between": ["floor", "all"], "flags": ["CONTACT_DEFAULT", "NOTIFY_TOUCH_FOUND"] });
    let floor = json!({ "name": "floor", "kind": "static", "shapes": [{ "plane": [0, 1, 0] }] });
    let filter = Vec::from_iter([first].into_iter().chain(rules).chain([last]));
    let folder = Folder::with(
        &json!({ "bodies": Vec::from_iter((0..50).map(body).chain([floor])), "filter": filter }).to_string(),
    );
    assert_eq!(folder.lines("run scene.json --trace -", &["contact"]).len(), 25);
    assert!(
        ["b4", "b6"].map(|name| folder.carom(&format!("explain scene.json {name} floor")).1.contains("collides   yes"))
            == [true, false]
    );
}

#[test]
fn the_schema_takes_the_manuals_words_and_needs_a_geometry() {
    let schema: Value = serde_json::from_str(&Folder::with("").carom("schema").1).unwrap();
    let definitions = &schema["definitions"];
    assert!(definitions["NarrowPhase"]["enum"].as_array().unwrap().contains(&json!("bvh")));
    assert!(definitions["Shape"]["oneOf"].as_array().unwrap().contains(&json!({ "required": ["hull"] })));
}

#[test]
fn no_output_replaces_a_mesh_that_the_scene_reads() {
    let (folder, mesh) = (
        Folder::with(r#"{"bodies": [{"kind": "static", "shapes": [{"mesh": "m.obj"}]}]}"#),
        "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n",
    );
    folder.write("m.obj", mesh);
    for command in
        ["run scene.json --trace", "run scene.json --record", "run scene.json --save", "view scene.json --no-open -o"]
    {
        let (status, _, errors) = folder.carom(&format!("{command} m.obj"));
        assert!(status == 2 && errors.contains("the same file") && folder.read("m.obj") == mesh.as_bytes(), "{errors}");
    }
}

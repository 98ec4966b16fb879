//! The `carom` command, as a user runs it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const SCENE: &str = r#"{ "steps": 40, "bodies": [
    { "name": "floor", "kind": "static", "shapes": [{ "plane": [0, 1, 0] }] },
    { "name": "goal", "kind": "static", "position": [0, 0.7, 0], "shapes": [{ "sphere": 0.1, "trigger": true }] },
    { "name": "ball\u001b[2J", "position": [0, 1, 0], "mass": 2, "shapes": [{ "sphere": 0.25 }] },
    { "name": "crate", "position": [3, 0.5, 0], "mass": 1, "shapes": [{ "box": [0.5, 0.5, 0.5] }] }],
  "filter": [{ "between": ["floor", "*"], "flags": ["eCONTACT_DEFAULT", "NOTIFY_TOUCH_FOUND", "NOTIFY_TOUCH_PERSISTS", "NOTIFY_TOUCH_LOST", "NOTIFY_CONTACT_POINTS"] }],
  "actions": [{ "step": 22, "remove_body": "crate" }] }"#;

struct Folder(TempDir);

impl Folder {
    fn with(scene: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("scene.json", scene);
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_carom"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    /// The exit status, the output and the errors.
    fn carom(&self, arguments: &str) -> (i32, String, String) {
        let output = self.command(arguments).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    }

    fn lines(&self, arguments: &str, types: &[&str]) -> Vec<Value> {
        let (status, output, errors) = self.carom(arguments);
        assert_eq!((status, &*errors), (0, ""));
        let lines = output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        lines.filter(|line| types.iter().any(|kind| line["type"] == *kind)).collect()
    }
}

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
    let folder = Folder::with(include_str!("../../../docs/scenes/ricochet.json"));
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

#[cfg(unix)]
#[test]
fn ctrl_c_and_a_closed_pipe_leave_a_whole_recording() {
    use std::io::{BufRead, BufReader};

    for (is_interrupted, status) in [(true, 130), (false, 0)] {
        let folder = Folder::with(SCENE);
        let mut command = folder
            .command("run scene.json --steps 1000000000 --record run.carom --save run.world --trace - --states 1");
        let mut child =
            command.stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().skip(50);
        lines.next().unwrap().unwrap();
        if is_interrupted {
            assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
            assert!(lines.last().unwrap().unwrap().contains("summary"));
        } else {
            drop(lines);
        }
        assert_eq!(child.wait().unwrap().code(), Some(status));
        assert!(folder.lines("events run.carom --json", &["contact"]).len() > 10);
        assert_eq!(folder.carom("run run.world --steps 1").0, 0);
        assert!(folder.carom("run run.carom").2.contains("this is a recording"));
    }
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

//! No failure, signal or limit loses what the user had, or what a run has made.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::process::{Child, Command, Stdio};

use crate::support::{Folder, SCENE};

const ENDLESS: &str = "run scene.json --steps 1000000000 --record run.carom --save run.world --trace - --states 1";

/// Runs a line of shell, in which `carom` is the command, and gives its exit status and its errors.
fn shell(folder: &Folder, line: &str) -> (i32, String) {
    let line = line.replace("carom ", "\"$0\" ");
    let output = Command::new("sh")
        .args(["-c", &line, env!("CARGO_BIN_EXE_carom")])
        .current_dir(folder.0.path())
        .output()
        .unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn names(folder: &Folder) -> Vec<String> {
    let mut names = Vec::from_iter(
        fs::read_dir(folder.0.path()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()),
    );
    names.sort();
    names
}

/// A run that is under way, and the rest of its trace.
fn started(mut command: Command) -> (Child, impl Iterator<Item = String>) {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    lines.nth(50).unwrap();
    (child, lines)
}

fn send(signal: &str, child: &Child) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
}

#[test]
fn a_signal_and_a_closed_pipe_leave_a_whole_recording_and_a_saved_world() {
    for (signal, status) in [(Some("INT"), 130), (Some("TERM"), 143), (None, 0)] {
        let folder = Folder::with(SCENE);
        let (mut child, lines) = started(folder.command(ENDLESS));
        if let Some(signal) = signal {
            send(signal, &child);
            assert!(lines.last().unwrap().contains("summary"));
        } else {
            drop(lines);
        }
        assert_eq!(child.wait().unwrap().code(), Some(status));
        assert!(folder.lines("events run.carom --json", &["contact"]).len() > 10);
        assert_eq!(folder.carom("run run.world --steps 1").0, 0);
        assert!(folder.carom("run run.carom").2.contains("this is a recording"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_hang_up_saves_the_world_unless_it_is_ignored() {
    // The tests may themselves run under `nohup`, so each case sets what is done with the signal.
    for (handling, status) in [("--default-signal=HUP", 129), ("--ignore-signal=HUP", 143)] {
        let (folder, mut command) = (Folder::with(SCENE), Command::new("env"));
        command.args([handling, env!("CARGO_BIN_EXE_carom")]).args(ENDLESS.split(' ')).current_dir(folder.0.path());
        let (mut child, mut lines) = started(command);
        send("HUP", &child);
        if lines.nth(5000).is_some() {
            send("TERM", &child);
        }
        lines.for_each(drop);
        assert_eq!((child.wait().unwrap().code(), folder.carom("run run.world --steps 1").0), (Some(status), 0));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_kill_leaves_the_old_files_and_no_others() {
    let folder = Folder::with(SCENE);
    ["run.carom", "run.world"].into_iter().for_each(|name| folder.write(name, "precious"));
    let (mut child, _lines) = started(folder.command(ENDLESS));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(names(&folder), ["run.carom", "run.world", "scene.json"]);
    assert_eq!([folder.read("run.carom"), folder.read("run.world")], [b"precious"; 2]);

    // A save goes through such a draft, so at no moment of its writing is there a file to be left.
    let _draft = carom::Draft::create(&folder.0.path().join("run.world")).unwrap();
    assert_eq!(names(&folder).len(), 3);
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_the_world_is_still_saved() {
    for command in [
        "run scene.json --steps 999 --states 1 --save new --trace",
        "run scene.json --steps 999 --save new --record",
        "view scene.json -o",
    ] {
        let folder = Folder::with(&SCENE.replace(r#""steps": 40"#, r#""sleep": false"#));
        folder.write("old", "precious");
        let (status, errors) = shell(&folder, &format!("ulimit -f 32; carom {command} old"));
        assert!(
            status == 2 && errors.contains("cannot write") && folder.read("old") == b"precious",
            "{command}: {errors}"
        );
        assert_eq!(folder.carom("run new --steps 1").0 == 0, command.starts_with("run"), "{command}: {errors}");
    }
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_run() {
    let folder = Folder::with(SCENE);
    for (link, target) in [("astray", "nowhere/file"), ("dangling", "new"), ("circle", "circle")] {
        symlink(target, folder.0.path().join(link)).unwrap();
    }
    let refusals = [
        ("--save astray", "cannot write"),
        ("--save circle", "loop"),
        ("--save new/", "cannot write"),
        ("--trace new --save .", "a folder"),
        ("--trace new --record nowhere/new", "cannot write"),
        ("--trace dangling --record new", "the same file"),
        ("--trace new --save dangling", "the same file"),
    ];
    for (options, complaint) in refusals {
        let (status, _, errors) = folder.carom(&format!("run scene.json --steps 1000000000000 {options}"));
        assert!(status == 2 && errors.contains(complaint), "{options}: {errors}");
        assert_eq!(names(&folder), ["astray", "circle", "dangling", "scene.json"]);
    }
    assert_eq!(folder.carom("run scene.json --save dangling").0, 0);
    assert!(folder.0.path().join("dangling").is_symlink() && folder.carom("run new --steps 1").0 == 0);
}

#[test]
fn view_reads_a_recording_or_a_scene_from_a_pipe() {
    let folder = Folder::with(SCENE);
    for source in ["cat scene.json", "carom run scene.json --record -"] {
        assert_eq!(shell(&folder, &format!("{source} | carom view - --no-open")), (0, String::new()));
        assert!(String::from_utf8(folder.read("replay.html")).unwrap().contains(",39,40]"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn what_needs_more_memory_than_there_is_gets_a_message() {
    let bodies = |body: &str, count| format!(r#"{{"bodies": [{}]}}"#, vec![body; count].join(","));
    let scenes = [
        (bodies(r#"{"shapes": [{"box": [1, 1, 1]}]}"#, 3000), "thousands of bodies are in one place"),
        (bodies("{}", (1 << 23) - 1), "GB of memory"),
        ("<Node><MechanicalObject template='Rigid3' size='5000000'/><Sphere/></Node>".into(), "GB of memory"),
    ];
    for (scene, complaint) in scenes {
        let (status, errors) = shell(&Folder::with(&scene), "ulimit -v 4000000; carom run scene.json");
        assert!(status == 2 && errors.contains(complaint), "{errors}");
    }
}

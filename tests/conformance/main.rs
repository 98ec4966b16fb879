//! Small scenes with known answers, one test for each. `README.md` describes the cases.

mod checks;
mod form;
mod readings;
mod trace;

use std::fs;
use std::path::Path;
use std::process::Command;

use carom::World;
use carom::scene::{Scene, TraceWriter};
use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::Value;

use crate::trace::{Trace, list};

type Verdict = Result<(), String>;

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(complaint()) }
}

fn run(case: &Value) -> Result<String, Box<dyn std::error::Error>> {
    let mut scene = case.as_object().cloned().unwrap_or_default();
    scene.retain(|key, _| !["expect", "states", "physx_fails"].contains(&&**key));
    let (scene, every) = (Value::from(scene).to_string(), case["states"].as_u64().unwrap_or(u64::MAX));
    if let Ok(runner) = std::env::var("CAROM_RUNNER") {
        return run_another_engine(&serde_json::from_str::<Vec<String>>(&runner)?, &scene, every);
    }
    let (mut run, mut trace) = (Scene::from_json(&scene)?.start(World::builder())?, TraceWriter::new(Vec::new()));
    while run.steps_done() < run.steps_planned() {
        run.step()?;
        trace.events(run.steps_done(), run.world().events(), &run)?;
        if run.steps_done().is_multiple_of(every) || run.steps_done() == run.steps_planned() {
            trace.state(&run)?;
        }
    }
    Ok(String::from_utf8_lossy(&trace.finish(&run)?).into_owned())
}

/// `words` are a command that prints a trace, with `{}` in place of the scene.
fn run_another_engine(words: &[String], scene: &str, every: u64) -> Result<String, Box<dyn std::error::Error>> {
    let file = tempfile::Builder::new().suffix(".json").tempfile()?;
    fs::write(&file, scene)?;
    let mut words = words.iter().map(|word| if word == "{}" { file.path().as_os_str() } else { word.as_ref() });
    let mut command = Command::new(words.next().ok_or("the runner is empty")?);
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).args(words);
    let output = command.args(["--states", &every.min(1 << 30).to_string()]).output()?;
    require(output.status.success(), || format!("the runner gave no trace: {}", output.status))?;
    Ok(String::from_utf8(output.stdout)?)
}

fn judge(case: &Value, text: &str) -> Verdict {
    let trace = Trace::new(case, text);
    form::check(&trace)?;
    let failures = list(&case["expect"])
        .iter()
        .filter_map(|check| Some(format!("{}: {}", check["why"], checks::check(&trace, check).err()?)));
    let failures: Vec<_> = failures.collect();
    require(failures.is_empty() && !list(&case["expect"]).is_empty(), || failures.join("\n"))
}

fn trial(name: &str, case: Value) -> Trial {
    Trial::test(name, move || Ok(judge(&case, &run(&case)?)?))
}

/// Runs a case in a spoiled form, and judges it as it was written. A checker that passes it is blind.
fn spoiled(case: &Value, from: &str, to: &str) -> Result<(), Failed> {
    let text = run(&serde_json::from_str(&case.to_string().replace(from, to))?)?;
    Ok(require(judge(case, &text).is_err(), || format!("nothing noticed that {from} became {to}"))?)
}

fn main() {
    let here = Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance");
    let own = ["cases", "everyday", "reported"].map(|folder| here.join(folder));
    let folders = std::env::var_os("CAROM_CASES").map_or(own.to_vec(), |folder| vec![folder.into()]);
    let read = |path: &Path| serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap();
    let files = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.sort();
    let mut trials: Vec<_> =
        paths.iter().map(|path| trial(&path.file_stem().unwrap().to_string_lossy(), read(path))).collect();

    let spoilings = [
        ("events", "touch-found-persists-lost", r#""NOTIFY_TOUCH_PERSISTS","#, ""),
        ("count", "extra-one-set-for-many-shapes", r#""NOTIFY_TOUCH_FOUND","#, ""),
        ("report", "extra-one-set-for-many-shapes", r#""PRE_SOLVER_VELOCITY""#, r#""POST_SOLVER_VELOCITY""#),
        ("contact", "points-stack-force-2-substeps-60-hz", r#""mass":2"#, r#""mass":2.05"#),
        ("state", "friction-combine-modes", r#""dynamic_friction":0.4"#, r#""dynamic_friction":0.38"#),
    ];
    trials.extend(spoilings.map(|(check, name, from, to)| {
        let case = read(&here.join(format!("cases/{name}.json")));
        Trial::test(format!("checker::the_{check}_check_can_fail"), move || spoiled(&case, from, to))
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

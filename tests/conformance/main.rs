//! Small scenes with known answers, one test for each. `README.md` describes the cases.

mod checks;
mod form;
mod readings;
mod trace;

use std::fs;
use std::path::Path;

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
    let mut run = Scene::from_json(&Value::from(scene).to_string())?.start(World::builder())?;
    let (mut trace, every) = (TraceWriter::new(Vec::new()), case["states"].as_u64().unwrap_or(u64::MAX));
    while run.steps_done() < run.steps_planned() {
        run.step()?;
        trace.events(run.steps_done(), run.world().events(), &run)?;
        if run.steps_done().is_multiple_of(every) || run.steps_done() == run.steps_planned() {
            trace.state(&run)?;
        }
    }
    Ok(String::from_utf8_lossy(&trace.finish(&run)?).into_owned())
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
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance/cases");
    let read =
        |name: &str| serde_json::from_str(&fs::read_to_string(folder.join(format!("{name}.json"))).unwrap()).unwrap();
    let files = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path());
    let mut names: Vec<String> = files.map(|path| path.file_stem().unwrap().to_string_lossy().into_owned()).collect();
    names.sort();
    let mut trials: Vec<_> = names.iter().map(|name| trial(name, read(name))).collect();

    let spoilings = [
        ("events", "touch-found-persists-lost", r#""NOTIFY_TOUCH_PERSISTS","#, ""),
        ("count", "extra-one-set-for-many-shapes", r#""NOTIFY_TOUCH_FOUND","#, ""),
        ("report", "extra-one-set-for-many-shapes", r#""PRE_SOLVER_VELOCITY""#, r#""POST_SOLVER_VELOCITY""#),
        ("contact", "points-stack-force-2-substeps-60-hz", r#""mass":2"#, r#""mass":2.05"#),
        ("state", "friction-combine-modes", r#""dynamic_friction":0.4"#, r#""dynamic_friction":0.38"#),
    ];
    trials.extend(spoilings.map(|(check, name, from, to)| {
        let case = read(name);
        Trial::test(format!("checker::the_{check}_check_can_fail"), move || spoiled(&case, from, to))
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

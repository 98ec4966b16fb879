//! Runs the targets of `tests/fuzz` under `cargo fuzz`. `docs/internals/fuzzing.md` is the manual.

use std::fs;

use anyhow::{Context, ensure};

use crate::shell::{self, cargo, root, target};

const TARGETS: [&str; 11] =
    ["json", "sofa", "urdf", "mjcf", "obj", "stl", "collada", "event", "recording", "saved", "world"];
const FOLDER: &str = "tests/fuzz";
/// An input that takes this many seconds counts as a hang.
const TIMEOUT: u32 = 10;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// How long to run each target
    #[arg(long, default_value_t = 600, value_parser = clap::value_parser!(u64).range(1..))]
    seconds: u64,
    /// Only this target
    #[arg(value_parser = TARGETS)]
    only: Option<String>,
}

pub(crate) fn run(Options { seconds, only }: &Options) -> anyhow::Result<()> {
    shell::output(&mut cargo(&["fuzz", "--version"])).context("install it with `cargo install --locked cargo-fuzz`")?;
    // The targets are built with the versions of the dependencies that the workspace has locked.
    fs::copy(root().join("Cargo.lock"), root().join(FOLDER).join("Cargo.lock"))?;
    shell::run(cargo_fuzz("build").args(only))?;

    let names = TARGETS.into_iter().filter(|name| only.as_ref().is_none_or(|only| only == name));
    let failed = Vec::from_iter(names.filter(|name| fuzz(name, *seconds).is_err()));
    ensure!(failed.is_empty(), "these targets failed: {}; see {FOLDER}/artifacts", failed.join(", "));
    Ok(())
}

fn fuzz(name: &str, seconds: u64) -> anyhow::Result<()> {
    let [corpus, regressions] = ["corpus", "regressions"].map(|inputs| root().join(FOLDER).join(inputs).join(name));
    fs::create_dir_all(&corpus)?;
    let mut command = cargo_fuzz("run");
    command.arg(name).arg(corpus).args(regressions.is_dir().then_some(regressions));
    shell::run(command.args(["--", &format!("-max_total_time={seconds}"), &format!("-timeout={TIMEOUT}")]))
}

/// Sanitizers need a nightly toolchain, so none is used. Debug assertions and overflow checks are on.
fn cargo_fuzz(verb: &str) -> std::process::Command {
    let mut command = cargo(&["fuzz", verb, "--fuzz-dir", FOLDER, "--sanitizer", "none", "--codegen-units", "16"]);
    command.arg("--target-dir").arg(target().join("fuzz"));
    command
}

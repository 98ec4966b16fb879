//! Every check that a change must pass. `.ci/run` installs the linters and then calls this.

use crate::shell::{cargo, command, run as step};
use crate::{bevy, python, viewer, workspace};

const PYTHON_FOLDERS: [&str; 4] = ["xtask/bench", "xtask/robots", "xtask/peers/mujoco", "tests/conformance"];
const SHELL_SCRIPTS: [&str; 2] = [".ci/run", "xtask/peers/build.sh"];

pub(crate) fn run() -> anyhow::Result<()> {
    step(&mut cargo(&["fmt", "--all", "--check"]))?;
    for folder in PYTHON_FOLDERS {
        step(&mut command("ruff", &["check", "--no-cache", folder]))?;
        step(&mut command("ruff", &["format", "--check", "--no-cache", folder]))?;
        step(&mut command("mypy", &["--strict", "--cache-dir", "target/mypy", folder]))?;
    }
    step(&mut command("shellcheck", &SHELL_SCRIPTS))?;
    step(&mut cargo(&[
        "clippy",
        "--locked",
        "--workspace",
        "--all-targets",
        "--all-features",
        "--",
        "-D",
        "warnings",
    ]))?;
    // In a build of the whole workspace, one crate's features can hide what another forgot to ask for.
    for package in workspace::packages()? {
        step(&mut cargo(&["check", "--locked", "--package", &package.name]))?;
    }
    step(cargo(&["doc", "--locked", "--workspace", "--no-deps", "--all-features"]).env("RUSTDOCFLAGS", "-D warnings"))?;
    step(&mut cargo(&["test", "--locked", "--workspace"]))?;
    python::run(&python::Options::default())?;
    bevy::run()?;
    viewer::run()
}

//! Installs public robots and MuJoCo, and hands over to the scripts in `xtask/robots`. The robots' licences differ, so none is
//! kept in the project.

use anyhow::Context;
use cargo_metadata::Message;

use crate::peers::mujoco_python;
use crate::shell::{cargo, command, output, run as step, target};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// For check.py, such as --only speed or --copies 64
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    check: Vec<String>,
}

pub(crate) fn run(options: &Options) -> anyhow::Result<()> {
    let (python, data) = (mujoco_python(&target().join("bench"))?, target().join("robots"));
    if !data.join("gymnasium").exists() {
        let install =
            ["-m", "pip", "install", "--quiet", "--no-deps", "--requirement=xtask/robots/robots.txt", "--target"];
        step(command(&python, &install).arg(&data))?;
    }
    let mut check = command(&python, &["-B", "xtask/robots/check.py", "--runner"]);
    check
        .arg(build_runner("release", &["--package=carom-cli", "--bin=carom"])?)
        .arg("--command")
        .arg(target().join("release").join("carom"));
    step(check.arg("--data").arg(data).args(&options.check))
}

/// Builds Carom's side of the comparison with some other targets, and returns its path.
pub(crate) fn build_runner(profile: &str, others: &[&str]) -> anyhow::Result<std::path::PathBuf> {
    let build = ["build", "--profile", profile, "--package=carom-tests", "--bench=robots"];
    let messages = output(cargo(&build).args(others).arg("--message-format=json-render-diagnostics"))?;
    let runner = Message::parse_stream(messages.as_bytes()).find_map(|message| match message.ok()? {
        Message::CompilerArtifact(artifact) if artifact.target.name == "robots" => artifact.executable,
        _ => None,
    });
    Ok(runner.context("the runner was not built")?.into())
}

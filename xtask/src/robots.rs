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
    let build = ["build", "--release", "--package=carom-cli", "--bin=carom", "--package=carom-tests", "--bench=robots"];
    let messages = output(cargo(&build).arg("--message-format=json-render-diagnostics"))?;
    let runner = Message::parse_stream(messages.as_bytes()).find_map(|message| match message.ok()? {
        Message::CompilerArtifact(artifact) if artifact.target.name == "robots" => artifact.executable,
        _ => None,
    });
    let mut check = command(&python, &["-B", "xtask/robots/check.py", "--runner"]);
    check.arg(runner.context("the runner was not built")?).arg("--command").arg(target().join("release").join("carom"));
    step(check.arg("--data").arg(data).args(&options.check))
}

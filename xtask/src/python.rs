//! Builds the Python package into a virtual environment of its own, and checks it or times it.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::ensure;

use crate::shell::{command, root, run as step, target};

const PACKAGE: &str = "crates/carom-py";
const STUBS: &str = "carom/_native.pyi";

#[derive(clap::Args, Default)]
pub(crate) struct Options {
    /// Accepts the type stubs that the Rust source now makes
    #[arg(long)]
    bless: bool,
    /// Times the environments beside MuJoCo, and a batch beside Rust's, in place of the checks
    #[arg(long)]
    bench: bool,
}

struct Environment(PathBuf);

impl Environment {
    fn install() -> anyhow::Result<Self> {
        let own = Self(target().join("python"));
        if !own.0.join("bin/pip").exists() {
            step(command("python3", &["-m", "venv"]).arg(&own.0))?;
        }
        step(&mut own.command(
            "pip",
            &["install", "--quiet", "--disable-pip-version-check", "--requirement=requirements.txt"],
        )?)?;
        step(&mut own.command("maturin", &["develop", "--profile=python"])?)?;
        Ok(own)
    }

    /// One of its programs, run in the package's folder. PyO3 is built again whenever `PATH` finds another Python.
    fn command(&self, program: &str, arguments: &[&str]) -> anyhow::Result<Command> {
        let (mut command, old) =
            (command(self.0.join("bin").join(program), arguments), env::var_os("PATH").unwrap_or_default());
        let path = env::join_paths([self.0.join("bin")].into_iter().chain(env::split_paths(&old)))?;
        command.current_dir(root().join(PACKAGE)).env("VIRTUAL_ENV", &self.0).env("PATH", path);
        Ok(command)
    }
}

pub(crate) fn run(options: &Options) -> anyhow::Result<()> {
    let python = Environment::install()?;
    if options.bench {
        let runner = crate::robots::build_runner("python", &[])?;
        return step(python.command("python", &["benchmarks/environments.py", "--runner"])?.arg(runner));
    }
    let (fresh, kept) = (python.0.join("stubs"), root().join(PACKAGE).join("python").join(STUBS));
    step(python.command("maturin", &["generate-stubs", "--profile=python", "--out"])?.arg(&fresh))?;
    if options.bless {
        fs::copy(fresh.join(STUBS), &kept)?;
    }
    ensure!(
        fs::read(fresh.join(STUBS))? == fs::read(kept)?,
        "the type stubs are stale: run `cargo xtask python --bless`"
    );
    step(&mut python.command("ruff", &["check", "--no-cache"])?)?;
    step(&mut python.command("ruff", &["format", "--check", "--no-cache"])?)?;
    step(python.command("mypy", &["--cache-dir"])?.arg(python.0.join("mypy")))?;
    step(&mut python.command("pytest", &["--quiet", "-p", "no:cacheprovider"])?)
}

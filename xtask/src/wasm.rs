//! Checks the golden hashes under Node, with and without simd128.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, bail};

use crate::shell::{cargo, command, output, root, run as step, target};

const TARGET: &str = "wasm32-unknown-unknown";
const STORED: &str = "tests/determinism/snapshots/determinism__golden_hashes.snap";
/// The module is given no imports, so it runs as it would on any web page.
const RUNNER: &str = "const module = new WebAssembly.Module(require('fs').readFileSync(process.argv[1]));
console.log(new WebAssembly.Instance(module, {}).exports.main(0, 0));";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// A compiler that has the wasm32-unknown-unknown target, if the usual one lacks it
    #[arg(long, value_name = "PROGRAM")]
    rustc: Option<PathBuf>,
}

pub(crate) fn run(options: &Options) -> anyhow::Result<()> {
    let (folder, stored) = (target().join("wasm"), fs::read_to_string(root().join(STORED))?);
    let (robots, scenes) =
        (folder.join("robots.world"), Vec::from_iter(stored.lines().filter(|line| line.contains(" state "))));
    fs::create_dir_all(&folder)?;
    let mut save =
        cargo(&["run", "--locked", "--package", "carom-cli", "--", "run", "tests/determinism/scenes/robots.json"]);
    step(save.args(["--steps", "0", "--save"]).arg(&robots))?;

    for (name, flags) in [("simd128", "-C target-feature=+simd128"), ("plain", "")] {
        let mut build = cargo(&["build", "--locked", "--release", "--package", "carom-portable", "--target", TARGET]);
        build.arg("--target-dir").arg(&folder).envs(options.rustc.iter().map(|rustc| ("RUSTC", rustc)));
        step(build.env("RUSTFLAGS", flags).env("CAROM_ROBOTS_WORLD", &robots))?;
        let module = folder.join(TARGET).join("release/carom-portable.wasm");
        let code: usize = output(command("node", &["-e", RUNNER]).arg(module))?.trim().parse()?;
        if let Some(index) = code.checked_sub(1) {
            bail!("{name}: the hashes are not `{}`", scenes.get(index).context("the module failed")?);
        }
        println!("{name}: all {} scenes have their golden hashes", scenes.len());
    }
    Ok(())
}

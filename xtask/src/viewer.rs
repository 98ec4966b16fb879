//! Lints the replay page, checks its types, and tests it in headless Chromium.

use std::fs;

use crate::shell::{cargo, command, root, run as step, target};

const FOLDER: &str = "xtask/viewer";

pub(crate) fn run() -> anyhow::Result<()> {
    let tool = |name| root().join(FOLDER).join("node_modules/.bin").join(name);
    step(&mut command("npm", &["ci", "--prefer-offline", "--no-audit", "--no-fund", "--prefix", FOLDER]))?;
    step(&mut command(
        tool("eslint"),
        &["--config", "xtask/viewer/eslint.config.js", "crates/carom-view/src", FOLDER],
    ))?;
    step(&mut command(tool("tsc"), &["--project", FOLDER]))?;

    let pictures = target().join("pictures");
    fs::create_dir_all(&pictures)?;
    // With the whole workspace's features, so that nothing is built twice.
    step(&mut cargo(&["build", "--locked", "--workspace", "--bins", "--tests"]))?;
    let mut test = command("node", &["--test", "--test-reporter=spec", "--test-concurrency=1"]);
    test.args(["page", "readings", "controls"].map(|name| format!("{FOLDER}/{name}.test.js")));
    step(test.env("CAROM", target().join("debug/carom")).env("PICTURES", &pictures))?;
    println!("the pictures are in {}", pictures.display());
    Ok(())
}

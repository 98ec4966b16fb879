//! Checks the Bevy plugin, which is a workspace of its own.

use crate::shell::{cargo, run as step};

pub(crate) fn run() -> anyhow::Result<()> {
    let cargo = |chore: &str, rest: &[&str]| {
        let mut command = cargo(&[chore, "--manifest-path", "crates/bevy_carom/Cargo.toml"]);
        command.args(rest);
        command
    };
    step(&mut cargo("fmt", &["--package", "bevy_carom", "--package", "playground", "--check"]))?;
    step(&mut cargo("clippy", &["--locked", "--workspace", "--all-targets", "--", "-D", "warnings"]))?;
    step(&mut cargo("clippy", &["--locked", "--no-default-features", "--", "-D", "warnings"]))?;
    step(cargo("doc", &["--locked", "--no-deps"]).env("RUSTDOCFLAGS", "-D warnings"))?;
    step(&mut cargo("test", &["--locked"]))
}

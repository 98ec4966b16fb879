//! Checks the golden hashes on a second architecture, under an emulator.

use std::path::PathBuf;

use crate::shell::{cargo, root, run as step, target};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// A compiler that has the aarch64-unknown-linux-gnu target, if the usual one lacks it
    #[arg(long, value_name = "PROGRAM")]
    rustc: Option<PathBuf>,
}

pub(crate) fn run(options: &Options) -> anyhow::Result<()> {
    let mut test =
        cargo(&["test", "--locked", "--ignore-rust-version", "--release", "--target", "aarch64-unknown-linux-gnu"]);
    test.args(["--package", "carom-tests", "--test", "determinism", "--target-dir"]).arg(target().join("aarch64"));
    test.args(["golden_hashes", "--", "--exact"]).envs(options.rustc.iter().map(|rustc| ("RUSTC", rustc)));
    test.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
    test.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER", "qemu-aarch64 -L /usr/aarch64-linux-gnu");
    step(test.env("INSTA_WORKSPACE_ROOT", root()).env("INSTA_UPDATE", "no"))
}

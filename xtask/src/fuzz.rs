//! Feeds each parser and decoder damaged files, and the world random calls.

use crate::shell::{cargo, run as step};

/// How the names of the tests in `tests/engine/fuzz.rs` begin.
const FUZZ_TARGETS: [&str; 8] = ["json", "sofa", "obj", "stl", "event", "recording", "saved", "world"];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// For each target
    #[arg(long, default_value_t = 600)]
    seconds: u64,
    /// Only this target
    #[arg(value_parser = FUZZ_TARGETS)]
    only: Option<String>,
}

pub(crate) fn run(Options { seconds, only }: &Options) -> anyhow::Result<()> {
    let filter = format!("fuzz::{}", only.as_deref().unwrap_or_default());
    step(
        cargo(&["test", "--test", "engine", "--", "--nocapture", &filter])
            .env("CAROM_FUZZ_SECONDS", seconds.to_string()),
    )
}

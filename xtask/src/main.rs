//! Carom's chores. Run them as `cargo xtask <chore>`.
#![forbid(unsafe_code)]

mod aarch64;
mod bench;
mod bevy;
mod ci;
mod fuzz;
#[cfg(test)]
mod markdown;
mod peers;
mod python;
mod robots;
mod shell;
mod viewer;
mod wasm;
mod workspace;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Runs every check that a change must pass
    Ci,
    /// Times Carom beside its peers, and judges the physics of every run
    Bench(bench::Options),
    /// Installs public robots and MuJoCo, and compares their loading, dynamics, control and speed
    Robots(robots::Options),
    /// Builds the Python package, and lints, type-checks and tests it. It needs Python 3.11 or later
    Python(python::Options),
    /// Fires 100,000 random shots in each of two closed rooms, and checks that none escapes or gains energy
    Shots,
    /// Drops 4,000 random sets of bodies on each other, and measures how deep they go into the floor
    Drops,
    /// Lints the replay page, and tests it in headless Chromium. It needs Node.js and Chromium
    Viewer,
    /// Feeds each parser and decoder damaged files, and the world random calls
    Fuzz(fuzz::Options),
    /// Checks the golden hashes on aarch64. It needs qemu-aarch64 and aarch64-linux-gnu-gcc
    Aarch64(aarch64::Options),
    /// Checks the golden hashes under WebAssembly. It needs Node.js
    Wasm(wasm::Options),
    /// Lints the Bevy plugin and its playground, and tests the plugin
    Bevy,
}

fn main() -> anyhow::Result<()> {
    match Chore::parse() {
        Chore::Aarch64(options) => aarch64::run(&options),
        Chore::Wasm(options) => wasm::run(&options),
        Chore::Bevy => bevy::run(),
        Chore::Viewer => viewer::run(),
        Chore::Fuzz(options) => fuzz::run(&options),
        Chore::Robots(options) => robots::run(&options),
        Chore::Python(options) => python::run(&options),
        Chore::Ci => ci::run(),
        Chore::Bench(options) => bench::run(&options),
        Chore::Shots => run_long_tests("shots::"),
        Chore::Drops => run_long_tests("drops::"),
    }
}

fn run_long_tests(filter: &str) -> anyhow::Result<()> {
    shell::run(&mut shell::cargo(&["test", "--release", "--test", "engine", filter, "--", "--ignored", "--nocapture"]))
}

//! The `carom` command.
#![forbid(unsafe_code)]

mod events;
mod output;
mod run;
mod summary;
mod table;

use std::io::{self, Write};
use std::process::ExitCode;

use carom::scene::{SceneError, SceneErrorKind};
use clap::{Parser, Subcommand};

/// Runs rigid-body scenes on the Carom physics engine.
#[derive(Parser)]
#[command(
    name = "carom",
    version,
    after_help = "Exit status: 0 on success, 2 for bad input, 3 for a scene that needs a missing feature."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Runs a scene file, and prints a summary or writes a trace
    Run(run::Options),
    /// Lists the events of a recording
    Events(events::Options),
}

fn main() -> ExitCode {
    let Arguments { command } = Arguments::parse();
    let outcome = match command {
        Command::Run(options) => run::run(&options),
        Command::Events(options) => events::list(&options),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    // Whoever was reading has all that they wanted.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::from(if error.downcast_ref().map(SceneError::kind) == Some(SceneErrorKind::Unsupported) { 3 } else { 2 })
}

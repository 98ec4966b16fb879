//! The `carom` command, as a function, so that the Python package can have it too.
#![forbid(unsafe_code)]

mod events;
mod explain;
mod output;
mod progress;
mod run;
mod source;
mod summary;
mod table;
mod view;

use std::ffi::OsString;
use std::io::{self, Write};

use carom::scene::{Scene, SceneError, SceneErrorKind};
use clap::{Parser, Subcommand};

/// Runs rigid-body scenes on the Carom physics engine.
#[derive(Parser)]
#[command(
    name = "carom",
    version,
    after_help = "Exit status: 0 on success, 2 for bad input, 3 for a scene that needs a missing feature, 130 after Ctrl-C, 143 after SIGTERM and 129 after SIGHUP."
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
    /// Writes a scene or a recording as one HTML page that replays it, and opens that
    View(view::Options),
    /// Says why two bodies or shapes do or do not collide and report
    Explain(explain::Options),
    /// Checks a scene file without running it
    Check(source::SceneArgs),
    /// Prints the JSON Schema of scene files, for an editor
    Schema,
}

/// Runs a command line, whose first word is the program's name, and returns its exit status.
///
/// It takes over the process: it handles Ctrl-C, and exits after printing its help or a mistake in the arguments.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let Arguments { command } = Arguments::parse_from(arguments);
    let outcome = match command {
        Command::Run(options) => run::run(&options),
        Command::Events(options) => events::list(&options),
        Command::View(options) => view::view(&options),
        Command::Explain(options) => explain::explain(&options),
        Command::Check(source) => source.check(),
        Command::Schema => io::stdout().write_all(Scene::SCHEMA.as_bytes()).map_err(Into::into),
    };
    let Err(error) = outcome else { return 0 };
    if output::is_closed_pipe(&error) {
        return 0;
    }
    if let Some(interruption) = error.downcast_ref::<progress::Interrupted>() {
        output::print_message("note", &interruption.to_string());
        return interruption.status();
    }
    let _ = writeln!(io::stderr(), "error: {error:#}");
    if error.downcast_ref().map(SceneError::kind) == Some(SceneErrorKind::Unsupported) { 3 } else { 2 }
}

//! Runs the code that released documentation shows. See `README.md`.

mod commands;
mod names;
mod programs;

use std::env;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};

/// When this variable is set, the process runs the program that it names, in place of the tests.
const PROGRAM: &str = "CAROM_RELEASED_PROGRAM";

fn main() -> ExitCode {
    if let Ok(wanted) = env::var(PROGRAM) {
        let (_, program) = programs::ALL.iter().find(|(name, _)| *name == wanted).expect("a released program's name");
        return program();
    }
    // Each program has a process of its own, since some write whole files to standard output.
    let program = |&(name, _): &programs::Program| {
        Trial::test(name, move || succeeds(Command::new(env::current_exe()?).env(PROGRAM, name)))
    };
    let trials = programs::ALL.iter().map(program).chain(commands::trials());
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

/// Runs a command quietly. A failure carries what it wrote to standard error.
fn succeeds(command: &mut Command) -> Result<(), Failed> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(())
}

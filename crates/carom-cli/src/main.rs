//! The `carom` command.
#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    carom_cli::run(std::env::args_os()).into()
}

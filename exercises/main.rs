use std::process::ExitCode;

fn main() -> ExitCode {
    cli_tutor::main(&exercises::COURSE)
}

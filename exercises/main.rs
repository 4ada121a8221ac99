use std::process::ExitCode;

fn main() -> ExitCode {
    tutor::main(&exercises::COURSE)
}

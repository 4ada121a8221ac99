//! The `warplab` command.

fn main() -> std::process::ExitCode {
    host::main(host::course::COURSE)
}

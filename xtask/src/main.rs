//! The project's chores, run as `cargo xtask <chore>`. Each has a module, and the work is elsewhere.

mod build_ptx;
mod test;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

/// Warplab's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Compile the kernels to PTX
    BuildPtx(build_ptx::Options),
    /// Check formatting, lints and PTX freshness, then run every test
    Test,
}

fn main() -> ExitCode {
    let outcome = match Chore::parse() {
        Chore::BuildPtx(options) => build_ptx::run(options),
        Chore::Test => test::run(),
    };
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error: {error:#}");
    ExitCode::from(
        error
            .downcast_ref()
            .map_or(1, ptx_builder::Error::exit_status),
    )
}

/// The root of the checkout.
fn repository() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

//! The project's chores, run as `cargo xtask <chore>`. Each has a module, and the work is elsewhere.

mod build_ptx;
mod exercises;
mod learn;
mod new;
mod sim_lib;
mod test;

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::Parser;

/// Warplab's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Compile the kernels to PTX
    BuildPtx(build_ptx::Options),
    /// Do the exercises: each is checked whenever you save it
    #[command(disable_help_flag = true)]
    Learn(learn::Options),
    /// Make a project of your own: one kernel, and a program that launches it
    New(new::Options),
    /// Build the simulator as libcuda.so.1, and print its path
    SimLib,
    /// Check formatting, lints and PTX freshness, then run every test
    Test,
}

fn main() -> ExitCode {
    let outcome = match Chore::parse() {
        Chore::BuildPtx(options) => build_ptx::run(options),
        Chore::Learn(options) => match learn::run(options) {
            Ok(status) => return status,
            Err(error) => Err(error),
        },
        Chore::New(options) => new::run(options),
        Chore::SimLib => sim_lib::run(),
        Chore::Test => test::run(),
    };
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error: {error:#}");
    if error.is::<new::Refusal>() {
        return ExitCode::from(2);
    }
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

/// Where cargo builds: this program is in its `debug` folder.
fn target_directory() -> Result<PathBuf> {
    let program = env::current_exe()?;
    Ok(program
        .ancestors()
        .nth(2)
        .context("xtask is not in a target directory")?
        .to_owned())
}

fn cargo(arguments: &str) -> Result<()> {
    // Tests use the simulator, even beside a GPU, unless the user chose a device.
    let device = env::var_os("WARPLAB_DEVICE").unwrap_or_else(|| "sim".into());
    let cargo = env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    execute(
        Command::new(cargo)
            .args(arguments.split(' '))
            .env("WARPLAB_DEVICE", device),
    )
}

/// Runs a program at the root of the checkout.
fn execute(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command
        .current_dir(repository())
        .status()
        .with_context(|| format!("cannot run {program}"))?;
    let arguments: Vec<_> = command
        .get_args()
        .map(|word| word.to_string_lossy())
        .collect();
    ensure!(
        status.success(),
        "`{program} {}` failed",
        arguments.join(" ")
    );
    Ok(())
}

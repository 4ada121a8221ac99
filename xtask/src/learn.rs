//! `cargo xtask learn`: hands over to the `exercises` package, so that other chores need not wait
//! for the simulator to be built.

use std::env;
use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

#[derive(clap::Args)]
pub struct Options {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub fn run(options: Options) -> Result<ExitCode> {
    let status = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
        .args(["run", "--package", "exercises", "--manifest-path"])
        .arg(crate::repository().join("Cargo.toml"))
        .arg("--")
        .args(options.arguments)
        .status()
        .context("cannot run cargo")?;
    Ok(ExitCode::from(status.code().map_or(1, |code| code as u8)))
}

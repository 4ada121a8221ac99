//! `cargo xtask test`: every check, the quickest first.

use std::env;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::build_ptx;

pub fn run() -> Result<()> {
    step("formatting", || cargo("fmt --all --check"))?;
    step("PTX freshness", build_ptx::check)?;
    step("clippy for the host", || {
        cargo("clippy --workspace --all-targets -- -D warnings")
    })?;
    step("clippy for the GPU", || Ok(build_ptx::kernels().clippy()?))?;
    step("tests", || cargo("test --workspace --no-fail-fast"))?;
    eprintln!("All checks passed.");
    Ok(())
}

fn step(name: &str, check: impl FnOnce() -> Result<()>) -> Result<()> {
    eprintln!("==> {name}");
    check()
}

fn cargo(arguments: &str) -> Result<()> {
    // The simulator, even beside a GPU, unless the user chose a device.
    let device = env::var_os("WARPLAB_DEVICE").unwrap_or_else(|| "sim".into());
    let status = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
        .args(arguments.split(' '))
        .current_dir(crate::repository())
        .env("WARPLAB_DEVICE", device)
        .status()
        .context("cannot run cargo")?;
    ensure!(status.success(), "`cargo {arguments}` failed");
    Ok(())
}

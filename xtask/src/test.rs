//! `cargo xtask test`: every check, the quickest first.

use std::process::Command;

use anyhow::Result;

use crate::{build_ptx, cargo};

const MYPY: &str = "mypy==1.18.2";
const SCRIPTS: [&str; 2] = ["benchmarks", "crates/sim-lib/examples"];

pub fn run() -> Result<()> {
    step("formatting", || cargo("fmt --all --check"))?;
    step("PTX freshness", build_ptx::check)?;
    step("types of the Python scripts", type_check_scripts)?;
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

fn type_check_scripts() -> Result<()> {
    let folder = crate::target_directory()?.join(MYPY.replace("==", "-"));
    if !folder.join("mypy").is_dir() {
        crate::execute(
            Command::new("python3")
                .args(["-m", "pip", "install", "--quiet", MYPY, "--target"])
                .arg(&folder),
        )?;
    }
    crate::execute(
        Command::new("python3")
            .env("PYTHONPATH", &folder)
            .args(["-m", "mypy", "--strict", "--cache-dir"])
            .arg(folder.join("cache"))
            .args(SCRIPTS),
    )
}

//! `cargo xtask test`: every check, the quickest first.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::{build_ptx, cargo, exercises};

const MYPY: &str = "mypy==1.18.2";
/// The type check reads only its annotations, so the packages that it runs on are left out.
const MATPLOTLIB: &str = "matplotlib==3.10.7";
const SCRIPTS: [&str; 2] = ["benchmarks", "crates/sim-lib/examples"];

pub fn run() -> Result<()> {
    step("formatting", || cargo("fmt --all --check"))?;
    step("formatting of the exercises", exercises::check_formatting)?;
    step("PTX freshness", build_ptx::check)?;
    step("freshness of the performance page", || {
        python(&["benchmarks/publish.py", "--check"])
    })?;
    step("types of the Python scripts", type_check_scripts)?;
    step("tests of the benchmark's scripts", || {
        python(&[
            "-m",
            "unittest",
            "discover",
            "--start-directory",
            "benchmarks",
        ])
    })?;
    step("clippy for the host", || {
        cargo("clippy --workspace --all-targets -- -D warnings")
    })?;
    step("clippy for the GPU", || Ok(build_ptx::kernels().clippy()?))?;
    step("clippy for the exercises", exercises::lint)?;
    step("documentation", build_documentation)?;
    step("tests", || cargo("test --workspace --no-fail-fast"))?;
    step("the exercises", || cargo("xtask learn --verify"))?;
    eprintln!("All checks passed.");
    Ok(())
}

fn step(name: &str, check: impl FnOnce() -> Result<()>) -> Result<()> {
    eprintln!("==> {name}");
    check()
}

fn build_documentation() -> Result<()> {
    let mut cargo = crate::programs::cargo_command();
    cargo.args(["doc", "--workspace", "--no-deps"]);
    crate::execute(cargo.env("RUSTDOCFLAGS", "-Dwarnings"))
}

fn python(arguments: &[&str]) -> Result<()> {
    crate::execute(Command::new("python3").args(arguments))
}

fn type_check_scripts() -> Result<()> {
    let mypy = install(MYPY, &[])?;
    let matplotlib = install(MATPLOTLIB, &["--no-deps"])?;
    crate::execute(
        Command::new("python3")
            .env("PYTHONPATH", env::join_paths([&mypy, &matplotlib])?)
            .args(["-m", "mypy", "--strict", "--cache-dir"])
            .arg(mypy.join("cache"))
            .args(SCRIPTS),
    )
}

/// The folder under `target` that holds a Python `package==version`. It is fetched the first time.
fn install(requirement: &str, options: &[&str]) -> Result<PathBuf> {
    let folder = crate::target_directory()?.join(requirement.replace("==", "-"));
    let package = requirement.split("==").next().unwrap_or(requirement);
    if !folder.join(package).is_dir() {
        crate::execute(
            Command::new("python3")
                .args(["-m", "pip", "install", "--quiet", requirement])
                .args(options)
                .arg("--target")
                .arg(&folder),
        )?;
    }
    Ok(folder)
}

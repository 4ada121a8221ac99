//! `cargo xtask sim-lib`: the simulator as a library that stands in for NVIDIA's driver.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;

use anyhow::{Context, Result};

/// The name by which programs ask for the driver.
const DRIVER: &str = if cfg!(windows) {
    "nvcuda.dll"
} else {
    "libcuda.so.1"
};

pub fn run() -> Result<()> {
    // The dev profile optimises the simulator fully, and shares its build with the lessons.
    crate::cargo("build --package sim-lib")?;
    let target = crate::target_directory()?;
    let built = target.join(format!("debug/{DLL_PREFIX}warplab_cuda{DLL_SUFFIX}"));

    // A folder of its own, so that putting it on the library path brings in nothing else.
    let folder = target.join("sim-lib");
    fs::create_dir_all(&folder)?;
    // A program may have the old file mapped, so it is replaced, not overwritten.
    let fresh = tempfile::NamedTempFile::new_in(&folder)?;
    fs::copy(&built, &fresh).with_context(|| format!("cannot copy {}", built.display()))?;
    fresh.persist(folder.join(DRIVER))?;
    println!("{}", folder.join(DRIVER).display());
    Ok(())
}

//! Tells whether PTX still matches its sources, without any kernel toolchain.
//!
//! All PTX that the builder writes has a [`Record`] of each file that rustc read. A kernel crate's
//! PTX also opens with a stamp, which is the hash of the kernel library, the [`Toolkit`]. Nothing
//! else counts, so work on one lesson never disturbs another's PTX.

mod input;
mod modules;
mod record;
mod scan;
mod source;

use std::io;
use std::path::Path;

pub use input::{header, read_input};
pub use modules::{KernelCrate, Module};
pub use record::{Record, outdated};
pub use source::{Source, Toolkit};

const STAMP_PREFIX: &str = "// stamp: ";

/// For a build script: fails the build, naming the command to type, unless `<kernels>/ptx` is up
/// to date. Also has cargo run the script again whenever that may have changed.
///
/// ```no_run
/// ptx_stamp::require_fresh("../kernels");
/// ```
pub fn require_fresh(kernels: impl AsRef<Path>) {
    let kernels = kernels.as_ref();
    let watched = [kernels.join("src"), kernels.join("ptx")];
    for path in watched.into_iter().chain(Toolkit::paths()) {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    match complaint(kernels) {
        Ok(None) => {}
        Ok(Some(complaint)) => println!("cargo::error={complaint}"),
        Err(error) => println!("cargo::error={error}"),
    }
}

/// What to tell the user if `<kernels>/ptx` is not up to date.
pub fn complaint(kernels: &Path) -> io::Result<Option<String>> {
    let stale = KernelCrate::read(kernels, &Toolkit::read()?)?.stale(&kernels.join("ptx"));
    Ok((!stale.is_empty()).then(|| {
        let names = stale.join(", ");
        format!("the PTX of {names} is out of date: run `cargo xtask build-ptx`")
    }))
}

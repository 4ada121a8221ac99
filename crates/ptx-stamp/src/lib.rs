//! Tells whether PTX still matches its sources, without any kernel toolchain.
//!
//! All PTX that the builder writes has a [`Record`] of the files that rustc read for it.

mod complaints;
mod folder;
mod input;
mod record;
mod source;

use std::path::Path;

pub use complaints::{complaint, outdated};
pub use folder::{INDEX, indexed, module_comment};
pub use input::{header, read_input};
pub use record::Record;
pub use source::Source;

/// For a build script: fails the build, naming the command to type, unless `<kernels>/ptx` is up
/// to date. Also has cargo run the script again whenever that may have changed.
///
/// ```no_run
/// ptx_stamp::require_fresh("../kernels");
/// ```
pub fn require_fresh(kernels: impl AsRef<Path>) {
    let ptx = kernels.as_ref().join("ptx");
    let records = folder::contents(&ptx)
        .into_iter()
        .flat_map(|(_, records)| records);
    for path in records.map(|record| record.path).chain([ptx]) {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    if let Some(complaint) = complaint(kernels.as_ref()) {
        println!("cargo::error={complaint}");
    }
}

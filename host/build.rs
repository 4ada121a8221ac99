//! Stops the build if the embedded PTX is older than the kernels' source, and lists that source
//! for embedding too.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    ptx_stamp::require_fresh("../kernels");

    let mut entries = Vec::new();
    list_sources("kernels/src", &mut entries)?;
    entries.sort();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("sources.rs"), format!("&[{}]", entries.join(",")))
}

/// Adds a `(name, text)` expression for each Rust file under `folder`, named as the PTX names it.
fn list_sources(folder: &str, entries: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(Path::new("..").join(folder))? {
        let entry = entry?;
        let name = format!("{folder}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            list_sources(&name, entries)?;
        } else if name.ends_with(".rs") && entry.path().is_file() {
            entries.push(format!(
                r#"({name:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../", {name:?})))"#
            ));
        }
    }
    Ok(())
}

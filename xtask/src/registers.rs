//! Keeps the lessons' registers and spills beside their PTX, so that estimates need no assembler.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use ptx_assembler::{Ptxas, Record};

const FILE: &str = "registers.txt";
/// That of the default card.
const ARCHITECTURE: u32 = 90;

/// The text of each module that has a kernel, in the order of their names.
fn modules(folder: &Path) -> Result<Vec<String>> {
    let mut paths = Vec::from_iter(fs::read_dir(folder)?.flatten().map(|entry| entry.path()));
    paths.retain(|path| path.extension().is_some_and(|it| it == "ptx"));
    paths.sort();
    let mut texts = paths
        .iter()
        .map(fs::read_to_string)
        .collect::<Result<Vec<_>, _>>()?;
    texts.retain(|text| text.contains(".entry "));
    Ok(texts)
}

/// Editing a kernel works offline, so a missing assembler is only a warning.
pub fn renew(folder: &Path) -> Result<()> {
    let old = fs::read_to_string(folder.join(FILE)).unwrap_or_default();
    match Record(&old).renewed(&modules(folder)?, ARCHITECTURE, Ptxas::find) {
        Ok(new) if new == old => {}
        Ok(new) => util_files::replace_file(&folder.join(FILE), new.as_bytes())?,
        Err(cause) => {
            eprintln!("warning: estimates will guess the changed kernels' registers: {cause}")
        }
    }
    Ok(())
}

pub fn check(folder: &Path) -> Result<()> {
    let text = fs::read_to_string(folder.join(FILE))?;
    let is_fresh = modules(folder)?.iter().all(|ptx| Record(&text).knows(ptx));
    ensure!(
        is_fresh,
        "kernels/ptx/{FILE} is out of date: run `cargo xtask build-ptx` while online"
    );
    Ok(())
}

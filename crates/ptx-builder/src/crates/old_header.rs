//! Compiles a crate whose root opens as rust-cuda's guide says:
//! `#![cfg_attr(target_os = "cuda", no_std, feature(register_attr), register_attr(nvvm_internal))]`.
//!
//! Rust has dropped that feature, and the user's file must not change. So rustc is given a copy of
//! the root, among links to all that lies around the original.

use std::path::{self, Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

const DROPPED: &str = "register_attr";

/// The folders that lead to a crate's root, made again below a temporary one.
pub struct Mirror {
    /// The copy of the root.
    pub root: PathBuf,
    top: TempDir,
}

impl Mirror {
    /// `text` is what the file `root` holds.
    pub fn if_needed(root: &Path, text: &str) -> io::Result<Option<Self>> {
        if !text.contains(DROPPED) {
            return Ok(None);
        }
        let (top, root) = (tempfile::tempdir()?, path::absolute(root)?);
        let root = root
            .with_file_name("")
            .canonicalize()?
            .join(root.file_name().unwrap_or_default());
        let mirrored = |path: &Path| top.path().join(path.strip_prefix("/").unwrap_or(path));
        fs::create_dir_all(mirrored(&root).with_file_name(""))?;
        for folder in root.ancestors().skip(1) {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                if !root.starts_with(entry.path()) {
                    symlink(&entry.path(), &mirrored(&entry.path()))?;
                }
            }
        }
        let root = mirrored(&root);
        fs::write(&root, harmless(text))?;
        Ok(Some(Self { root, top }))
    }

    /// Turns the mirror's paths in `text` into the originals'.
    pub fn restore_paths(&self, text: &str) -> String {
        text.replace(
            &self.top.path().display().to_string().replace(' ', "\\ "),
            "",
        )
    }
}

/// The attribute becomes an `allow`, and the feature one that changes nothing. No column moves.
fn harmless(text: &str) -> String {
    let mut pieces = text.split(DROPPED);
    let mut edited = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let word = if piece.trim_start().starts_with('(') {
            "allow"
        } else {
            "never_type"
        };
        edited += &format!("{word:0$}{piece}", DROPPED.len());
    }
    edited
}

/// Kernels are compiled only on Unix, but this crate compiles everywhere.
pub fn symlink(original: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(original, link);
    #[cfg(not(unix))]
    fs::hard_link(link.with_file_name(original), link)
}

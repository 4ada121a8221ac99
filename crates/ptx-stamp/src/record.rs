//! The comments in which PTX names the files that it was compiled from, each with its hash:
//! `// source: 8c1f0e5a3b2d4c67 ../src/julia.rs`.
//!
//! A path is relative to the PTX's own folder, so the two can be moved or committed together.

use std::hash::Hasher;
use std::io;
use std::path::{self, Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::Source;
use crate::input::read_at_most;

const PREFIX: &str = "// source: ";
/// NVIDIA's assembler takes only ASCII, even in a comment.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b'"');
/// Of a file that a kernel includes as data.
const MOST_MIB: u64 = 64;

/// A file that went into some PTX, as it was then.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub path: PathBuf,
    hash: String,
}

impl Record {
    /// The file as it is now. Rust source counts as rustc sees it, whatever its line endings.
    pub fn of_file(path: &Path) -> io::Result<Self> {
        let bytes = read_at_most(path, MOST_MIB)?;
        let is_rust = (path.extension()).is_some_and(|kind| kind.eq_ignore_ascii_case("rs"));
        Ok(match str::from_utf8(&bytes) {
            Ok(text) if is_rust => Self::of_contents(path, Source::normalised(text).as_bytes()),
            _ => Self::of_contents(path, &bytes),
        })
    }

    /// The file as it was when it held `contents`.
    pub fn of_contents(path: &Path, contents: &[u8]) -> Self {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(contents);
        Self {
            path: path.to_owned(),
            hash: format!("{:016x}", hasher.finish()),
        }
    }

    /// The comment, for PTX that will lie in `folder`, which must exist. With no folder, the path is
    /// given in full.
    pub fn comment(&self, folder: Option<&Path>) -> io::Result<String> {
        // Only its folder is resolved: the file itself may be a link, later pointed elsewhere.
        let path = path::absolute(&self.path)?;
        let resolved = path.with_file_name("").canonicalize()?;
        let resolved = resolved.join(path.file_name().unwrap_or_default());
        let folder = folder.map(Path::canonicalize).transpose()?;
        let relative = folder.and_then(|folder| pathdiff::diff_paths(&resolved, folder));
        let relative = relative.unwrap_or(resolved);
        let Some(relative) = relative.to_str() else {
            let path = relative.display();
            return Err(io::Error::other(format!("the path {path} is not UTF-8")));
        };
        let relative = relative.replace(path::MAIN_SEPARATOR, "/");
        let relative = utf8_percent_encode(&relative, ESCAPED);
        Ok(format!("{PREFIX}{} {relative}", self.hash))
    }

    /// All that `text`, the contents of the file `ptx`, records. The first is the one that was named
    /// to the builder: a Rust file, or a crate's manifest.
    pub fn all(ptx: &Path, text: &str) -> Vec<Self> {
        // A pipe lies in no folder.
        let Ok(ptx) = ptx.canonicalize() else {
            return Vec::new();
        };
        let read = |line: &str| {
            let (hash, path) = line.strip_prefix(PREFIX)?.split_once(' ')?;
            Some(Self {
                path: ptx.with_file_name(&*percent_decode_str(path).decode_utf8_lossy()),
                hash: hash.to_owned(),
            })
        };
        let lines = text.trim_start_matches('\u{feff}').lines();
        lines.filter_map(read).collect()
    }

    pub fn is_unchanged(&self) -> bool {
        Self::of_file(&self.path).is_ok_and(|now| now == *self)
    }
}

//! The comments in which PTX names the files that it was compiled from, each with its hash:
//! `// source: 8c1f0e5a3b2d4c67 ../src/julia.rs`.
//!
//! A path is relative to the PTX's own folder, so the two can be moved or committed together.

use std::hash::Hasher;
use std::path::{self, Path, PathBuf};
use std::{env, fs, io};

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

    /// The comment, for PTX that will lie in `folder`. That must exist.
    pub fn comment(&self, folder: &Path) -> io::Result<String> {
        // Only its folder is resolved: the file itself may be a link, later pointed elsewhere.
        let path = path::absolute(&self.path)?;
        let resolved = path.with_file_name("").canonicalize()?;
        let resolved = resolved.join(path.file_name().unwrap_or_default());
        let relative = pathdiff::diff_paths(&resolved, folder.canonicalize()?).unwrap_or(resolved);
        let Some(relative) = relative.to_str() else {
            let path = relative.display();
            return Err(io::Error::other(format!("the path {path} is not UTF-8")));
        };
        let relative = relative.replace(path::MAIN_SEPARATOR, "/");
        let relative = utf8_percent_encode(&relative, ESCAPED);
        Ok(format!("{PREFIX}{} {relative}", self.hash))
    }

    /// All that `text`, the contents of the file `ptx`, records. The first is the one that was named
    /// to the compiler.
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

/// Why the PTX in the file `ptx` must not run, if its sources are there and have changed.
pub fn outdated(ptx: &Path, text: &str) -> Option<String> {
    let records = Record::all(ptx, text);
    // PTX that was handed on without its source is all that there is to run.
    let root = records.first().filter(|root| root.path.exists())?;
    let changed = records.iter().find(|record| !record.is_unchanged())?;
    let (root, mut command) = (shown(&root.path), "cargo xtask build-ptx".to_owned());
    if !text.starts_with(crate::STAMP_PREFIX) {
        command += &format!(" --file {}", quoted(&root));
        if root.with_extension("ptx") != shown(ptx) {
            command += &format!(" --output {}", quoted(ptx));
        }
    }
    Some(format!(
        "{} is out of date: {} has {} since it was built. Build it again:\n  {command}",
        ptx.display(),
        shown(&changed.path).display(),
        if changed.path.exists() {
            "changed"
        } else {
            "gone"
        },
    ))
}

/// The path from the working directory, if the file is below that.
fn shown(path: &Path) -> PathBuf {
    let path = path::absolute(path).unwrap_or_default();
    let folder = fs::canonicalize(path.with_file_name(""));
    let path = folder.map_or(path.clone(), |folder| {
        folder.join(path.file_name().unwrap_or_default())
    });
    let here = env::current_dir()
        .and_then(fs::canonicalize)
        .unwrap_or_default();
    path.strip_prefix(here).unwrap_or(&path).to_owned()
}

fn quoted(path: &Path) -> String {
    shell_words::quote(&path.to_string_lossy()).into_owned()
}

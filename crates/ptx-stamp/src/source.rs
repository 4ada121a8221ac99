//! Source files, read the same way on every platform.

use std::path::Path;
use std::{fs, io};

use crate::input::{cannot_read, read_input};

/// One input of the PTX.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    /// A relative path, with forward slashes.
    pub path: String,
    /// The contents, with no byte-order mark and with Unix line endings.
    pub text: String,
}

impl Source {
    /// Reads `root/path`.
    pub fn read(root: &Path, path: &str) -> io::Result<Self> {
        let file = root.join(path);
        let refusal = |cause| cannot_read(&file, io::Error::new(io::ErrorKind::InvalidData, cause));
        let text = (String::from_utf8(read_input(&file)?).ok())
            .filter(|text| !text.contains('\0'))
            .ok_or_else(|| refusal("it is not UTF-8 text; save it as UTF-8"))?;
        // rustc would see one long line, and blame whatever followed the first comment.
        if text.contains('\r') && !text.contains('\n') {
            return Err(refusal(
                "its lines end in CR alone; save it with LF or CRLF",
            ));
        }
        Ok(Self {
            path: path.to_owned(),
            text: Self::normalised(&text),
        })
    }

    pub(crate) fn normalised(text: &str) -> String {
        text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
    }

    /// Reads the file `root/path`, or every Rust file below it if it is a directory.
    pub fn read_tree(root: &Path, path: &str) -> io::Result<Vec<Self>> {
        if !root.join(path).is_dir() {
            return Ok(vec![Self::read(root, path)?]);
        }
        let mut sources = Vec::new();
        for entry in fs::read_dir(root.join(path))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            // Editors keep lock files such as `.#tile.rs` beside the real ones.
            if !name.starts_with('.') && (name.ends_with(".rs") || entry.path().is_dir()) {
                sources.extend(Self::read_tree(root, &format!("{path}/{name}"))?);
            }
        }
        sources.sort();
        Ok(sources)
    }
}

//! Reads the user's files, up to a limit.

use std::fmt::Display;
use std::path::Path;

/// An endless pipe or device shows itself only by being read this far.
const MOST_STREAMED_BYTES: usize = 64 << 20;

/// The bytes of a file or pipe, of which there must be from 1 to `limit`.
pub fn bytes(path: &Path, limit: usize) -> Result<Vec<u8>, String> {
    let limit = if path.is_file() {
        limit
    } else {
        limit.min(MOST_STREAMED_BYTES)
    };
    let bytes = bytes_if_any(path, limit)?;
    if bytes.is_empty() {
        return Err(refusal(path, "it is empty"));
    }
    Ok(bytes)
}

/// Like [`bytes`], but the file may be empty, and a pipe has the same limit.
pub fn bytes_if_any(path: &Path, limit: usize) -> Result<Vec<u8>, String> {
    util_read::at_most(path, limit).map_err(|error| refusal(path, error))
}

pub fn refusal(path: &Path, cause: impl Display) -> String {
    format!("cannot read {}: {cause}", path.display())
}

/// The text in `bytes`, with plain spaces and line ends, or `None` if they are not text.
// Inlined, so that a caller with large files can have it optimised.
#[inline]
pub fn text(bytes: &[u8]) -> Option<String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    // NVRTC ends its PTX as a C string, and DOS ended a file with Ctrl-Z.
    let text = text.trim_end_matches(['\0', '\x1a']);
    let is_binary = text.is_empty() || text.contains(|c| matches!(c, '\0'..='\x08'));
    (!is_binary).then(|| {
        text.replace("\r\n", "\n")
            .replace('\r', "\n")
            .replace('\u{a0}', " ")
    })
}

/// The end of a file's name, in lower case.
pub fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

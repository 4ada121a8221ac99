//! Reads a file that a user controls, and that may therefore be huge or have no end.
//!
//! Build scripts use this too, so it depends on nothing.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The bytes of a file or a pipe, unless there are more than `limit`.
pub fn at_most(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let too_long = || {
        let limit = match limit {
            0x10_0000.. => format!("{} MiB", limit >> 20),
            _ => format!("{limit} bytes"),
        };
        io::Error::other(format!("it is larger than the limit of {limit}"))
    };
    let metadata = path.metadata()?;
    if metadata.is_dir() {
        return Err(io::Error::other("it is a directory"));
    }
    if metadata.len() > limit as u64 {
        return Err(too_long());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Err(too_long());
    }
    Ok(bytes)
}

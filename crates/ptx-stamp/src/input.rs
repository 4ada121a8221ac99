//! Reads files that a user controls, and that may therefore be huge or have no end.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

const MOST_MIB: u64 = 4;
const MOST_BYTES: u64 = MOST_MIB << 20;

/// The contents of an ordinary file of at most 4 MiB. An error's message names the path.
pub fn read_input(path: &Path) -> io::Result<Vec<u8>> {
    let read = || {
        let mut bytes = Vec::new();
        if open(path)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_BYTES {
            return Err(io::Error::other(format!(
                "it is larger than the limit of {MOST_MIB} MiB"
            )));
        }
        Ok(bytes)
    };
    read().map_err(|error| cannot_read(path, error))
}

/// The first line of a PTX file, where its stamp is. Empty if there is no such file.
pub fn first_line(path: &Path) -> String {
    let line = |file: File| BufReader::new(file.take(MOST_BYTES)).lines().next()?.ok();
    open(path).ok().and_then(line).unwrap_or_default()
}

pub(crate) fn cannot_read(path: &Path, error: io::Error) -> io::Error {
    let message = format!("cannot read {}: {error}", path.display());
    io::Error::new(error.kind(), message)
}

/// Looks before it opens, since opening a named pipe waits for a writer.
fn open(path: &Path) -> io::Result<File> {
    match path.metadata()? {
        kind if kind.is_file() => File::open(path),
        kind if kind.is_dir() => Err(io::Error::other("it is a folder")),
        _ => Err(io::Error::other("it is a pipe or a device, not a file")),
    }
}

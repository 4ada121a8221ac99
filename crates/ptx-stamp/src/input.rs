//! Reads files that a user controls, and that may therefore be huge or have no end.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

const MOST_MIB: u64 = 4;

/// The contents of an ordinary file of at most 4 MiB. An error's message names the path.
pub fn read_input(path: &Path) -> io::Result<Vec<u8>> {
    read_at_most(path, MOST_MIB)
}

pub(crate) fn read_at_most(path: &Path, mib: u64) -> io::Result<Vec<u8>> {
    let bytes =
        require_ordinary(path).and_then(|()| util_read::at_most(path, (mib << 20) as usize));
    bytes.map_err(|error| cannot_read(path, error))
}

/// The comments that a PTX file opens with. Empty if there is no such file.
pub fn header(path: &Path) -> String {
    let Ok(file) = require_ordinary(path).and_then(|()| File::open(path)) else {
        return String::new();
    };
    let lines = BufReader::new(file.take(MOST_MIB << 20)).lines();
    let comments = lines.map_while(|line| line.ok().filter(|line| line.starts_with("//")));
    comments.map(|line| line + "\n").collect()
}

pub(crate) fn cannot_read(path: &Path, error: io::Error) -> io::Error {
    let message = format!("cannot read {}: {error}", path.display());
    io::Error::new(error.kind(), message)
}

/// Opening a named pipe waits for a writer.
fn require_ordinary(path: &Path) -> io::Result<()> {
    match path.metadata()? {
        kind if kind.is_file() => Ok(()),
        kind if kind.is_dir() => Err(io::Error::other("it is a folder")),
        _ => Err(io::Error::other("it is a pipe or a device, not a file")),
    }
}

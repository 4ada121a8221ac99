//! Replaces a file in one step, so that no reader, crash or Ctrl-C meets half of it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path};

/// Writes `contents` to `path`, making its folder if need be. A failure leaves the old file as it
/// was, and its message names the path.
pub fn replace_file(path: &Path, contents: &[u8]) -> io::Result<()> {
    write_and_rename(path, contents).map_err(|error| {
        let message = format!("cannot write {}: {error}", path.display());
        io::Error::new(error.kind(), message)
    })
}

fn write_and_rename(path: &Path, contents: &[u8]) -> io::Result<()> {
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    let folder = path::absolute(path)?.with_file_name("");
    // Unlike `create_dir_all`, this says "not a directory" when a file is in the way.
    if !folder.try_exists()? {
        fs::create_dir_all(&folder)?;
    }
    // Opened by hand to get the usual permissions: a temporary file's are private.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    draft.write_all(contents)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

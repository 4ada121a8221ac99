//! Replaces a file by renaming a finished draft over it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path};

use tempfile::NamedTempFile;

/// Writes `contents` to `path`, making its folder if need be. A failure leaves the old file as it
/// was, and its message names the path.
pub fn replace_file(path: &Path, contents: &[u8]) -> io::Result<()> {
    write_and_rename(path, contents).map_err(|error| refusal(path, &error))
}

pub(crate) fn write_and_rename(path: &Path, contents: &[u8]) -> io::Result<()> {
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    let folder = path::absolute(path)?.with_file_name("");
    // Unlike `create_dir_all`, this says "not a directory" when a file is in the way.
    if !folder.try_exists()? {
        fs::create_dir_all(&folder)?;
    }
    let mut draft = draft_beside(path)?;
    draft.write_all(contents)?;
    if let Ok(old) = path.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

pub(crate) fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path::absolute(path)?.with_file_name("");
    // Opened by hand to get the usual permissions: a temporary file's are private.
    tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
}

pub(crate) fn refusal(path: &Path, error: &io::Error) -> io::Error {
    let message = format!("cannot write {}: {error}", path.display());
    io::Error::new(error.kind(), message)
}

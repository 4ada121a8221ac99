//! A lesson's output file: checked before the work begins, and replaced in one step after it.

use std::fmt::{self, Display};
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use crate::{Error, Result, signals};

pub struct Output(PathBuf);

impl Output {
    /// Checks that `path` can be written, and suits the kind of file that `default` names. A
    /// refusal speaks of the `writer`.
    pub fn new(path: &Path, default: &str, writer: &str) -> Result<Self> {
        let output = Self(path.to_owned());
        output
            .check(Path::new(default), writer)
            .map_err(|error| output.refusal(&error))?;
        Ok(output)
    }

    pub fn write(&self, contents: &[u8]) -> Result<()> {
        self.replace(contents).map_err(|error| self.refusal(&error))
    }

    fn check(&self, default: &Path, writer: &str) -> io::Result<()> {
        if self.0.is_dir() || self.0.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::other("that names a directory"));
        }
        if let Some((given, kind)) = self.0.extension().zip(default.extension())
            && !given.eq_ignore_ascii_case(kind)
        {
            return Err(io::Error::other(format!(
                "{writer} writes a .{} file",
                kind.display()
            )));
        }
        if self.is_device_or_pipe() {
            return Ok(());
        }
        if self.0.exists() {
            OpenOptions::new().write(true).open(&self.0)?;
        }
        signals::uninterrupted(|| draft_beside(&self.target()).map(drop))
    }

    fn replace(&self, contents: &[u8]) -> io::Result<()> {
        if self.is_device_or_pipe() {
            return fs::write(&self.0, contents);
        }
        signals::uninterrupted(|| self.replace_file(contents))
    }

    fn replace_file(&self, contents: &[u8]) -> io::Result<()> {
        let target = self.target();
        let mut draft = draft_beside(&target)?;
        draft.write_all(contents)?;
        if let Ok(old) = target.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.persist(target)?;
        Ok(())
    }

    fn is_device_or_pipe(&self) -> bool {
        self.0.metadata().is_ok_and(|metadata| !metadata.is_file())
    }

    /// The file itself, so that a link to it stays a link.
    fn target(&self) -> PathBuf {
        self.0.canonicalize().unwrap_or_else(|_| self.0.clone())
    }

    fn refusal(&self, error: &io::Error) -> Error {
        Error::Input(format!("cannot write {self}: {error}"))
    }
}

fn draft_beside(target: &Path) -> io::Result<NamedTempFile> {
    let directory = target
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty());
    // Opened by hand to get the usual permissions: a temporary file's are private.
    Builder::new().make_in(directory.unwrap_or(Path::new(".")), |path| {
        fs::File::create_new(path)
    })
}

impl Display for Output {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(formatter)
    }
}

//! The files of one command: those that it reads, and those that it may therefore write.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::{self, Path, PathBuf};

use crate::Kind;
use crate::replace::{draft_beside, refusal, write_and_rename};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// A command's inputs, and the outputs that it has been granted so far.
pub struct Plan {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
}

/// A file, pipe or terminal that a [`Plan`] has found safe to write.
pub struct Destination {
    path: PathBuf,
    kind: Kind,
}

impl Plan {
    pub fn reading(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self {
            inputs: inputs.into_iter().map(Into::into).collect(),
            outputs: Vec::new(),
        }
    }

    /// Grants `path`, unless it cannot be written, is an input or another output under any name,
    /// or holds a file that is not of this `kind`. A refusal names the path.
    pub fn output(&mut self, path: &Path, kind: Kind) -> io::Result<Destination> {
        self.claim(path, kind)
            .map_err(|error| refusal(path, &error))?;
        let path = path.to_owned();
        Ok(Destination { path, kind })
    }

    fn claim(&mut self, path: &Path, kind: Kind) -> io::Result<()> {
        if path.is_dir() || path.to_string_lossy().ends_with(path::is_separator) {
            return Err(io::Error::other("that names a directory"));
        }
        if is_stream(path) {
            return Ok(());
        }
        let file = resolve(path)?;
        if let Some(input) = self.inputs.iter().find(|input| is_same(input, &file)) {
            return Err(io::Error::other(format!(
                "it is this command's input, {}. Choose another name for the output",
                input.display()
            )));
        }
        if self.outputs.iter().any(|other| is_same(other, &file)) {
            return Err(io::Error::other("another output goes to the same file"));
        }
        if file.is_file() {
            kind.check(&file)?;
            OpenOptions::new().write(true).open(&file)?;
        } else if file.exists() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        draft_beside(&file)?;
        self.outputs.push(file);
        Ok(())
    }
}

impl Destination {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it is a pipe or the like, whose reader can keep a write waiting.
    pub fn is_stream(&self) -> bool {
        is_stream(&self.path)
    }

    /// Replaces the file in one step. A link to it stays a link.
    pub fn write(&self, contents: &[u8]) -> io::Result<()> {
        let write = || {
            if self.is_stream() {
                return fs::write(&self.path, contents);
            }
            // Something else may have taken the name while the command worked.
            self.kind.check(&self.path)?;
            write_and_rename(&resolve(&self.path)?, contents)
        };
        write().map_err(|error| refusal(&self.path, &error))
    }
}

/// Whether `path` passes bytes on, and so has none to lose.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| {
        #[cfg(unix)]
        if std::os::unix::fs::FileTypeExt::is_block_device(&metadata.file_type()) {
            return false;
        }
        !metadata.is_file() && !metadata.is_dir()
    })
}

/// Like `canonicalize`, for a file that need not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let folder = path.with_file_name("").canonicalize()?;
        match path.read_link() {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.join(path.file_name().unwrap_or_default())),
        }
    }
    Err(io::Error::other("its links go round in a circle"))
}

fn is_same(one: &Path, other: &Path) -> bool {
    // The comparison opens both, which would wait on a named pipe.
    let are_files = one.is_file() && other.is_file();
    one == other || are_files && same_file::is_same_file(one, other).unwrap_or(false)
}

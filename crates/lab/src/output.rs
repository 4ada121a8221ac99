//! An output file: checked before the work begins, and replaced in one step after it.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use util_files::signals;
use util_files::{Destination, Kind, Plan};
use util_text::read;

use crate::error::{Error, Result};

pub struct Output(Destination);

impl Output {
    pub fn new(plan: &mut Plan, path: &Path, kind: Kind) -> Result<Self> {
        // The check leaves a draft behind if it is interrupted.
        let destination = signals::uninterrupted(|| plan.output(path, kind));
        destination.map(Self).map_err(refusal)
    }

    /// For a `writer` that makes one kind of file, the kind that `example` names.
    pub fn like(example: &str, plan: &mut Plan, path: &Path, writer: &str) -> Result<Self> {
        let example = Path::new(example);
        let kind = Kind::named_by(example).expect("a default name has a known extension");
        if path.extension().is_some() && Kind::named_by(path) != Some(kind) && !path.is_dir() {
            return Err(Error::Input(format!(
                "cannot write {}: {writer} writes a .{} file",
                path.display(),
                read::extension(example)
            )));
        }
        Self::new(plan, path, kind)
    }

    pub fn write(&self, contents: &[u8]) -> Result<()> {
        let write = || self.0.write(contents).map_err(refusal);
        if self.0.is_stream() {
            write()
        } else {
            signals::uninterrupted(write)
        }
    }
}

fn refusal(error: io::Error) -> Error {
    Error::Input(error.to_string())
}

impl Display for Output {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.path().display().fmt(formatter)
    }
}

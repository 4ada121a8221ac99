//! The kernels' source, for quoting.

use std::fs;
use std::path::Path;

/// What the program has embedded beside its PTX.
#[derive(Clone, Copy)]
pub struct Embedded {
    /// The name and the text of each file that the PTX was built from.
    pub files: &'static [(&'static str, &'static str)],
    /// The record of the registers that its kernels need.
    pub registers: &'static str,
}

impl Embedded {
    /// The text of the file that the PTX calls `name`, embedded or not.
    pub fn lookup(self, name: &str) -> Option<String> {
        match self.files.iter().find(|(known, _)| *known == name) {
            Some((_, text)) => Some((*text).to_owned()),
            None if Path::new(name).is_file() => fs::read_to_string(name).ok(),
            None => None,
        }
    }
}

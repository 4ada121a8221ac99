//! The kernels' source, for quoting.

use std::fs;
use std::path::Path;

/// The name and the text of each file that the program has embedded. That is the very text which
/// its PTX was built from.
#[derive(Clone, Copy)]
pub struct Embedded(pub &'static [(&'static str, &'static str)]);

impl Embedded {
    /// The text of the file that the PTX calls `name`, embedded or not.
    pub fn lookup(self, name: &str) -> Option<String> {
        match self.0.iter().find(|(known, _)| *known == name) {
            Some((_, text)) => Some((*text).to_owned()),
            None if Path::new(name).is_file() => fs::read_to_string(name).ok(),
            None => None,
        }
    }
}

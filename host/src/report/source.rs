//! The kernels' source, for quoting. It is embedded, so it is the text that the PTX was built from.

use std::fs;
use std::path::Path;

const EMBEDDED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// The text of the file that the PTX calls `name`.
pub fn lookup(name: &str) -> Option<String> {
    match EMBEDDED.iter().find(|(known, _)| *known == name) {
        Some((_, text)) => Some((*text).to_owned()),
        None if Path::new(name).is_file() => fs::read_to_string(name).ok(),
        None => None,
    }
}

//! A part of the toolchain that is not there.

use std::fmt::{self, Display};

#[derive(Debug)]
pub struct Missing {
    /// What was found in its place.
    pub found: String,
    /// The step that brings it.
    pub fix: String,
}

impl Missing {
    pub(crate) fn new(found: impl Display, fix: impl Display) -> Self {
        Self {
            found: found.to_string(),
            fix: fix.to_string(),
        }
    }
}

impl Display for Missing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}\nTo fix it: {}", self.found, self.fix)
    }
}

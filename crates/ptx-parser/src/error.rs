//! Why a text is refused.

/// The longest text that [`parse`](crate::parse) accepts, in bytes.
pub const MAX_BYTES: usize = 16 << 20;

/// How deep blocks, initialisers and constant expressions may nest.
pub const MAX_NESTING: usize = 64;

/// Why a text is not PTX, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Error {
    /// The line of the PTX text, counted from 1.
    pub line: u32,
    pub cause: String,
}

impl Error {
    pub fn new(line: u32, cause: impl Into<String>) -> Self {
        Self {
            line,
            cause: cause.into(),
        }
    }
}

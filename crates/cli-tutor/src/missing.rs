//! The failure that is the machine's, and not the answer's.

/// The device that was asked for, or a tool, is not there.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Missing(pub String);

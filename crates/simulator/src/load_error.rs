//! Why a module cannot be loaded.

use ptx_parser::Version;

use crate::card;

#[derive(Debug, Clone, thiserror::Error)]
pub enum LoadError {
    #[error("the PTX is malformed at {0}")]
    Malformed(#[from] ptx_parser::Error),
    #[error("line {line} of the PTX uses {what}, which the simulator does not support")]
    Unsupported { line: u32, what: String },
    #[error("the PTX is of version {0}, and the simulator reads up to {newest}; build it for an older version", newest = card::PTX_VERSION)]
    VersionTooNew(Version),
    #[error(
        "the PTX is for sm_{target}, and the simulator presents sm_{presented}; build it for that or an older architecture"
    )]
    TargetTooNew { target: u32, presented: u32 },
    #[error("the device has no room for the variable `{name}` of {bytes} bytes")]
    OutOfMemory { name: String, bytes: u64 },
}

impl LoadError {
    pub fn malformed(line: u32, cause: impl Into<String>) -> Self {
        Self::Malformed(ptx_parser::Error::new(line, cause))
    }
}

pub type Result<T> = std::result::Result<T, LoadError>;

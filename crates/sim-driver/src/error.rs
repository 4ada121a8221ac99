//! A failed call: the status that NVIDIA's driver would return, and the reason in words.

use std::fmt::Display;
use std::ops::RangeInclusive;

use cuda_api::{Status, status};
use sim_report::{Finding, Kind};
use simulator::{LoadError, Refusal};

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Debug, Clone)]
pub struct Error {
    pub status: Status,
    /// The cause, and the remedy if there is one.
    pub explanation: String,
}

impl Error {
    pub fn new(status: Status, explanation: impl ToString) -> Self {
        Self {
            status,
            explanation: explanation.to_string(),
        }
    }

    pub fn invalid(explanation: impl ToString) -> Self {
        Self::new(status::INVALID_VALUE, explanation)
    }

    /// A number that the C enum called `kind` does not have.
    pub fn unknown(kind: &str, value: u32) -> Self {
        Self::invalid(format!("{value} is not a `{kind}` that this call takes"))
    }

    /// To NVIDIA's driver, a bad graph or texture is an invalid value and not an invalid handle.
    pub fn about_value(self) -> Self {
        Self::invalid(self.explanation)
    }

    pub fn unsupported(what: &str) -> Self {
        Self::new(
            status::NOT_SUPPORTED,
            format!("the simulator does not support {what}"),
        )
    }
}

/// Fails with `CUDA_ERROR_INVALID_VALUE` and the `complaint`, unless the arguments are valid.
pub fn require(is_valid: bool, complaint: impl Display) -> Result {
    if is_valid {
        Ok(())
    } else {
        Err(Error::invalid(complaint))
    }
}

/// Fails unless `flags` has only bits that are `known`.
pub fn require_flags(flags: u32, known: u32) -> Result {
    let unknown = flags & !known;
    require(
        unknown == 0,
        format_args!("the flags are {flags:#x}, and {unknown:#x} means nothing to this call"),
    )
}

/// Fails unless `value` is among the `known` values of the C enum called `kind`.
pub fn require_among(kind: &str, value: u32, known: RangeInclusive<u32>) -> Result {
    if known.contains(&value) {
        Ok(())
    } else {
        Err(Error::unknown(kind, value))
    }
}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        let status = match error {
            LoadError::VersionTooNew(_) => status::UNSUPPORTED_PTX_VERSION,
            LoadError::OutOfMemory { .. } => status::OUT_OF_MEMORY,
            _ => status::INVALID_PTX,
        };
        Self::new(status, error)
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Unsupported { .. } => Self::new(status::NOT_SUPPORTED, refusal),
            _ => Self::invalid(refusal),
        }
    }
}

impl From<&Finding> for Error {
    fn from(fault: &Finding) -> Self {
        let status = match fault.kind {
            Kind::OutOfBounds | Kind::InvalidTexture | Kind::StackOverflow => {
                status::ILLEGAL_ADDRESS
            }
            Kind::Misaligned => status::MISALIGNED_ADDRESS,
            Kind::Panic => status::ASSERT,
            Kind::InvalidCall => status::INVALID_PC,
            Kind::Endless | Kind::BarrierDivergence | Kind::InvalidWarpSync => {
                status::LAUNCH_TIMEOUT
            }
            _ => status::LAUNCH_FAILED,
        };
        Self::new(status, fault)
    }
}

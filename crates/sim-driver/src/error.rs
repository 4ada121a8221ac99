//! A failed call: the status that NVIDIA's driver would return, and the reason in words.

use cuda_api::{Status, status};
use sim_report::{Finding, Kind};
use simulator::{LoadError, Refusal};

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Debug, Clone)]
pub struct Error {
    pub status: Status,
    /// `None` where the status says it all.
    pub explanation: Option<String>,
}

impl Error {
    pub fn new(status: Status, explanation: impl ToString) -> Self {
        Self {
            status,
            explanation: Some(explanation.to_string()),
        }
    }

    pub fn invalid(explanation: impl ToString) -> Self {
        Self::new(status::INVALID_VALUE, explanation)
    }

    pub fn unsupported(what: &str) -> Self {
        Self::new(
            status::NOT_SUPPORTED,
            format!("the simulator does not support {what}"),
        )
    }
}

/// Fails with `CUDA_ERROR_INVALID_VALUE` unless the arguments are valid.
pub fn require(is_valid: bool) -> Result {
    if is_valid {
        Ok(())
    } else {
        Err(status::INVALID_VALUE.into())
    }
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        Self {
            status,
            explanation: None,
        }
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
        Self::invalid(refusal)
    }
}

impl From<&Finding> for Error {
    fn from(fault: &Finding) -> Self {
        let status = match fault.kind {
            Kind::OutOfBounds | Kind::InvalidTexture => status::ILLEGAL_ADDRESS,
            Kind::Misaligned => status::MISALIGNED_ADDRESS,
            Kind::Panic => status::ASSERT,
            Kind::StackOverflow => status::HARDWARE_STACK_ERROR,
            Kind::InvalidCall => status::INVALID_PC,
            Kind::Endless | Kind::BarrierDivergence | Kind::InvalidWarpSync => {
                status::LAUNCH_TIMEOUT
            }
            _ => status::LAUNCH_FAILED,
        };
        Self::new(status, fault)
    }
}

//! What can stop a lesson, and the exit status of each.

use cuda_api::status;
use cust::error::CudaError;
use driver::SelectError;

/// The result of anything a lesson does.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a command stopped.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A kernel's result was wrong.
    #[error("{0}")]
    Wrong(String),
    /// The request cannot be met as typed: a bad value or a bad file.
    #[error("{0}")]
    Input(String),
    /// The request needs more memory than is free.
    #[error("{0}")]
    TooLarge(String),
    /// A GPU, driver or tool is missing.
    #[error("{0}")]
    Missing(String),
    /// A launch was refused, or the driver reported a failure.
    #[error(transparent)]
    Device(#[from] launch::Error),
}

impl Error {
    /// Whether the driver is reporting that a kernel failed.
    pub fn is_fault(&self) -> bool {
        matches!(self, Self::Device(_)) && self.exit_status() == 1
    }

    pub fn is_lack_of_memory(&self) -> bool {
        match self {
            Self::Device(error) => error.status() == Some(status::OUT_OF_MEMORY),
            other => matches!(other, Self::TooLarge(_)),
        }
    }

    /// The same failure and exit status, with the `place` where it happened put first.
    pub fn within(self, place: &str) -> Self {
        let message = format!("{place}: {self}");
        match self.exit_status() {
            1 => Self::Wrong(message),
            2 => Self::Input(message),
            _ => Self::Missing(message),
        }
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Wrong(_) => 1,
            Self::Input(_) | Self::TooLarge(_) => 2,
            Self::Missing(_) => 3,
            Self::Device(error) => match error.status() {
                None
                | Some(status::OUT_OF_MEMORY | status::INVALID_PTX | status::INVALID_IMAGE) => 2,
                Some(
                    status::NO_DEVICE
                    | status::DEVICE_UNAVAILABLE
                    | status::JIT_COMPILER_NOT_FOUND
                    | status::UNSUPPORTED_PTX_VERSION,
                ) => 3,
                Some(_) => 1,
            },
        }
    }
}

impl From<CudaError> for Error {
    fn from(error: CudaError) -> Self {
        Self::Device(error.into())
    }
}

impl From<SelectError> for Error {
    fn from(error: SelectError) -> Self {
        match error {
            SelectError::NoGpu(_) => Self::Missing(error.to_string()),
            SelectError::Setting(message) => Self::Input(message),
        }
    }
}

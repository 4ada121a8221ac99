//! What can stop a lesson, and the exit status of each.

use std::process::ExitCode;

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
    /// The request cannot be met as typed: a bad value, a bad file, or too much.
    #[error("{0}")]
    Input(String),
    /// A GPU, driver or tool is missing.
    #[error("{0}")]
    Missing(String),
    /// A launch was refused, or the driver reported a failure.
    #[error(transparent)]
    Device(#[from] launch::Error),
}

impl Error {
    pub(crate) fn exit_code(&self) -> ExitCode {
        ExitCode::from(self.exit_status())
    }

    /// Whether the driver is reporting that a kernel failed.
    pub(crate) fn is_fault(&self) -> bool {
        matches!(self, Self::Device(_)) && self.exit_status() == 1
    }

    fn exit_status(&self) -> u8 {
        match self {
            Self::Wrong(_) => 1,
            Self::Input(_) => 2,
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

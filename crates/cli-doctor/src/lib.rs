//! `warplab doctor`: what this machine offers, and the step that closes each gap. It only looks,
//! and downloads, installs and creates nothing.

mod check;
mod nvidia;
pub mod show;
mod toolchain;

use driver::Choice;
use lab::{Card, Result};

use crate::check::Check;

/// Everything that was found.
pub struct Diagnosis {
    /// The device that `auto` picks, or why it could not be opened.
    pub auto: Result<Card>,
    running: Vec<Check>,
    compiling: Vec<Check>,
}

impl Diagnosis {
    pub fn of_this_machine() -> Self {
        Self {
            auto: Card::open(Choice::Auto),
            running: nvidia::checks(),
            compiling: toolchain::checks(),
        }
    }

    fn compiles_kernels(&self) -> bool {
        self.compiling.iter().all(|check| check.fix().is_none())
    }
}

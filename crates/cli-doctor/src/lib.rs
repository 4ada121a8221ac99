//! `warplab doctor`: what this machine offers, and the step that closes each gap. It only looks,
//! and downloads, installs and creates nothing.

mod nvidia;
pub mod show;
mod toolchain;

use std::fmt::Display;

use driver::Choice;
use lab::{Card, Result};

/// Everything that was found.
pub struct Diagnosis {
    /// The device that `auto` picks, or why it could not be opened.
    pub auto: Result<Card>,
    running: Vec<Check>,
    compiling: Vec<Check>,
}

struct Check {
    name: String,
    found: String,
    state: State,
}

#[derive(PartialEq)]
enum State {
    Ready,
    /// The first kernel build will fetch or make it.
    Pending,
    /// With the step that fixes it.
    Gap(String),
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

impl Check {
    fn new(name: &str, found: impl Display, state: State) -> Self {
        Self {
            name: name.to_owned(),
            found: found.to_string(),
            state,
        }
    }

    fn ready(name: &str, found: impl Display) -> Self {
        Self::new(name, found, State::Ready)
    }

    fn pending(name: &str, found: impl Display) -> Self {
        Self::new(name, found, State::Pending)
    }

    fn gap(name: &str, found: impl Display, fix: impl Display) -> Self {
        Self::new(name, found, State::Gap(fix.to_string()))
    }

    fn fix(&self) -> Option<&str> {
        match &self.state {
            State::Gap(fix) => Some(fix),
            State::Ready | State::Pending => None,
        }
    }
}

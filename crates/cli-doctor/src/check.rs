//! One thing that was looked for, and what was found.

use std::fmt::Display;

pub struct Check {
    pub name: String,
    pub found: String,
    pub state: State,
}

#[derive(PartialEq)]
pub enum State {
    Ready,
    /// The first kernel build will fetch or make it.
    Pending,
    /// With the step that fixes it.
    Gap(String),
}

impl Check {
    pub fn new(name: &str, found: impl Display, state: State) -> Self {
        Self {
            name: name.to_owned(),
            found: found.to_string(),
            state,
        }
    }

    pub fn ready(name: &str, found: impl Display) -> Self {
        Self::new(name, found, State::Ready)
    }

    pub fn pending(name: &str, found: impl Display) -> Self {
        Self::new(name, found, State::Pending)
    }

    pub fn gap(name: &str, found: impl Display, fix: impl Display) -> Self {
        Self::new(name, found, State::Gap(fix.to_string()))
    }

    pub fn fix(&self) -> Option<&str> {
        match &self.state {
            State::Gap(fix) => Some(fix),
            State::Ready | State::Pending => None,
        }
    }
}

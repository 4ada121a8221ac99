//! What a kernel that ran to its end left behind.

use lab::{Error, Result, Time};

use crate::buffer::Buffer;

pub struct Outcome<'a> {
    pub time: Time,
    pub buffers: Vec<Fetched<'a>>,
}

/// A buffer after the launch.
pub struct Fetched<'a> {
    pub buffer: &'a Buffer,
    pub bytes: Vec<u8>,
    pub is_changed: bool,
    /// One for each number; or none at all, if every number is a result.
    pub states: Vec<State>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Result,
    Unwritten,
    /// It depends on what an `out` buffer held before the launch.
    Undefined,
}

impl Outcome<'_> {
    /// Fails if any number is [undefined](State::Undefined).
    pub fn require_defined(&self) -> Result<()> {
        match self.buffers.iter().find(|each| each.has(State::Undefined)) {
            None => Ok(()),
            Some(fetched) => Err(Error::Wrong(format!(
                "`{}` depends on what an `out` buffer held before the launch: the kernel reads it, \
                 adds to it, or writes only part of a number. Give `zeros` in place of `out`",
                fetched.buffer.name
            ))),
        }
    }
}

impl Fetched<'_> {
    pub fn is_output(&self) -> bool {
        self.is_changed || self.buffer.is_output() || self.has(State::Undefined)
    }

    pub fn is_untouched(&self) -> bool {
        !self.states.is_empty() && self.states.iter().all(|&state| state == State::Unwritten)
    }

    /// The bytes of each number.
    pub fn numbers(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.buffer.numbers()).map(|index| self.bytes_of(index))
    }

    pub fn bytes_of(&self, index: usize) -> &[u8] {
        let (offset, scalar) = self.buffer.element.place(index);
        &self.bytes[offset..][..scalar.bytes()]
    }

    pub fn state(&self, index: usize) -> State {
        self.states.get(index).copied().unwrap_or(State::Result)
    }

    pub fn has(&self, state: State) -> bool {
        self.states.contains(&state)
    }

    /// The number at `index` as text, if it is a result.
    pub fn number(&self, index: usize) -> Option<String> {
        let (_, scalar) = self.buffer.element.place(index);
        (self.state(index) == State::Result).then(|| scalar.text(self.bytes_of(index)))
    }

    /// The indices of the elements that have a number in this `state`.
    pub fn elements(&self, state: State) -> impl Iterator<Item = usize> {
        let elements = self.states.chunks(self.buffer.element.lanes()).enumerate();
        elements.filter_map(move |(index, numbers)| numbers.contains(&state).then_some(index))
    }
}

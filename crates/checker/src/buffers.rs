//! The memory that threads can share, piece by piece.

use std::collections::BTreeMap;

use sim_events::{Buffer, Intent, LaunchView};

/// Completes a sentence about a thread.
#[cold]
pub fn action(buffer: &Buffer, intent: Intent, offset: u64) -> String {
    format!("{} offset {offset} of {}", intent.verb(), buffer.name)
}

/// The buffers that a launch has touched so far.
pub struct Buffers<'a> {
    launch: &'a dyn LaunchView,
    by_start: BTreeMap<u64, Buffer>,
}

impl<'a> Buffers<'a> {
    #[inline]
    pub fn new(launch: &'a dyn LaunchView) -> Self {
        Self {
            launch,
            by_start: BTreeMap::new(),
        }
    }

    #[inline]
    pub fn starting_at(&self, start: u64) -> &Buffer {
        &self.by_start[&start]
    }

    #[inline]
    pub fn holding(&mut self, address: u64) -> Option<&Buffer> {
        if self.known(address).is_none() {
            let buffer = self.launch.buffer_at(address)?;
            self.by_start.insert(buffer.start, buffer);
        }
        self.known(address)
    }

    #[inline]
    fn known(&self, address: u64) -> Option<&Buffer> {
        let (_, buffer) = self.by_start.range(..=address).next_back()?;
        buffer.contains(address).then_some(buffer)
    }
}

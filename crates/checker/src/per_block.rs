//! A value for each running block.

use std::collections::HashMap;

/// Events come in long runs from one block, so the latest block's value is kept at hand.
#[derive(Default)]
pub struct PerBlock<T> {
    latest: Option<(u64, T)>,
    others: HashMap<u64, T>,
}

impl<T: Default> PerBlock<T> {
    pub fn of(&mut self, block: u64) -> &mut T {
        if let Some((other, value)) = self.latest.take_if(|(latest, _)| *latest != block) {
            self.others.insert(other, value);
        }
        let fetch = || (block, self.others.remove(&block).unwrap_or_default());
        &mut self.latest.get_or_insert_with(fetch).1
    }

    pub fn end(&mut self, block: u64) {
        self.of(block);
        self.latest = None;
    }
}

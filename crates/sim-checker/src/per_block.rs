//! A value for each running block.

use rustc_hash::FxHashMap;

/// Events come in long runs from one block, so the latest block's value is kept at hand.
#[derive(Default)]
pub struct PerBlock<T> {
    latest: Option<(u64, T)>,
    others: FxHashMap<u64, T>,
}

impl<T: Default> PerBlock<T> {
    #[inline(always)]
    pub fn of(&mut self, block: u64) -> &mut T {
        if self
            .latest
            .as_ref()
            .is_none_or(|(latest, _)| *latest != block)
        {
            self.switch_to(block);
        }
        &mut self.latest.get_or_insert_with(|| (block, T::default())).1
    }

    #[cold]
    fn switch_to(&mut self, block: u64) {
        let known = self.others.remove(&block).map(|value| (block, value));
        self.others
            .extend(std::mem::replace(&mut self.latest, known));
    }

    pub fn end(&mut self, block: u64) {
        self.of(block);
        self.latest = None;
    }
}

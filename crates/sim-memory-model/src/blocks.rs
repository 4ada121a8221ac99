//! The little that is kept of every block, even after it has ended.

use crate::race::Exhausted;
use crate::record::{BlockId, Record, Time};

#[derive(Default)]
pub struct Blocks(Vec<Summary>);

pub struct Summary {
    pub number: u64,
    /// The block has ended, and no other can learn of what it did from this time on.
    pub sealed_from: Time,
    pub last_strong_write: Time,
}

impl Blocks {
    #[inline]
    pub fn start(&mut self, number: u64) -> Result<BlockId, Exhausted> {
        let id = BlockId::try_from(self.0.len()).map_err(|_| Exhausted)?;
        self.0.try_reserve(1).map_err(|_| Exhausted)?;
        self.0.push(Summary {
            number,
            sealed_from: Time::MAX,
            last_strong_write: 0,
        });
        Ok(id)
    }

    #[inline]
    pub fn get(&self, block: BlockId) -> &Summary {
        &self.0[block as usize]
    }

    #[inline]
    pub fn get_mut(&mut self, block: BlockId) -> &mut Summary {
        &mut self.0[block as usize]
    }

    /// No clock will ever know of a *sealed* access. It races with every later one that conflicts,
    /// and so stands for all of its class: this is why the many readers of an input cost nothing.
    #[inline]
    pub fn is_sealed(&self, record: Record) -> bool {
        record.time >= self.get(record.block).sealed_from
    }
}

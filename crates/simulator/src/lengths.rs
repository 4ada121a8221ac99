//! How long a launch's blocks were. A block's *length* is the steps of its busiest warp.

use std::cmp::Reverse;
use std::ops::Range;

#[derive(Debug, Clone, Default)]
pub struct Lengths {
    blocks: u64,
    sum: u64,
    greatest: u64,
    /// The first block of the greatest length, with any that ran beside it in one warp.
    pub longest: Range<u64>,
}

impl Lengths {
    pub fn of(blocks: Range<u64>, length: u64) -> Self {
        let count = blocks.end - blocks.start;
        Self {
            blocks: count,
            sum: count * length,
            greatest: length,
            longest: blocks,
        }
    }

    /// The result does not depend on the order, and so not on which core ran what.
    pub fn absorb(&mut self, other: Self) {
        self.blocks += other.blocks;
        self.sum += other.sum;
        let rank = |it: &Self| (it.greatest, Reverse(it.longest.start));
        if rank(&other) > rank(self) {
            (self.greatest, self.longest) = (other.greatest, other.longest);
        }
    }

    pub fn mean(&self) -> f64 {
        self.sum as f64 / self.blocks as f64
    }

    pub fn is_uneven(&self) -> bool {
        self.greatest as f64 > 2.0 * self.mean()
    }
}

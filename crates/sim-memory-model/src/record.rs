//! What is remembered of an access.

use crate::access::{Scope, Strength, WARP_SIZE};

/// Counts a launch's synchronising operations, from 1.
pub type Time = u32;

/// Blocks are numbered as they start, so that a table of them has no gaps.
pub type BlockId = u32;

/// Some lanes of one warp were at one instruction at one time.
#[derive(Debug, Clone, Copy)]
pub struct Record {
    pub block: BlockId,
    pub time: Time,
    pub site: u32,
    pub lanes: u32,
    pub warp: u8,
}

impl Record {
    #[inline]
    pub fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    /// The thread of its lowest lane.
    #[inline]
    pub fn thread(self) -> usize {
        usize::from(self.warp) * WARP_SIZE + self.lanes.trailing_zeros() as usize
    }

    #[inline]
    pub fn is_of_same_warp(self, other: Self) -> bool {
        self.block == other.block && self.warp == other.warp
    }
}

/// All that decides whether two overlapping accesses need to be ordered, in [`Class::BITS`] bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Class(pub u8);

/// Which pairs of threads need order between accesses of two classes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conflict {
    Never,
    BetweenBlocks,
    Always,
}

impl Class {
    pub const BITS: u32 = 5;
    pub const WEAK_READ: Self = Self(0);
    pub const WEAK_WRITE: Self = Self(Self::WRITES);

    const WRITES: u8 = 1;
    const STRONG: u8 = 1 << 1;
    const BLOCK_SCOPE: u8 = 1 << 2;
    const WIDTH_SHIFT: u32 = 3;

    #[inline]
    pub fn new(writes: bool, strength: Strength, bytes: u32) -> Self {
        let writes = if writes { Self::WRITES } else { 0 };
        let Strength::Strong(_, scope) = strength else {
            return Self(writes);
        };
        let scope = match scope {
            Scope::Block => Self::BLOCK_SCOPE,
            Scope::Device => 0,
        };
        // Compilers make an atomic on one or two bytes out of one on their whole word.
        let width = bytes.div_ceil(4).trailing_zeros() as u8;
        Self(writes | Self::STRONG | scope | width << Self::WIDTH_SHIFT)
    }

    #[inline]
    pub fn writes(self) -> bool {
        self.0 & Self::WRITES != 0
    }

    #[inline]
    pub fn is_strong(self) -> bool {
        self.0 & Self::STRONG != 0
    }

    #[inline]
    pub fn is_strong_write(self) -> bool {
        self.is_strong() && self.writes()
    }

    #[inline]
    pub fn has_block_scope(self) -> bool {
        self.0 & Self::BLOCK_SCOPE != 0
    }

    #[inline]
    pub fn has_width_of(self, other: Self) -> bool {
        (self.0 ^ other.0) >> Self::WIDTH_SHIFT == 0
    }

    /// Two accesses need no order if both read, or if they are *morally strong*: both strong, of one
    /// width, and each with the other's thread in its scope.
    #[inline]
    pub fn conflict(self, other: Self) -> Conflict {
        if !self.writes() && !other.writes() {
            Conflict::Never
        } else if !(self.is_strong() && other.is_strong() && self.has_width_of(other)) {
            Conflict::Always
        } else if self.has_block_scope() || other.has_block_scope() {
            Conflict::BetweenBlocks
        } else {
            Conflict::Never
        }
    }
}

impl Conflict {
    #[inline]
    pub fn holds_between(self, one: BlockId, other: BlockId) -> bool {
        match self {
            Self::Never => false,
            Self::BetweenBlocks => one != other,
            Self::Always => true,
        }
    }
}

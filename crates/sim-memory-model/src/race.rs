//! What a detector answers.

use crate::record::{Class, Record};

/// Two conflicting accesses that nothing orders.
#[derive(Debug, Clone, Copy)]
pub struct Race {
    pub earlier: Party,
    pub later: Party,
    /// A byte that both touch.
    pub address: u64,
    pub(crate) clash: Clash,
}

/// One thread's side of a race.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Party {
    pub block: u64,
    pub thread: u16,
    pub site: u32,
    pub writes: bool,
}

/// What a race's two accesses lacked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// Nothing tried to order them.
    Unordered,
    /// Both are strong, but the scope of one leaves out the other's block.
    NarrowAccess,
    /// Both are strong, but of different widths.
    MixedWidths,
    /// A flag passed between them, but with no release before it.
    NoRelease,
    /// A released flag was read, but with no acquire after it.
    NoAcquire,
    /// A flag passed between two blocks, but one side used the scope of a block.
    NarrowHandover,
}

/// The detector has run out of memory or of time stamps, and cannot go on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Exhausted;

/// A race, in the detector's own terms. Each record has one lane.
#[derive(Debug, Clone, Copy)]
pub struct Clash {
    pub earlier: (Record, Class),
    pub later: (Record, Class),
    pub offset: u64,
}

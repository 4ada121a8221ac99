//! What an instruction can reach while its warp runs.

use super::grid::{Bytes, Grid};
use super::resources::Resources;
use super::warp::Warp;
use crate::registers::Row;

/// One warp's turn on a core, with everything that it can reach.
pub struct Turn<'a, 'launch> {
    pub grid: &'a Grid<'a>,
    pub resources: &'a mut Resources<'launch>,
    pub block: &'a mut BlockState,
    pub warp: &'a mut Warp,
    /// The steps taken, and the trips round polling loops, since lanes last gave way to others.
    pub steps: u64,
    pub polls: u32,
}

/// What the warps of a block can all reach.
pub struct BlockState {
    pub number: u64,
    /// `%ctaid`, by axis.
    pub indices: [Row; 3],
    pub shared: Bytes,
}

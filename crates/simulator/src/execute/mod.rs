//! Runs decoded code, and announces what happens to whoever listens.
//!
//! | module | decides |
//! |---|---|
//! | [`grid`] | what is the same for the whole launch |
//! | [`worker`] | which blocks each core runs |
//! | [`block`] | which warp runs next, and when a barrier opens |
//! | [`warp`] | which lanes run next |
//! | [`step`] | what an instruction does, with the help of the remaining modules |

mod access;
mod announce;
mod async_copy;
mod bad_access;
mod block;
mod call;
mod collective;
mod fault;
mod grid;
mod locate;
mod printf;
mod resources;
mod special;
mod step;
mod system;
mod transfer;
mod warp;
mod window;
mod worker;

use self::block::BlockState;
use self::grid::Grid;
use self::resources::Resources;
use self::warp::Warp;
pub use self::worker::run;

/// One warp's turn on a core, with everything that it can reach.
struct Turn<'a, 'launch> {
    grid: &'a Grid<'a>,
    resources: &'a mut Resources<'launch>,
    block: &'a mut BlockState,
    warp: &'a mut Warp,
    /// The steps taken, and the trips round polling loops, since lanes last gave way to others.
    steps: u64,
    polls: u32,
}

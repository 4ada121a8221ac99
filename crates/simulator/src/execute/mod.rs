//! Runs decoded code, and announces what happens to whoever listens.
//!
//! | module | decides |
//! |---|---|
//! | [`grid`] | what is the same for the whole launch |
//! | [`dispatch`] | which blocks each core runs, and who hears them |
//! | [`worker`] | which of a core's blocks runs next |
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
mod dispatch;
mod fault;
mod grid;
mod locate;
mod printf;
mod resources;
mod sample;
mod shuffle;
mod special;
mod stack_limit;
mod step;
mod system;
mod transfer;
mod unheard;
mod warp;
mod window;
mod worker;

use self::block::BlockState;
pub use self::dispatch::run;
use self::grid::Grid;
use self::resources::Resources;
use self::warp::Warp;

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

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
mod aligned;
mod announce;
mod async_copy;
mod bad_access;
mod block;
mod bulk_copy;
mod bulk_plan;
mod bulk_stores;
mod call;
mod collective;
mod dispatch;
mod fault;
mod grid;
mod locate;
mod mbarrier;
mod multiply;
mod paths;
mod pending_copies;
mod phases;
mod printf;
mod register_pool;
mod rehearsal;
mod resources;
mod sample;
mod shuffle;
mod special;
mod stack_limit;
mod stacks;
mod stalls;
mod step;
mod system;
mod transfer;
mod turn;
mod unheard;
mod warp;
mod window;
mod worker;

pub use self::dispatch::run;
pub use self::rehearsal::{Extent, Rehearsal, Rehearsed, rehearse, replay};

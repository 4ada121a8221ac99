//! A barrier for all the threads of a launch: CUDA C's `cooperative_groups::this_grid().sync()`.
//!
//! Blocks can wait for each other only if all of them are on the device at once. A *cooperative*
//! launch (`cuLaunchCooperativeKernel`) promises that, and is refused if the grid is too large.

use crate::atomic;

/// The counter's top bit, which flips each time that the last block arrives.
const PHASE: u32 = 1 << 31;

/// Waits until every thread of the grid has got here. What any thread wrote before the barrier,
/// all can read after it.
///
/// # Safety
///
/// The launch must be cooperative, and every thread of the grid must make the same calls.
#[inline(always)]
pub unsafe fn sync() {
    macro_rules! special {
        ($register:literal) => {{
            let value: u32;
            ptx!(concat!("mov.u32 {}, %", $register, ";"), out(reg32) value, options(pure, nomem));
            value
        }};
    }
    // SAFETY: special registers can always be read. The caller answers for every thread reaching
    // the block's barriers, and for the launch, whose driver provides the counter.
    unsafe {
        let workspace = u64::from(special!("envreg1")) << 32 | u64::from(special!("envreg2"));
        if workspace == 0 {
            ptx!("trap;");
        }
        let counter = workspace + 4;

        // Thread 0 speaks for the block, so the others must have done their writing.
        call!("__nvvm_block_barrier", () -> ());
        if special!("tid.x") | special!("tid.y") | special!("tid.z") == 0 {
            let blocks = special!("nctaid.x") * special!("nctaid.y") * special!("nctaid.z");
            // The shares add up to `PHASE`, which leaves the low bits at 0 for the next barrier.
            let share = match special!("ctaid.x") | special!("ctaid.y") | special!("ctaid.z") {
                0 => PHASE - (blocks - 1),
                _ => 1,
            };
            atomic::device_fence();
            let on_arrival: u32;
            ptx!("atom.global.add.u32 {}, [{}], {};", out(reg32) on_arrival, in(reg64) counter, in(reg32) share);
            let mut now = on_arrival;
            while (now ^ on_arrival) & PHASE == 0 {
                ptx!("ld.volatile.global.u32 {}, [{}];", out(reg32) now, in(reg64) counter);
            }
            atomic::device_fence();
        }
        // Nobody goes on until thread 0 has heard from the other blocks.
        call!("__nvvm_block_barrier", () -> ());
    }
}

//! Sums and running sums that threads work out together: a warp's from shuffles, a block's from
//! its warps', and a grid's from its blocks'.
//!
//! # Who must call
//!
//! Every thread of the warp, block or grid, so a thread with nothing to add passes zero instead of
//! returning early. The launch must be one-dimensional, with whole warps in each block.
//!
//! # Scratch
//!
//! `scratch` is a shared array with an element for each warp. Its contents do not matter. It is
//! free for another use once the block has passed a further barrier.

use core::ops::Add;

use cuda_ext::warp::{
    lane_id, warp_shuffle_down, warp_shuffle_up, WarpShuffleValue, FULL_MASK, WARP_SIZE,
};
use cuda_ext::{atomic, shared, SharedArray};
use cuda_std::thread;

/// The most warps that a block can have, and so a length of scratch that suits any block.
pub const MOST_WARPS: usize = 32;

/// A number that can be summed here. Its default is zero, and on the device integers wrap.
pub trait Term: WarpShuffleValue + Add<Output = Self> + Default {}
impl<T: WarpShuffleValue + Add<Output = T> + Default> Term for T {}

/// The sum of the warp's values, in lane 0. Other lanes get a part of it.
///
/// Each step folds the upper half of the lanes that still matter onto the lower half. A shuffle
/// goes from register to register and waits for its lanes, so it needs no memory and no barrier.
///
/// # Safety
///
/// All 32 lanes must call.
#[inline(always)]
pub unsafe fn warp_sum<T: Term>(mut value: T) -> T {
    let mut distance = WARP_SIZE / 2;
    while distance > 0 {
        // SAFETY: all 32 lanes are here.
        value = value + unsafe { warp_shuffle_down(FULL_MASK, value, distance, WARP_SIZE).0 };
        distance /= 2;
    }
    value
}

/// The sum of the block's values, in thread 0: each warp sums its own, then the first sums those.
///
/// # Safety
///
/// See [who must call](self#who-must-call) and [scratch](self#scratch).
#[inline(always)]
pub unsafe fn block_sum<T: Term>(value: T, scratch: SharedArray<T>) -> T {
    let (warp, lane) = (thread::thread_idx_x() / WARP_SIZE, lane_id());
    // SAFETY: every thread is here, and warps are whole.
    let sum = unsafe { warp_sum(value) };
    if lane == 0 {
        // SAFETY: each warp has an element of its own.
        unsafe { scratch.write(warp as usize, sum) };
    }
    // Without this, the first warp could read a sum that is not there yet.
    thread::sync_threads();

    let mut sum = T::default();
    if warp == 0 {
        if lane < thread::block_dim_x() / WARP_SIZE {
            // SAFETY: warp number `lane` exists, and wrote this before the barrier.
            sum = unsafe { scratch.read(lane as usize) };
        }
        // SAFETY: the whole of the first warp is here.
        sum = unsafe { warp_sum(sum) };
    }
    sum
}

/// The sum of the grid's values, for just one thread. All others get `None`.
///
/// There is no barrier between blocks: one may end before another starts. So nobody waits. Each
/// block leaves its sum in `partials` and takes a ticket, and the block with the last ticket knows
/// that all the sums are there. It adds them in a fixed order, whichever block it is.
///
/// # Safety
///
/// See [who must call](self#who-must-call) and [scratch](self#scratch). `partials` must hold a
/// value for each block. `tickets` must point to 0, and is 0 again at the end. A kernel may call
/// this only once, and must not otherwise use either.
#[inline(always)]
pub unsafe fn grid_sum<T: Term>(
    value: T,
    scratch: SharedArray<T>,
    partials: *mut T,
    tickets: *mut u32,
) -> Option<T> {
    let (t, blocks) = (thread::thread_idx_x(), thread::grid_dim_x());
    let ticket = shared![u32; 1];

    // SAFETY: every thread is here, and the scratch is free.
    let sum = unsafe { block_sum(value, scratch) };
    if t == 0 {
        let block = thread::block_idx_x() as usize;
        // SAFETY: each block has an element of its own.
        unsafe { partials.add(block).write_volatile(sum) };
        // Without this, another block could see that the ticket is taken, and not yet see the sum.
        atomic::device_fence();
        // SAFETY: the counter is only used atomically, and only this thread writes `ticket`.
        unsafe { ticket.write(0, atomic::inc(tickets, blocks - 1)) };
        // Without this, this block's reads of the sums could overtake its taking of the ticket.
        atomic::device_fence();
    }
    // Without this, a thread could read the ticket before it is written. This also frees the
    // scratch.
    thread::sync_threads();

    // SAFETY: it was written before the barrier.
    if unsafe { ticket.read(0) } != blocks - 1 {
        return None;
    }
    let (mut sum, mut block) = (T::default(), t);
    while block < blocks {
        // SAFETY: every block wrote its sum before taking a ticket. The read is volatile so that it
        // sees other blocks' writes, and not a copy in this multiprocessor's cache.
        sum = sum + unsafe { partials.add(block as usize).read_volatile() };
        block += thread::block_dim_x();
    }
    // SAFETY: the block's threads all read the same ticket, so all are here.
    let sum = unsafe { block_sum(sum, scratch) };
    (t == 0).then_some(sum)
}

/// For each lane, the sum of its own value and those of all lower lanes.
///
/// # Safety
///
/// All 32 lanes must call.
#[inline(always)]
pub unsafe fn warp_scan<T: Term>(mut value: T) -> T {
    let mut distance = 1;
    while distance < WARP_SIZE {
        // SAFETY: all 32 lanes are here.
        let (below, exists) = unsafe { warp_shuffle_up(FULL_MASK, value, distance, WARP_SIZE) };
        if exists {
            value = value + below;
        }
        distance *= 2;
    }
    value
}

/// How many of `lanes`, such as those of a ballot, are lower than the caller.
#[inline(always)]
pub fn rank_among(lanes: u32) -> u32 {
    let lower = (1 << lane_id()) - 1;
    (lanes & lower).count_ones()
}

/// What [`block_scan`] tells each thread.
pub struct Scanned<T> {
    /// The sum of this thread's value and those of all lower threads.
    pub running: T,
    /// The sum of the whole block's values.
    pub total: T,
}

/// Running sums across the block: each warp scans its own values, then adds the warps before it.
///
/// # Safety
///
/// See [who must call](self#who-must-call) and [scratch](self#scratch).
#[inline(always)]
pub unsafe fn block_scan<T: Term>(value: T, scratch: SharedArray<T>) -> Scanned<T> {
    let (warp, lane) = (thread::thread_idx_x() / WARP_SIZE, lane_id());
    let warps = thread::block_dim_x() / WARP_SIZE;
    // SAFETY: every thread is here, and warps are whole.
    let mut running = unsafe { warp_scan(value) };
    if lane == WARP_SIZE - 1 {
        // SAFETY: each warp has an element of its own.
        unsafe { scratch.write(warp as usize, running) };
    }
    // Without this, the first warp could read a warp's total that is not there yet.
    thread::sync_threads();

    if warp == 0 {
        let mut total = T::default();
        // SAFETY: the whole warp is here. Between the barriers, element `lane` is this thread's.
        unsafe {
            if lane < warps {
                total = scratch.read(lane as usize);
            }
            total = warp_scan(total);
            if lane < warps {
                scratch.write(lane as usize, total);
            }
        }
    }
    // Without this, another warp could read the totals before they have become running totals.
    thread::sync_threads();

    // SAFETY: there is an element for each warp, and all writes came before the barrier.
    unsafe {
        if warp > 0 {
            running = running + scratch.read(warp as usize - 1);
        }
        let total = scratch.read(warps as usize - 1);
        Scanned { running, total }
    }
}

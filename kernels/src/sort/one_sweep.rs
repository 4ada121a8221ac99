//! A pass of a radix sort in one launch: the Onesweep of Adinets and Merrill.
//!
//! The tiles tell each other their counts by [look-back](crate::scan), with a status flag for each
//! digit. The keys are read once and written once, as in a plain copy.

use core::array;

use cuda_ext::launch_bounds;
use cuda_std::{kernel, thread};

use super::digits::DIGITS;
use super::tile::{scatter_tile, TILE};
use super::BLOCK;
use crate::scan::look_back::take_tile;

// A flag has a count in its low 30 bits, and says what kind in the other two.
/// The tile has published nothing yet.
const NOTHING: u32 = 0;
/// The count is of this tile alone.
const OWN_COUNT: u32 = 1 << 30;
/// The count is of this tile and all before it.
const RUNNING_COUNT: u32 = 1 << 31;
/// The most keys that a flag can count.
pub const MOST_KEYS: usize = OWN_COUNT as usize - 1;

/// How many flags a thread fetches before it waits for any.
const WINDOW: usize = 8;

/// Moves the keys to `sorted`, in the order of their digits in this `place`.
///
/// # Safety
///
/// Launch a block of [`BLOCK`] threads for each [`TILE`] keys, of which there are at most
/// [`MOST_KEYS`]. `sorted` must be as long as `keys`, and `starts` those of this place. `flags` must
/// hold [`DIGITS`] zeros for each block, and `tickets` must point to 0. No two buffers may overlap.
#[kernel]
#[launch_bounds(BLOCK, 4)]
pub unsafe fn sort_one_sweep(
    keys: &[u32],
    sorted: *mut u32,
    place: u32,
    starts: &[u32],
    flags: *mut u32,
    tickets: *mut u32,
) {
    let d = thread::thread_idx_x() as usize;
    // SAFETY: every thread is here, and the counter started at 0. Only this thread writes this tile's
    // flag for digit `d`. The counts before it give the tile's keys slots of their own.
    unsafe {
        let tile = take_tile(tickets);
        let flag = flags.add(tile * DIGITS + d);
        let announce = |count| flag.write_volatile(OWN_COUNT | count);
        let first_slot = |count| {
            let before = look_back(flags.add(d), tile);
            flag.write_volatile(RUNNING_COUNT | (before + count));
            starts[d] + before
        };
        scatter_tile(&keys[tile * TILE..], sorted, place, announce, first_slot);
    }
}

/// How many keys of the first `tiles` tiles have this thread's digit.
///
/// # Safety
///
/// `flags` must point to the first tile's flag for that digit. The tiles' blocks must have started.
#[inline(always)]
unsafe fn look_back(flags: *const u32, mut tiles: usize) -> u32 {
    let mut before = 0;
    loop {
        let window: [u32; WINDOW] = array::from_fn(|k| match tiles.checked_sub(k + 1) {
            // SAFETY: it is an earlier tile's flag. Were the read not volatile, the compiler could
            // make it just once, and this loop would never end.
            Some(tile) => unsafe { flags.add(tile * DIGITS).read_volatile() },
            // Before the first tile, the running count is 0.
            None => RUNNING_COUNT,
        });
        for flag in window {
            if flag == NOTHING {
                break;
            }
            before += flag % OWN_COUNT;
            if flag & RUNNING_COUNT != 0 {
                return before;
            }
            tiles -= 1;
        }
    }
}

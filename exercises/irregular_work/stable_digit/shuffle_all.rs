//! Reads each card once, but then passes the cards round one at a time.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::warp::{lane_id, warp_shuffle_idx, FULL_MASK, WARP_SIZE};
use cuda_ext::Out;
use cuda_std::{kernel, thread};

const SUITS: u32 = 4;
const CARDS_IN_SUIT: u32 = 13;

/// # Safety
///
/// Launch a block of one warp for each hand. `dealt` and `tidy` must hold `cards` values for each
/// hand, and `cards` must be 32 at most.
#[kernel]
pub unsafe fn tidy_hands(dealt: &[u32], tidy: Out<u32>, cards: u32) {
    let lane = lane_id();
    let first = (thread::block_idx_x() * cards) as usize;
    let card = (lane < cards).then(|| dealt[first + lane as usize]);
    let key = card.map_or(SUITS, |card| card / CARDS_IN_SUIT) * WARP_SIZE + lane;
    let mut place = 0;
    for other in 0..cards {
        // SAFETY: all 32 lanes are here.
        let theirs = unsafe { warp_shuffle_idx(FULL_MASK, key, other, WARP_SIZE).0 };
        place += usize::from(theirs < key);
    }
    if let Some(card) = card {
        tidy.write(first + place, card);
    }
}

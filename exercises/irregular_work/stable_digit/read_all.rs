//! Each lane reads the whole hand, and counts the cards that belong before its own.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::warp::lane_id;
use cuda_ext::Out;
use cuda_std::{kernel, thread};

const CARDS_IN_SUIT: u32 = 13;

/// # Safety
///
/// Launch a block of one warp for each hand. `dealt` and `tidy` must hold `cards` values for each
/// hand, and `cards` must be 32 at most.
#[kernel]
pub unsafe fn tidy_hands(dealt: &[u32], tidy: Out<u32>, cards: u32) {
    let lane = lane_id();
    let first = (thread::block_idx_x() * cards) as usize;
    if lane < cards {
        let key = |at: u32| (dealt[first + at as usize] / CARDS_IN_SUIT, at);
        let place = (0..cards).filter(|&other| key(other) < key(lane)).count();
        tidy.write(first + place, dealt[first + lane as usize]);
    }
}

//! Splits the hand by the suit's low bit, and then by its high bit, through shared memory.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::warp::{lane_id, warp_vote_ballot, FULL_MASK};
use cuda_ext::{checked_shared, Out};
use cuda_std::{kernel, thread};

const SUITS: u32 = 4;
const CARDS_IN_SUIT: u32 = 13;

/// # Safety
///
/// Launch a block of one warp for each hand. `dealt` and `tidy` must hold `cards` values for each
/// hand, and `cards` must be 32 at most.
#[kernel]
pub unsafe fn tidy_hands(dealt: &[u32], tidy: Out<u32>, cards: u32) {
    let hand = checked_shared![u32; 32];
    let lane = lane_id();
    let first = (thread::block_idx_x() * cards) as usize;
    // A spare lane holds a card of the last suit, which stays at the end.
    let mut card = if lane < cards {
        dealt[first + lane as usize]
    } else {
        SUITS * CARDS_IN_SUIT - 1
    };
    let lanes_below = (1 << lane) - 1;
    for bit in [1, 2] {
        let is_set = (card / CARDS_IN_SUIT) & bit != 0;
        // SAFETY: all 32 lanes are here.
        let ones = unsafe { warp_vote_ballot(FULL_MASK, is_set) };
        let place = if is_set {
            ones.count_zeros() + (ones & lanes_below).count_ones()
        } else {
            (!ones & lanes_below).count_ones()
        };
        hand.write(place as usize, card);
        // Without this, a lane could read a card before it is written.
        thread::sync_threads();
        card = hand.read(lane as usize);
        // Without this, the next pass could overwrite a card that a lane has yet to read.
        thread::sync_threads();
    }
    if lane < cards {
        tidy.write(first + lane as usize, card);
    }
}

//! Count, scan and scatter, all in one warp. A ballot counts a suit, and the running total of those
//! counts is where the next suit begins.
//!
//! Within its suit, a card comes after those in the lanes below it. That keeps their order, and a
//! radix sort depends on it: each pass must leave the work of the passes before it intact.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::warp::{lane_id, warp_vote_ballot, FULL_MASK};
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
    let own_suit = card.map(|card| card / CARDS_IN_SUIT);
    let lanes_below = (1 << lane) - 1;

    // The cards of the suits that have been counted so far.
    let mut counted = 0;
    let mut place = 0;
    for suit in 0..SUITS {
        let has_suit = own_suit == Some(suit);
        // SAFETY: all 32 lanes are here, even those that have no card.
        let votes = unsafe { warp_vote_ballot(FULL_MASK, has_suit) };
        if has_suit {
            place = counted + (votes & lanes_below).count_ones();
        }
        counted += votes.count_ones();
    }
    if let Some(card) = card {
        tidy.write(first + place as usize, card);
    }
}

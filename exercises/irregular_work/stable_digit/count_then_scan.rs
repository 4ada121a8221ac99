//! Keeps all four ballots in an array, and adds up those of the lower suits afterwards.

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
    let has_card = lane < cards;
    let card = if has_card {
        dealt[first + lane as usize]
    } else {
        0
    };
    let own = (card / CARDS_IN_SUIT) as usize;
    let mut votes = [0; SUITS as usize];
    for (suit, votes) in votes.iter_mut().enumerate() {
        // SAFETY: all 32 lanes are here.
        *votes = unsafe { warp_vote_ballot(FULL_MASK, has_card && own == suit) };
    }
    if has_card {
        let mut place = (votes[own] & ((1 << lane) - 1)).count_ones();
        for lower in &votes[..own] {
            place += lower.count_ones();
        }
        tidy.write(first + place as usize, card);
    }
}

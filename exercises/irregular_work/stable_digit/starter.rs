//! Tidy each hand of cards by suit, and keep the cards of a suit in the order in which they were
//! dealt. That is one pass of a radix sort, with the suit as its digit.
//!
//! A card is a number below 52, and its suit is `card / 13`. So 30, 9, 51, 27, 2 have the suits 2,
//! 0, 3, 2, 0, and become 9, 2, 30, 27, 51. There are several packs, so a card may come twice.
//!
//! - `dealt`: the cards, hand after hand.
//! - `tidy`: where the tidied hands go.
//! - `cards`: how many cards each hand has, from 1 to 32.
//!
//! Launch: a block of 32 threads, which is one warp, for each hand.
//!
//! Budget, for each hand: 2 global load requests and 160 warp instructions. That is plenty for a
//! ballot for each suit, and too few to look at the cards one at a time.

#![allow(unused)]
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
    // TODO: count the cards that belong before this lane's, and write it to its place.
}

//! The kernel that `dynamic-shared` launches. It is correct as it is.

use cuda_ext::SharedArray;
use cuda_std::{kernel, thread};

/// Block `b` cuts deck `b` in two, and interleaves the halves: 1 2 3 4 5 becomes 1 4 2 5 3.
///
/// # Safety
///
/// The launch must be one-dimensional. `decks` must hold `cards` values for each block, and so must
/// each block's dynamic shared memory.
#[kernel]
pub unsafe fn riffle(decks: *mut u32, cards: usize) {
    let hand = SharedArray::<u32>::dynamic();
    let t = thread::thread_idx_x() as usize;
    let threads = thread::block_dim_x() as usize;
    let first = thread::block_idx_x() as usize * cards;

    let mut card = t;
    while card < cards {
        // SAFETY: both are in range, and no other thread has this card.
        unsafe { hand.write(card, *decks.add(first + card)) };
        card += threads;
    }
    // Without this, a thread could deal a card that another has yet to pick up.
    thread::sync_threads();

    let mut place = t;
    while place < cards {
        let half = place % 2 * cards.div_ceil(2);
        // SAFETY: both are in range, the hand is complete, and no other thread has this place.
        unsafe { *decks.add(first + place) = hand.read(half + place / 2) };
        place += threads;
    }
}

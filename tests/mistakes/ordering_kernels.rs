//! Threads that hand each other data, rightly and wrongly. Where a kernel has an argument for the
//! mistake, it and its corrected twin differ in nothing else.
//!
//! Launch each with `words` of zeros, enough for every index below. They are unsafe throughout: the
//! faulty ones have data races.

#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]

use cuda_ext::warp::{sync_warp, warp_shuffle_xor, warp_vote_ballot, FULL_MASK};
use cuda_ext::{atomic, shared};
use cuda_std::{kernel, thread};

fn place() -> (usize, usize) {
    (thread::block_idx_x() as usize, thread::thread_idx_x() as usize)
}

#[kernel]
pub unsafe fn plain_count(words: *mut u32) {
    *words += 1;
}

#[kernel]
pub unsafe fn volatile_count(words: *mut u32) {
    words.write_volatile(words.read_volatile() + 1);
}

/// Each block leaves a sum and takes a ticket. Then one block adds the sums up.
#[inline(always)]
unsafe fn leave_sum(words: *mut u32) -> u32 {
    let (block, _) = place();
    words.add(2 + block).write_volatile(block as u32);
    atomic::device_fence();
    let ticket = atomic::add(words, 1);
    atomic::device_fence();
    ticket
}

#[kernel]
pub unsafe fn highest_block_sums(words: *mut u32) {
    let blocks = thread::grid_dim_x() as usize;
    leave_sum(words);
    if place().0 == blocks - 1 {
        *words.add(1) = (0..blocks).map(|block| *words.add(2 + block)).sum();
    }
}

#[kernel]
pub unsafe fn highest_block_sums_volatile(words: *mut u32) {
    let blocks = thread::grid_dim_x() as usize;
    leave_sum(words);
    if place().0 == blocks - 1 {
        *words.add(1) = (0..blocks).map(|block| words.add(2 + block).read_volatile()).sum();
    }
}

#[kernel]
pub unsafe fn last_ticket_sums(words: *mut u32) {
    let blocks = thread::grid_dim_x() as usize;
    if leave_sum(words) as usize == blocks - 1 {
        *words.add(1) = (0..blocks).map(|block| *words.add(2 + block)).sum();
        *words = 0;
    }
}

/// Each side's fence is none if its argument is 0, the block's if 1, and the device's if 2.
#[kernel]
pub unsafe fn hand_over(words: *mut u32, writer: u32, reader: u32) {
    let fence = |scope| match scope {
        0 => {}
        1 => atomic::block_fence(),
        _ => atomic::device_fence(),
    };
    if place().0 == 1 {
        *words.add(1) = 42;
        fence(writer);
        atomic::exchange(words, 1);
    } else {
        while atomic::add(words, 0) == 0 {}
        fence(reader);
        *words.add(2) = *words.add(1);
    }
}

/// The lanes meet at a shuffle if `meeting` is 0, at a vote if 1, and at `sync_warp` if 2.
#[kernel]
pub unsafe fn swap_with_neighbour(words: *mut u32, meeting: u32) {
    let (slots, (_, t)) = (shared![u32; 32], place());
    slots.write(t, t as u32);
    let mut extra = 0;
    match meeting {
        0 => extra = warp_shuffle_xor(FULL_MASK, t as u32, 1, 32).0,
        1 => extra = warp_vote_ballot(FULL_MASK, t > 3),
        _ => sync_warp(FULL_MASK),
    }
    *words.add(t) = slots.read(t ^ 1) + extra;
}

/// Half a warp writes, and its first lane tells another block. The lanes in `mask` meet first.
#[kernel]
pub unsafe fn half_warp_hands_over(words: *mut u32, mask: u32) {
    let (block, t) = place();
    if block == 0 && t < 16 {
        *words.add(1 + t) = 7;
        if mask >> t & 1 != 0 {
            sync_warp(mask);
        }
        if t == 0 {
            atomic::device_fence();
            atomic::exchange(words, 1);
        }
    } else if block == 1 && t < 16 {
        while words.read_volatile() == 0 {}
        atomic::device_fence();
        *words.add(32 + t) = *words.add(1 + t);
    }
}

#[kernel]
pub unsafe fn shared_flag(words: *mut u32, fences: u32) {
    let (slots, (_, t)) = (shared![u32; 2], place());
    if t == 0 {
        slots.write(0, 0);
    }
    thread::sync_threads();
    if t == 32 {
        slots.write(1, 42);
        if fences != 0 {
            atomic::block_fence();
        }
        slots.ptr(0).write_volatile(1);
    } else if t == 0 {
        while slots.ptr(0).read_volatile() == 0 {}
        atomic::block_fence();
        *words = slots.read(1);
    }
}

/// The holder of the lock passes it on by a volatile increment, which no other thread can disturb.
#[kernel]
pub unsafe fn ticket_lock(words: *mut u32) {
    let (tickets, serving, total) = (words, words.add(1), words.add(2));
    let ticket = atomic::add(tickets, 1);
    while serving.read_volatile() != ticket {}
    atomic::device_fence();
    *total += 1;
    atomic::device_fence();
    serving.write_volatile(serving.read_volatile() + 1);
}

#[kernel]
pub unsafe fn extremes(words: *mut f32) {
    let (block, t) = place();
    let value = (64 * block + t) as f32 - 100.0;
    atomic::min(words, value);
    atomic::max(words.add(1), value);
}

#[kernel]
pub unsafe fn changed_flag(words: *mut u32) {
    if place().1 % 3 == 0 {
        *words = 1;
    }
}

/// Every thread does the same sum, for want of an index.
#[kernel]
pub unsafe fn repeated_work(words: *mut u32) {
    *words = *words.add(1) + 10;
}

/// One step of a breadth-first search, in a graph where vertex `t` leads to vertex `64 + t / 4`.
#[kernel]
pub unsafe fn search_step(words: *mut u32, level: u32) {
    let neighbour = words.add(64 + place().1 / 4);
    if *neighbour == 0 {
        *neighbour = level;
    }
}

/// As `search_step`, but the threads disagree.
#[kernel]
pub unsafe fn note_parent(words: *mut u32) {
    let (_, t) = place();
    let neighbour = words.add(64 + t / 4);
    if *neighbour == 0 {
        *neighbour = 1 + t as u32;
    }
}

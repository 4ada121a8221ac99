//! As `ordering_kernels.rs`, for the kernels that need the scopes and orderings of `sm_70`.

#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU32};

use cuda_ext::atomic;
use cuda_std::atomic::intrinsics::{
    atomic_fetch_add_relaxed_u32_block, atomic_store_release_32_block,
};
use cuda_std::{kernel, thread};

#[kernel]
pub unsafe fn block_scope_count(words: *mut u32) {
    atomic_fetch_add_relaxed_u32_block(words, 1);
}

#[kernel]
pub unsafe fn release_flag(words: *mut u32, whole_device: u32) {
    if thread::block_idx_x() == 0 {
        *words.add(1) = 42;
        if whole_device != 0 {
            atomic::store_release(words, 1);
        } else {
            atomic_store_release_32_block(words, 1);
        }
    } else {
        while atomic::load_acquire(words) == 0 {}
        *words.add(2) = *words.add(1);
    }
}

#[kernel]
pub unsafe fn lock(words: *mut u32) {
    let lock = AtomicU32::from_ptr(words);
    while lock.swap(1, Acquire) != 0 {}
    *words.add(1) += 1;
    lock.swap(0, Release);
}

#[kernel]
pub unsafe fn relaxed_lock(words: *mut u32) {
    let lock = AtomicU32::from_ptr(words);
    while lock.swap(1, Relaxed) != 0 {}
    *words.add(1) += 1;
    lock.swap(0, Relaxed);
}

#[kernel]
pub unsafe fn boolean_lock(words: *mut u32) {
    let lock = AtomicBool::from_ptr(words.cast());
    while lock.compare_exchange(false, true, Acquire, Relaxed).is_err() {}
    *words.add(1) += 1;
    lock.store(false, Release);
}

#[kernel]
pub unsafe fn load_and_store_count(words: *mut u32) {
    atomic::store(words, atomic::load(words) + 1);
}

#[kernel]
pub unsafe fn atomic_changed_flag(words: *mut u32) {
    if thread::thread_idx_x() % 3 == 0 {
        atomic::store(words, 1);
    }
}

#[kernel]
pub unsafe fn atomic_search_step(words: *mut u32, level: u32) {
    let neighbour = words.add(64 + thread::thread_idx_x() as usize / 4);
    if atomic::load(neighbour) == 0 {
        atomic::store(neighbour, level);
    }
}

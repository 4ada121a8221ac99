//! Reads and writes of simulated memory.
//!
//! Blocks run on several cores and a student's kernel may race, so each access is a relaxed
//! atomic of its own size, which costs what a plain one does.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

/// # Safety
/// `bytes` is 1, 2, 4 or 8, and `pointer` is aligned to it and valid for that many bytes.
#[inline(always)]
pub unsafe fn load(pointer: *mut u8, bytes: u32) -> u64 {
    // SAFETY: the caller's promise.
    unsafe {
        match bytes {
            1 => AtomicU8::from_ptr(pointer).load(Relaxed).into(),
            2 => AtomicU16::from_ptr(pointer.cast()).load(Relaxed).into(),
            4 => AtomicU32::from_ptr(pointer.cast()).load(Relaxed).into(),
            _ => AtomicU64::from_ptr(pointer.cast()).load(Relaxed),
        }
    }
}

/// # Safety
/// As for [`load`].
#[inline(always)]
pub unsafe fn store(pointer: *mut u8, bytes: u32, value: u64) {
    // SAFETY: the caller's promise.
    unsafe {
        match bytes {
            1 => AtomicU8::from_ptr(pointer).store(value as u8, Relaxed),
            2 => AtomicU16::from_ptr(pointer.cast()).store(value as u16, Relaxed),
            4 => AtomicU32::from_ptr(pointer.cast()).store(value as u32, Relaxed),
            _ => AtomicU64::from_ptr(pointer.cast()).store(value, Relaxed),
        }
    }
}

/// Replaces the value in one indivisible step, and returns the old one.
///
/// # Safety
/// As for [`load`].
pub unsafe fn update(pointer: *mut u8, bytes: u32, change: impl Fn(u64) -> u64) -> u64 {
    // SAFETY: the caller's promise.
    unsafe {
        match bytes {
            1 => AtomicU8::from_ptr(pointer)
                .update(SeqCst, SeqCst, |old| change(old.into()) as u8)
                .into(),
            2 => AtomicU16::from_ptr(pointer.cast())
                .update(SeqCst, SeqCst, |old| change(old.into()) as u16)
                .into(),
            4 => AtomicU32::from_ptr(pointer.cast())
                .update(SeqCst, SeqCst, |old| change(old.into()) as u32)
                .into(),
            _ => AtomicU64::from_ptr(pointer.cast()).update(SeqCst, SeqCst, change),
        }
    }
}

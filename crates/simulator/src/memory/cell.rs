//! Reads and writes of simulated memory.
//!
//! Blocks run on several cores and a student's kernel may race, so every access is an atomic one of
//! the host's. Even those are undefined behaviour in Rust if they race and differ in size. So where
//! cores share memory, each access goes through the whole 8-byte word that holds it.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

pub const WORD_BYTES: u64 = 8;

/// The host atomics that some memory is reached through.
///
/// Its methods share their safety conditions: `bytes` is 1, 2, 4 or 8, `pointer` is aligned to that,
/// and the variant's own condition holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cells {
    /// Of the access's own size. The bytes must be valid, and no other core may be using them.
    Exact,
    /// The whole word must be valid, and other cores may use it only as a word.
    Words,
}

impl Cells {
    /// # Safety
    /// See [`Cells`].
    #[inline(always)]
    pub unsafe fn load(self, pointer: *mut u8, bytes: u32) -> u64 {
        // SAFETY: the caller's promise.
        unsafe {
            match (self, bytes) {
                (_, 8) => AtomicU64::from_ptr(pointer.cast()).load(Relaxed),
                (Self::Words, _) => Part::at(pointer, bytes).load(),
                (Self::Exact, 1) => AtomicU8::from_ptr(pointer).load(Relaxed).into(),
                (Self::Exact, 2) => AtomicU16::from_ptr(pointer.cast()).load(Relaxed).into(),
                (Self::Exact, _) => AtomicU32::from_ptr(pointer.cast()).load(Relaxed).into(),
            }
        }
    }

    /// # Safety
    /// See [`Cells`].
    #[inline(always)]
    pub unsafe fn store(self, pointer: *mut u8, bytes: u32, value: u64) {
        // SAFETY: the caller's promise.
        unsafe { self.store_all(bytes, std::iter::once((pointer, value))) }
    }

    /// Makes the stores in order. Neighbours that fill a word between them need no compare-and-swap.
    ///
    /// # Safety
    /// See [`Cells`], for each pointer.
    #[inline(always)]
    pub unsafe fn store_all(self, bytes: u32, stores: impl Iterator<Item = (*mut u8, u64)>) {
        if self == Self::Exact {
            // SAFETY: the caller's promise.
            return stores
                .for_each(|(pointer, value)| unsafe { store_exactly(pointer, bytes, value) });
        }
        let pending = stores.fold(None::<(Part<'_>, u64)>, |pending, (pointer, value)| {
            // SAFETY: the caller's promise.
            let part = unsafe { Part::at(pointer, bytes) };
            let bits = value << part.shift;
            match pending {
                Some((earlier, old)) if std::ptr::eq(earlier.word, part.word) => {
                    let mask = earlier.mask | part.mask;
                    Some((Part { mask, ..part }, part.merge(old, bits)))
                }
                Some((earlier, old)) => {
                    earlier.overwrite(old);
                    Some((part, bits))
                }
                None => Some((part, bits)),
            }
        });
        if let Some((part, bits)) = pending {
            part.overwrite(bits);
        }
    }

    /// Replaces the value in one indivisible step, and returns the old one.
    ///
    /// # Safety
    /// See [`Cells`].
    pub unsafe fn update(self, pointer: *mut u8, bytes: u32, change: impl Fn(u64) -> u64) -> u64 {
        // SAFETY: the caller's promise.
        unsafe {
            match (self, bytes) {
                (Self::Words, _) => Part::at(pointer, bytes).update(change),
                (Self::Exact, 1) => AtomicU8::from_ptr(pointer)
                    .update(SeqCst, SeqCst, |old| change(old.into()) as u8)
                    .into(),
                (Self::Exact, 2) => AtomicU16::from_ptr(pointer.cast())
                    .update(SeqCst, SeqCst, |old| change(old.into()) as u16)
                    .into(),
                (Self::Exact, 4) => AtomicU32::from_ptr(pointer.cast())
                    .update(SeqCst, SeqCst, |old| change(old.into()) as u32)
                    .into(),
                (Self::Exact, _) => {
                    AtomicU64::from_ptr(pointer.cast()).update(SeqCst, SeqCst, change)
                }
            }
        }
    }
}

/// # Safety
/// That of [`Cells::Exact`].
#[inline(always)]
unsafe fn store_exactly(pointer: *mut u8, bytes: u32, value: u64) {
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

/// Some of the bytes of a word, on a little-endian host.
#[derive(Clone, Copy)]
struct Part<'a> {
    word: &'a AtomicU64,
    mask: u64,
    shift: u32,
}

impl Part<'_> {
    /// # Safety
    /// That of [`Cells::Words`], for as long as the part is used.
    #[inline(always)]
    unsafe fn at(pointer: *mut u8, bytes: u32) -> Self {
        let offset = pointer.addr() % WORD_BYTES as usize;
        let shift = 8 * offset as u32;
        Self {
            // SAFETY: the caller's promise.
            word: unsafe { AtomicU64::from_ptr(pointer.wrapping_sub(offset).cast()) },
            mask: u64::MAX >> (64 - 8 * bytes) << shift,
            shift,
        }
    }

    #[inline(always)]
    fn load(self) -> u64 {
        (self.word.load(Relaxed) & self.mask) >> self.shift
    }

    /// `word`, with this part taken from `bits`.
    #[inline(always)]
    fn merge(self, word: u64, bits: u64) -> u64 {
        word & !self.mask | bits & self.mask
    }

    #[inline(always)]
    fn overwrite(self, bits: u64) {
        if self.mask == u64::MAX {
            self.word.store(bits, Relaxed);
        } else {
            self.word
                .update(Relaxed, Relaxed, |word| self.merge(word, bits));
        }
    }

    fn update(self, change: impl Fn(u64) -> u64) -> u64 {
        let value = |word: u64| (word & self.mask) >> self.shift;
        let changed = |word: u64| self.merge(word, change(value(word)) << self.shift);
        value(self.word.update(SeqCst, SeqCst, changed))
    }
}

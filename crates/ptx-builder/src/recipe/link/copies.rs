//! Copies a small struct or array with the widest loads and stores that its alignment allows.
//!
//! Rust copies one from memory to memory with `memcpy`. LLVM would move it 8 bytes at a time at
//! most, never with `ld.global.nc`, and from 128 bytes up in a loop over single bytes.

use crate::llvm::Module;

const WORD: u64 = 4;
const WIDEST_ACCESS: u64 = 16;
/// The whole value passes through registers, and a thread has only so many.
const LONGEST_COPY: u64 = 256;

pub fn widen(module: &mut Module) {
    module.split_copies(|bytes, alignment| {
        let mut widths = [WIDEST_ACCESS, 2 * WORD, WORD].into_iter();
        let width = widths.find(|&width| width <= alignment && bytes.is_multiple_of(width))?;
        (bytes <= LONGEST_COPY).then_some(width)
    });
}

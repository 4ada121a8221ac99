//! Integers that travel to and from memory 16 bytes at a time.

/// Four `u32`s on a 16-byte boundary, like CUDA C's `uint4`. One instruction moves them all.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Word4(pub [u32; 4]);

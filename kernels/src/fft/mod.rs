//! How few trips to memory does a transform need, when every output depends on every input?
//!
//! This is the discrete Fourier transform of each row of a matrix, by the fast Fourier transform of
//! Cooley and Tukey. A row's points are put in bit-reversed order. Then come log₂(width) *stages*, for
//! `half` = 1, 2, 4 and so on, in which each point makes a [`butterfly`] with the one `half` away.
//!
//! Every variant makes the same butterflies. They differ in where the row is kept between stages.
//! Read them in this order: [`stages`], [`shared`], [`registers`].
//!
//! # Buffers
//!
//! `input` and `output` hold the same whole rows of `width` points, which is a power of two, and at
//! least 16. `twiddles` holds `width` points: at `half + k` is e^(−πik / half), for each stage's
//! `half` and each k below it. `output` overlaps neither of the others.

pub mod complex;
pub mod registers;
pub mod shared;
pub mod stages;

use complex::Complex;

/// Threads in a block, but for [`registers`].
pub const BLOCK: usize = 256;
/// The widest row that a block can keep in shared memory.
pub const WIDEST: usize = 4096;

/// Joins a point from each of two transforms into two points of a transform twice as long.
#[inline(always)]
pub fn butterfly(even: Complex, odd: Complex, twiddle: Complex) -> (Complex, Complex) {
    let turned = odd * twiddle;
    (even + turned, even - turned)
}

/// Where butterfly `j` of a stage has its first point, and its twiddle.
#[inline(always)]
fn places(j: usize, half: usize) -> (usize, usize) {
    // As `half` is a power of two, this is `j % half`.
    let k = j & (half - 1);
    (2 * (j - k) + k, half + k)
}

/// `i` with its bits in reverse order, as an index below `count`, which is a power of two.
#[inline(always)]
fn reversed(i: u32, count: u32) -> u32 {
    (i.reverse_bits() >> 1) >> (31 - count.trailing_zeros())
}

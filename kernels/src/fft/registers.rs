//! A thread keeps 16 points in registers, and takes them through four stages by itself.
//!
//! Points that lie `span` apart make butterflies only with each other, for `half` from `span` to
//! 8 × `span`. Shared memory is needed only to deal the points out afresh: twice, for a row of 4,096.

use core::array;
use core::f32::consts::FRAC_1_SQRT_2;

use cuda_ext::{launch_bounds, shared};
use cuda_std::{kernel, thread};

use super::complex::Complex;
use super::{butterfly, places, reversed, WIDEST};

/// How many points a thread keeps.
pub const KEPT: usize = 16;

/// A block takes one row through every stage.
///
/// # Safety
///
/// Launch a block for each row, with a thread for each [`KEPT`] of its points, and the
/// [buffers](super#buffers) as described. The width must be from [`KEPT`] to [`WIDEST`].
#[kernel]
#[launch_bounds(WIDEST / KEPT, 4)]
pub unsafe fn fft_registers(input: &[Complex], twiddles: &[Complex], output: *mut Complex) {
    let row = shared![Complex; WIDEST + KEPT];
    let (t, threads) = (thread::thread_idx_x(), thread::block_dim_x());
    let start = thread::block_idx_x() as usize * twiddles.len() + t as usize;
    let in_global = |k: u32| start + (k * threads) as usize;
    // Reversal puts neighbouring threads a sixteenth of a row apart, and so in the same banks, unless
    // each sixteenth is followed by a gap.
    let in_shared = |i: u32| (i + (i >> threads.trailing_zeros())) as usize;

    // Once reversed, every `threads`-th point makes a run of neighbours. So the loads coalesce.
    let (mut first, mut span) = (reversed(t, threads) * KEPT as u32, 1);
    let load = |k: usize| in_global(reversed(k as u32, KEPT as u32));
    // SAFETY: the points are in the block's row, and the twiddles are those for its width. Between
    // barriers, each point of the shared row is read and written by one thread.
    unsafe {
        let mut points = array::from_fn(|k| *input.get_unchecked(load(k)));
        four_stages(&mut points, twiddles, 0, span, 1);
        while span < threads {
            for (k, point) in (0..).zip(points) {
                row.write(in_shared(first + k * span), point);
            }
            // Without this, a thread could read a point that another has yet to write.
            thread::sync_threads();

            let next_half = span * KEPT as u32;
            span = next_half.min(threads);
            let offset = t & (span - 1);
            first = (t - offset) * KEPT as u32 + offset;
            points = array::from_fn(|k| row.read(in_shared(first + k as u32 * span)));
            four_stages(&mut points, twiddles, offset, span, next_half);
        }
        for (k, point) in (0..).zip(points) {
            *output.add(in_global(k)) = point;
        }
    }
}

/// Takes `points` through their stages, but for any before `next_half`, which are done. They lie
/// `span` apart, and `offset` past multiples of it.
///
/// # Safety
///
/// `offset` must be below `span`, and `twiddles` hold at least [`KEPT`] times that many.
#[inline(always)]
unsafe fn four_stages(
    points: &mut [Complex; KEPT],
    twiddles: &[Complex],
    offset: u32,
    span: u32,
    next_half: u32,
) {
    // Loops of fixed length are unrolled, which lets the points stay in registers.
    for stage in 0..KEPT.ilog2() {
        let half = 1 << stage;
        if half as u32 * span >= next_half {
            // SAFETY: `half` is below `KEPT`.
            let first = unsafe { *twiddles.get_unchecked((half as u32 * span + offset) as usize) };
            for j in 0..KEPT / 2 {
                let (i, _) = places(j, half);
                // The stage's other twiddles are whole sixteenths of a turn from its first.
                let twiddle = turned(first, j % half * (KEPT / 2 / half));
                (points[i], points[i + half]) = butterfly(points[i], points[i + half], twiddle);
            }
        }
    }
}

/// `point`, turned clockwise by fewer than 8 `sixteenths` of a turn. A quarter turn needs no product.
#[inline(always)]
fn turned(point: Complex, sixteenths: usize) -> Complex {
    const COSINES: [f32; 4] = [1.0, 0.923_879_5, FRAC_1_SQRT_2, 0.382_683_43];
    let Complex { re, im } = match sixteenths % 4 {
        0 => point,
        k => {
            point
                * Complex {
                    re: COSINES[k],
                    im: -COSINES[4 - k],
                }
        }
    };
    match sixteenths / 4 {
        0 => Complex { re, im },
        _ => Complex { re: im, im: -re },
    }
}

//! From global memory to registers, with no guards on the way.
//!
//! Where a tile overhangs C, the sums beyond the edge are never stored, so it does not matter what
//! goes into them. A thread whose row of A or columns of B do not exist therefore fetches the last
//! that do. It decides that once, before the loop.
//!
//! Terms beyond the last would go into real sums, and must be zero. So a last, partial step takes
//! the guarded way. So does every step if rows do not start on 16-byte boundaries.

use cuda_ext::Float4;

use super::super::matrix::Input;
use super::super::Sides;
use super::tiling::{Tiling, DEPTH};

/// A thread's share of one step's tiles.
pub struct Share {
    pub a: Float4,
    pub b: [Float4; 2],
}

/// Fetches this thread's share of any step.
pub struct Fetcher<'a> {
    a: Input<'a>,
    b: Input<'a>,
    /// The row and column of the first step's share, in each matrix.
    in_a: (usize, usize),
    in_b: (usize, usize),
    unguarded_steps: usize,
}

impl<'a> Fetcher<'a> {
    /// # Safety
    ///
    /// `a` and `b` must have these sides, none of them zero, and start on 16-byte boundaries. The
    /// block must have `tiling.threads()` threads.
    #[inline(always)]
    pub unsafe fn new(a: &'a [f32], b: &'a [f32], sides: Sides, tiling: Tiling) -> Self {
        let Sides { m, n, k } = sides;
        let (top, left) = tiling.corner();
        let ((a_y, a_x), (b_y, b_x)) = (tiling.place_in_a(), tiling.place_in_b());
        let (last_row, last_four) = (m - 1, (n - 1) / 4 * 4);
        let rows_are_aligned = k.is_multiple_of(4) && n.is_multiple_of(4);
        // SAFETY: these are the buffers' sizes.
        let (a, b) = unsafe { (Input::new(a, m, k), Input::new(b, k, n)) };
        Self {
            a,
            b,
            in_a: ((top + a_y).min(last_row), a_x),
            in_b: (b_y, (left + b_x).min(last_four)),
            unguarded_steps: if rows_are_aligned { k / DEPTH } else { 0 },
        }
    }

    /// The share of a step. The step after the last reads as zeros.
    #[inline(always)]
    pub fn fetch(&self, step: usize) -> Share {
        if step < self.unguarded_steps {
            // SAFETY: rows are aligned, `new` kept to the matrices, and all the step's terms exist.
            self.fetch_by(step, |matrix, row, column| unsafe {
                matrix.read_four_unguarded(row, column)
            })
        } else {
            // SAFETY: the matrices are aligned, and every column is a multiple of 4.
            self.fetch_by(step, |matrix, row, column| unsafe {
                matrix.read_four(row, column)
            })
        }
    }

    #[inline(always)]
    fn fetch_by(&self, step: usize, read: impl Fn(Input, usize, usize) -> Float4) -> Share {
        let (a_row, a_column) = (self.in_a.0, step * DEPTH + self.in_a.1);
        let (b_row, b_column) = (step * DEPTH + self.in_b.0, self.in_b.1);
        Share {
            a: read(self.a, a_row, a_column),
            b: [
                read(self.b, b_row, b_column),
                read(self.b, b_row + DEPTH / 2, b_column),
            ],
        }
    }
}

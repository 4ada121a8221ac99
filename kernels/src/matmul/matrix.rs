//! Matrices with guarded edges, so that a tile may overhang them.
//!
//! Beyond its edges an input reads as zero, which adds nothing to a sum, and the output ignores
//! what is written. So every thread can do the same work and reach the same barriers.

use cuda_ext::Float4;

/// A or B.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
}

impl<'a> Input<'a> {
    /// # Safety
    ///
    /// `values` must hold `rows` × `columns` values.
    pub unsafe fn new(values: &'a [f32], rows: usize, columns: usize) -> Self {
        Self {
            values,
            rows,
            columns,
        }
    }

    /// An element, or zero.
    pub fn read(self, row: usize, column: usize) -> f32 {
        if row < self.rows && column < self.columns {
            // SAFETY: the element is in the matrix, all of which is in the slice.
            unsafe { *self.values.get_unchecked(row * self.columns + column) }
        } else {
            0.0
        }
    }

    /// Four elements of a row. That is one load, if every row starts on a 16-byte boundary.
    ///
    /// # Safety
    ///
    /// The matrix must start on a 16-byte boundary, and `column` be a multiple of 4.
    #[inline(always)]
    pub unsafe fn read_four(self, row: usize, column: usize) -> Float4 {
        if self.columns.is_multiple_of(4) && row < self.rows && column < self.columns {
            // SAFETY: rows are whole groups of four, so this group is aligned and in the matrix.
            unsafe { self.read_four_unguarded(row, column) }
        } else {
            let read = |offset| self.read(row, column + offset);
            Float4::new(read(0), read(1), read(2), read(3))
        }
    }

    /// Four elements of a row, in one load.
    ///
    /// # Safety
    ///
    /// They must be in the matrix, and start on a 16-byte boundary.
    #[inline(always)]
    pub unsafe fn read_four_unguarded(self, row: usize, column: usize) -> Float4 {
        // SAFETY: these are the caller's obligations.
        unsafe { *self.values.as_ptr().add(row * self.columns + column).cast() }
    }
}

/// C.
#[derive(Clone, Copy)]
pub struct Output {
    values: *mut f32,
    rows: usize,
    columns: usize,
}

impl Output {
    /// # Safety
    ///
    /// `values` must have room for `rows` × `columns` values.
    pub unsafe fn new(values: *mut f32, rows: usize, columns: usize) -> Self {
        Self {
            values,
            rows,
            columns,
        }
    }

    /// Writes an element, if the matrix has it.
    ///
    /// # Safety
    ///
    /// No other thread may use the element.
    pub unsafe fn write(self, row: usize, column: usize, value: f32) {
        if row < self.rows && column < self.columns {
            // SAFETY: the element is in the matrix, and is the caller's alone.
            unsafe { *self.values.add(row * self.columns + column) = value };
        }
    }

    /// Writes four elements of a row.
    ///
    /// # Safety
    ///
    /// As for [`Input::read_four`], and no other thread may use the elements.
    #[inline(always)]
    pub unsafe fn write_four(self, row: usize, column: usize, four: [f32; 4]) {
        if self.columns.is_multiple_of(4) && row < self.rows && column < self.columns {
            // SAFETY: rows are whole groups of four, so this group is aligned and in the matrix.
            unsafe { *self.values.add(row * self.columns + column).cast() = Float4::from(four) };
        } else {
            for (offset, &value) in four.iter().enumerate() {
                // SAFETY: the elements are the caller's alone.
                unsafe { self.write(row, column + offset, value) };
            }
        }
    }
}

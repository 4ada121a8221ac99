//! Slices seen as matrices, stored row after row.
//!
//! A column past the right edge is still inside the buffer, on the next row, so a check of
//! `row * width + column` misses it. These views check the column and the row separately. Both are
//! `u32`s, as a thread's indices are. Elements after the last whole row are out of reach.

use crate::out::Out;

/// A `&[T]` as rows of `width` elements.
///
/// ```
/// let matrix = cuda_ext::View2D::new(&[1, 2, 3, 4, 5, 6], 3);
/// assert_eq!((matrix.height(), matrix.width()), (2, 3));
/// assert_eq!(matrix.read(1, 2), 6);
/// ```
///
/// With the indices swapped, it panics:
///
/// ```should_panic
/// cuda_ext::View2D::new(&[1, 2, 3, 4, 5, 6], 3).read(2, 1);
/// ```
///
/// An input cannot be written:
///
/// ```compile_fail,E0599
/// cuda_ext::View2D::new(&[1, 2], 2).write(0, 0, 3);
/// ```
#[derive(Clone, Copy)]
pub struct View2D<'a, T> {
    elements: &'a [T],
    width: u32,
}

impl<'a, T: Copy> View2D<'a, T> {
    /// Sees `elements` as rows of `width`.
    #[inline(always)]
    pub fn new(elements: &'a [T], width: u32) -> Self {
        Self { elements, width }
    }

    /// The number of columns.
    #[inline(always)]
    pub fn width(self) -> u32 {
        self.width
    }

    /// The number of whole rows. It costs a division.
    #[inline(always)]
    pub fn height(self) -> u32 {
        height(self.elements.len(), self.width)
    }

    /// Reads an element. Panics if there is no such row, or no such column.
    #[inline(always)]
    #[track_caller]
    pub fn read(self, row: u32, column: u32) -> T {
        let index = index(self.elements.len(), self.width, row, column);
        // SAFETY: `index` gives nothing but indices below the length.
        unsafe { *self.elements.get_unchecked(index) }
    }
}

/// An [`Out`] as rows of `width` elements, under [the same contract](Out#the-launch-contract).
///
/// ```
/// fn clear_corner(picture: cuda_ext::Out<u32>, width: u32) {
///     cuda_ext::Out2D::new(picture, width).write(0, width - 1, 0);
/// }
/// ```
///
/// An input cannot become one:
///
/// ```compile_fail,E0308
/// fn scribble(input: &[u32]) {
///     cuda_ext::Out2D::new(input, 4).write(0, 0, 1);
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Out2D<T> {
    elements: Out<T>,
    width: u32,
}

impl<T: Copy> Out2D<T> {
    /// Sees `elements` as rows of `width`.
    #[inline(always)]
    pub fn new(elements: Out<T>, width: u32) -> Self {
        Self { elements, width }
    }

    /// The number of columns.
    #[inline(always)]
    pub fn width(self) -> u32 {
        self.width
    }

    /// The number of whole rows. It costs a division.
    #[inline(always)]
    pub fn height(self) -> u32 {
        height(self.elements.len(), self.width)
    }

    /// Reads an element. Panics if there is no such row, or no such column.
    #[inline(always)]
    #[track_caller]
    pub fn read(self, row: u32, column: u32) -> T {
        let index = index(self.elements.len(), self.width, row, column);
        // SAFETY: `index` is in range, and the launch contract covers races and unwritten memory.
        unsafe { *self.elements.as_mut_ptr().add(index) }
    }

    /// Writes an element. Panics if there is no such row, or no such column.
    #[inline(always)]
    #[track_caller]
    pub fn write(self, row: u32, column: u32, value: T) {
        let index = index(self.elements.len(), self.width, row, column);
        // SAFETY: `index` is in range, and the launch contract covers races.
        unsafe { *self.elements.as_mut_ptr().add(index) = value }
    }
}

#[inline(always)]
fn height(len: usize, width: u32) -> u32 {
    let rows = len.checked_div(width as usize).unwrap_or(0);
    u32::try_from(rows).unwrap_or(u32::MAX)
}

/// Where an element lies among `len`, which is below `len`.
#[inline(always)]
#[track_caller]
fn index(len: usize, width: u32, row: u32, column: u32) -> usize {
    if column >= width {
        no_such_column(width, column);
    }
    // Two `u32`s cannot overflow this, and comparing the row's end takes no division.
    let row_start = u64::from(row) * u64::from(width);
    if row_start + u64::from(width) > len as u64 {
        no_such_row(len, width, row);
    }
    (row_start + u64::from(column)) as usize
}

#[cold]
#[track_caller]
fn no_such_column(width: u32, column: u32) -> ! {
    panic!("column out of bounds: the width is {width} but the column is {column}")
}

#[cold]
#[track_caller]
fn no_such_row(len: usize, width: u32, row: u32) -> ! {
    panic!("row out of bounds: there are {len} elements in rows of {width} but the row is {row}")
}

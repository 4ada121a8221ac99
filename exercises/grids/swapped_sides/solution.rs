//! An index is always `row * (the length of a row) + column`, and each picture has a length of its
//! own: `width` for the photo, and `height` once it is turned. The photo was being read with the
//! turned picture's.
//!
//! In a square the two are equal, so always test on a shape that is not one, both ways up.

use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must not use z. `turned` must hold `width` × `height` values, and not overlap
/// `photo`.
#[kernel]
pub unsafe fn quarter_turn(photo: &[u32], turned: *mut u32, width: u32, height: u32) {
    let column = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    let row = thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y();
    if column < height && row < width {
        let (photo_row, photo_column) = (height - 1 - column, row);
        let pixel = photo[(photo_row * width + photo_column) as usize];
        // SAFETY: the pixel is in the turned picture, and no other thread has it.
        unsafe { *turned.add((row * height + column) as usize) = pixel };
    }
}

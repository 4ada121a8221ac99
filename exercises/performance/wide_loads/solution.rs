//! A `Float4` promises 16-byte alignment, which lets the compiler fetch four readings with one
//! instruction. The same bytes arrive for a quarter of the requests.
//!
//! A wide load is all or nothing, so the unfinished hour must be read a value at a time. That is
//! one thread's work in the whole grid, and its cost does not matter.

use cuda_ext::Float4;
use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must be one-dimensional. `readings` must start on a 16-byte boundary. `hourly` must
/// hold a value for every hour begun, and not overlap `readings`.
#[kernel]
pub unsafe fn rainfall(readings: &[f32], hourly: *mut f32) {
    let hour = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let first = 4 * hour;
    if first >= readings.len() {
        return;
    }

    let total = if first + 4 <= readings.len() {
        // SAFETY: all four are in range, and a multiple of 16 bytes from an aligned start.
        let four = unsafe { *readings.as_ptr().cast::<Float4>().add(hour) };
        four.x + four.y + four.z + four.w
    } else {
        readings[first..].iter().sum()
    };
    // SAFETY: the hour has begun, so it has a total. No other thread has the same hour.
    unsafe { *hourly.add(hour) = total };
}

//! A rain gauge is read every quarter of an hour, and this kernel adds up each hour's rain. It asks
//! memory four times for what one 16-byte load could bring. Use `cuda_ext::Float4`.
//!
//! - `readings` holds the readings. Like every device allocation, it starts on a 16-byte boundary.
//!   The last hour may be unfinished, with only one, two or three.
//! - `hourly` has room for a total for every hour, the unfinished one included.
//!
//! The launch has at least one thread for each hour.
//!
//! Budget, for 10,003 readings: 100 global load requests. A request is one load by one warp.

use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must be one-dimensional. `readings` must start on a 16-byte boundary. `hourly` must
/// hold a value for every hour begun, and not overlap `readings`.
#[kernel]
pub unsafe fn rainfall(readings: &[f32], hourly: *mut f32) {
    let hour = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let first = 4 * hour;
    if first < readings.len() {
        // TODO: fetch a whole hour in one load.
        let end = readings.len().min(first + 4);
        let total: f32 = readings[first..end].iter().sum();
        unsafe { *hourly.add(hour) = total };
    }
}

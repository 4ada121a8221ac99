//! What is in this machine?
//!
//! The host asks the driver for a device's properties. A running kernel can see one of them too.

use cuda_std::{kernel, thread};

/// Reports how many threads this device runs together as a warp.
///
/// # Safety
///
/// Launch one thread. `warp_size` must point to a `u32` in device memory.
#[kernel]
pub unsafe fn devices_warp_size(warp_size: *mut u32) {
    // SAFETY: the pointer is valid, and this is the only thread.
    unsafe { *warp_size = thread::warp_size() };
}

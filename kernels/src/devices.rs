//! What is in this machine?
//!
//! The host asks the driver for a device's properties. A running kernel can see one of them too.

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// Reports how many threads this device runs together as a warp.
///
/// # Safety
///
/// Launch one thread: more would race to write `warp_size`.
#[kernel]
pub unsafe fn devices_warp_size(warp_size: Out<u32>) {
    warp_size.write(0, thread::warp_size());
}

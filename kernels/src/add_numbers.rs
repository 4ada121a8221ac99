//! How does a value get to the device and back?
//!
//! Arguments travel with the launch. A kernel cannot return anything, so its result goes to device
//! memory, where the host fetches it.

use cuda_std::kernel;

/// One thread stores `a + b`.
///
/// # Safety
///
/// Launch one thread. `sum` must point to an `i32` in device memory.
#[kernel]
pub unsafe fn add_numbers(a: i32, b: i32, sum: *mut i32) {
    // SAFETY: the pointer is valid, and this is the only thread.
    unsafe { *sum = a + b };
}

//! How does a value get to the device and back?
//!
//! Arguments travel with the launch. A kernel cannot return anything, so its result goes to device
//! memory, where the host fetches it.

use cuda_ext::Out;
use cuda_std::kernel;

/// One thread stores `a + b`.
///
/// # Safety
///
/// Launch one thread: more would race to write `sum`.
#[kernel]
pub unsafe fn add_numbers(a: i32, b: i32, sum: Out<i32>) {
    sum.write(0, a + b);
}

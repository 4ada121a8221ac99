//! The CPU's loop, pasted in. The numbers are right, but every thread writes every element.

use cuda_std::kernel;

#[kernel]
pub unsafe fn add_ten(values: &[u32], out: *mut u32) {
    for i in 0..values.len() {
        unsafe { *out.add(i) = values[i] + 10 };
    }
}

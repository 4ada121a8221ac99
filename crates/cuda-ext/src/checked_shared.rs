//! Shared memory behind the checked types, so that using it takes no `unsafe` block.

use crate::out::Out;
use crate::shared::SharedArray;

/// Declares an array in shared memory, as [`shared!`](crate::shared!) does, with checked indices.
///
/// `checked_shared![T; LEN]` is an [`Out`], and `checked_shared![T; ROWS, COLUMNS]` an
/// [`Out2D`](crate::Out2D). `checked_shared![T; dynamic]` is all the shared memory that the launch
/// asked for, and the same memory wherever it is written.
///
/// The kernel's [launch contract](Out#the-launch-contract) covers the array as it does a parameter:
/// it starts unwritten, and barriers must keep threads from racing.
///
/// ```no_run
/// # use cuda_std::thread;
/// let (row, column) = (thread::thread_idx_y(), thread::thread_idx_x());
/// let tile = cuda_ext::checked_shared![f32; 32, 33];
/// tile.write(row, column, 1.0);
/// thread::sync_threads();
/// let mirrored = tile.read(column, row);
/// ```
///
/// The host's threads are under no such contract, so there it panics:
///
/// ```should_panic
/// let sums = cuda_ext::checked_shared![f32; 256];
/// ```
#[macro_export]
macro_rules! checked_shared {
    ($element:ty; dynamic) => {
        $crate::__private::checked($crate::SharedArray::<$element>::dynamic())
    };
    ($element:ty; $len:expr) => {
        $crate::__private::checked($crate::shared![$element; $len])
    };
    ($element:ty; $rows:expr, $columns:expr) => {
        $crate::Out2D::new(
            $crate::checked_shared![$element; ($rows) as usize * ($columns) as usize],
            ($columns) as u32,
        )
    };
}

#[inline(always)]
pub fn checked<T: Copy>(array: SharedArray<T>) -> Out<T> {
    if cfg!(not(target_os = "cuda")) {
        panic!("`checked_shared!` can only be used in a kernel");
    }
    // SAFETY: the array lasts as long as its block. This is device code, which runs only within a
    // launch, and so under its contract.
    unsafe { Out::from_raw_parts(array.ptr(0), array.len()) }
}

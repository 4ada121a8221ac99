//! A slice that any number of threads may update at once.

use crate::atomic::{self, Integer, Number};
use crate::out::Out;

/// A buffer whose elements change only by [atomic operations](atomic). Indices are checked.
///
/// It is a kernel's parameter, or is made from an [`Out`]. Each operation returns what was
/// there before, and orders no other access.
///
/// ```
/// use cuda_ext::Atomics;
/// use cuda_std::{kernel, thread};
///
/// /// Launch a thread for each byte, in one block. `bins` must start as zeros.
/// #[kernel]
/// pub unsafe fn count(bytes: &[u8], bins: Atomics<u32>) {
///     bins.add(bytes[thread::thread_idx_x() as usize] as usize, 1);
/// }
/// ```
///
/// These operations cannot race with each other. [The launch contract](Out#the-launch-contract)
/// covers the rest: the elements are initialised, and nothing else accesses them meanwhile.
///
/// # What does not compile
///
/// There is no plain read or write, and so no lost update:
///
/// ```compile_fail,E0599
/// fn count(bins: cuda_ext::Atomics<u32>) {
///     bins.write(0, bins.read(0) + 1);
/// }
/// ```
///
/// Nor is there an operation that the GPU lacks:
///
/// ```compile_fail,E0599
/// fn count(bins: cuda_ext::Atomics<u8>) {
///     bins.add(0, 1);
/// }
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Atomics<T>(Out<T>);

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident($($operand:ident),*);)*) => {$(
        $(#[$doc])*
        ///
        /// Panics if there is no element `index`.
        #[inline(always)]
        #[track_caller]
        pub fn $name(self, index: usize, $($operand: T),*) -> T {
            // SAFETY: the address is in range, and the launch contract covers other accesses.
            unsafe { atomic::$name(self.0.address(index), $($operand),*) }
        }
    )*};
}

impl<T: Number> Atomics<T> {
    /// The same elements, for atomic operations.
    #[inline(always)]
    pub fn new(elements: Out<T>) -> Self {
        Self(elements)
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.len()
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    operations! {
        /// Adds `value`, as [`atomic::add`] does.
        add(value);
        /// Subtracts `value`, as [`atomic::sub`] does.
        sub(value);
        /// Keeps the lesser, as [`atomic::min`] does.
        min(value);
        /// Keeps the greater, as [`atomic::max`] does.
        max(value);
        /// Stores `value`.
        exchange(value);
        /// Stores `new` if what is there has the bits of `current`.
        compare_and_swap(current, new);
    }
}

impl<T: Number + Integer> Atomics<T> {
    operations! {
        /// Clears the bits that `value` lacks.
        and(value);
        /// Sets the bits that `value` has.
        or(value);
        /// Flips the bits that `value` has.
        xor(value);
    }
}

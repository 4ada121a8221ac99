//! A slice that all the threads may write.

use core::ptr::NonNull;

/// A buffer that a kernel writes, and may read too. Indices are checked, as a slice's are.
///
/// It takes the place of `&mut [T]`, which only one thread could hold. As a kernel's parameter it
/// travels like a slice, as a pointer and a length.
///
/// ```
/// use cuda_ext::Out;
/// use cuda_std::{kernel, thread};
///
/// /// Launch one block, in one dimension.
/// #[kernel]
/// pub unsafe fn double(values: Out<f32>) {
///     let i = thread::thread_idx_x() as usize;
///     if i < values.len() {
///         values.write(i, 2.0 * values.read(i));
///     }
/// }
/// ```
///
/// # The launch contract
///
/// The type rules out a stray index, and not a race. That is why a kernel is an `unsafe fn`.
/// Whoever launches it promises that, with this grid and these arguments:
///
/// - no thread accesses an element that another writes, unless a barrier comes between the two or
///   both are atomic;
/// - no element is read before the host or a thread has written it;
/// - the buffer overlaps no `&[T]` or `&T` parameter.
///
/// The simulator reports races and reads of unwritten memory.
///
/// # What does not compile
///
/// Safe code on the host cannot make one, so it never comes under that contract:
///
/// ```compile_fail,E0133
/// let out = cuda_ext::Out::from_raw_parts([0.0_f32].as_mut_ptr(), 1);
/// ```
/// ```compile_fail,E0451
/// let out = cuda_ext::Out { start: [0.0_f32].as_mut_ptr(), len: 1 };
/// ```
///
/// Nor can it hand one to another of its threads:
///
/// ```compile_fail,E0277
/// fn race(out: cuda_ext::Out<f32>) {
///     std::thread::spawn(move || out.write(0, 1.0));
/// }
/// ```
///
/// Nobody can lengthen it, or hold a reference to an element:
///
/// ```compile_fail,E0616
/// fn stretch(mut out: cuda_ext::Out<f32>) {
///     out.len = 1000;
/// }
/// ```
/// ```compile_fail,E0608
/// fn borrow(out: cuda_ext::Out<f32>) {
///     let first = &mut out[0];
/// }
/// ```
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Out<T> {
    start: *mut T,
    len: usize,
}

impl<T: Copy> Out<T> {
    /// The `len` elements from `start`.
    ///
    /// # Safety
    ///
    /// They must be aligned, and valid to read and write for as long as the result or a copy of it
    /// is used. All such use must keep [the launch contract](Self#the-launch-contract).
    #[inline(always)]
    pub unsafe fn from_raw_parts(start: *mut T, len: usize) -> Self {
        Self { start, len }
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// Reads element `index`. Panics if there is none.
    #[inline(always)]
    #[track_caller]
    pub fn read(self, index: usize) -> T {
        // SAFETY: the address is in range, and the launch contract covers races and unwritten memory.
        unsafe { *self.address(index) }
    }

    /// Writes element `index`. Panics if there is none.
    #[inline(always)]
    #[track_caller]
    pub fn write(self, index: usize, value: T) {
        // SAFETY: the address is in range, and the launch contract covers races.
        unsafe { *self.address(index) = value }
    }

    /// The address of the first element, for a wide or an unchecked access.
    #[inline(always)]
    pub fn as_mut_ptr(self) -> *mut T {
        self.start
    }

    /// The address of element `index`. Panics if there is none.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn address(self, index: usize) -> *mut T {
        // Indexing a slice of nothing gives a slice's own check and message, and borrows no element.
        // SAFETY: values of `()` take no memory, so any number of them lie at any address but null.
        let units =
            unsafe { core::slice::from_raw_parts(NonNull::<()>::dangling().as_ptr(), self.len) };
        let () = units[index];
        // SAFETY: `index` is below the length.
        unsafe { self.start.add(index) }
    }
}

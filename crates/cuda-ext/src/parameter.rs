//! How `#[kernel]` puts a buffer together again from the pointer and the length that it was sent.

use crate::atomic::Number;
use crate::atomic_slice::Atomics;
use crate::out::Out;

#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    note = "in a kernel's parameters, `Out<T>` and `Atomics<T>` must be those of `cuda_ext`: give a type of your own another name"
)]
pub trait Buffer<T: Copy> {
    fn from_elements(elements: Out<T>) -> Self;
}

impl<T: Copy> Buffer<T> for Out<T> {
    #[inline(always)]
    fn from_elements(elements: Out<T>) -> Self {
        elements
    }
}

impl<T: Number> Buffer<T> for Atomics<T> {
    #[inline(always)]
    fn from_elements(elements: Out<T>) -> Self {
        Self::new(elements)
    }
}

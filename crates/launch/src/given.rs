//! What stands between the commas of a [`launch!`](crate::launch): a value, or a whole buffer.

use std::any::type_name;
use std::ops::Deref;

use cust::memory::{
    DeviceBox, DeviceBuffer, DeviceCopy, DevicePointer, DeviceSlice, UnifiedBox, UnifiedBuffer,
};

use crate::argument::Argument;
use crate::slot::Slot;

pub enum Given<'a> {
    Value(Argument<'a>),
    Buffer {
        address: u64,
        length: usize,
        pointer_type: &'static str,
        element_bytes: usize,
    },
}

/// Memory that a kernel can reach, and that knows its length.
pub trait Buffer {
    type Element: DeviceCopy;

    /// The device's address of its first element, and how many there are.
    fn extent(&self) -> (u64, usize);
}

macro_rules! buffers {
    ($($type:ident: |$it:ident| $extent:expr;)*) => {$(
        impl<T: DeviceCopy> Buffer for $type<T> {
            type Element = T;

            fn extent(&self) -> (u64, usize) {
                let $it = self;
                $extent
            }
        }
    )*};
}

buffers! {
    DeviceBuffer: |it| (it.as_device_ptr().as_raw(), it.len());
    DeviceSlice: |it| (it.as_device_ptr().as_raw(), it.len());
    DeviceBox: |it| (it.as_device_ptr().as_raw(), 1);
    UnifiedBuffer: |it| (it.as_ptr() as u64, it.len());
    UnifiedBox: |it| (it.as_unified_ptr().as_raw() as u64, 1);
}

impl<B: Buffer> Buffer for &B {
    type Element = B::Element;

    fn extent(&self) -> (u64, usize) {
        B::extent(self)
    }
}

impl<B: Buffer> Buffer for &mut B {
    type Element = B::Element;

    fn extent(&self) -> (u64, usize) {
        B::extent(self)
    }
}

/// Tells buffers from values. A buffer has a `given` of its own, and any other type reaches the one
/// of [`Plain`] through `Deref`.
pub struct Sorter<'a, T>(pub Plain<'a, T>);

pub struct Plain<'a, T>(pub &'a T);

impl<'a, B: Buffer> Sorter<'a, B> {
    pub fn given(&self, _pointee_bytes: Option<usize>) -> Given<'a> {
        let (address, length) = self.0.0.extent();
        Given::Buffer {
            address,
            length,
            pointer_type: type_name::<DevicePointer<B::Element>>(),
            element_bytes: size_of::<B::Element>(),
        }
    }
}

impl<'a, T> Plain<'a, T> {
    pub fn given(&self, pointee_bytes: Option<usize>) -> Given<'a>
    where
        T: DeviceCopy,
    {
        Given::Value(Argument::new(self.0, pointee_bytes))
    }
}

impl<'a, T> Deref for Sorter<'a, T> {
    type Target = Plain<'a, T>;

    fn deref(&self) -> &Plain<'a, T> {
        &self.0
    }
}

/// The arguments for `slots`. A buffer gives its pointer, and its length too where one is expected.
pub fn arguments<'a>(all: &'a [Given<'a>], slots: &[Slot]) -> Vec<Argument<'a>> {
    let mut arguments = Vec::new();
    for given in all {
        match given {
            Given::Value(argument) => arguments.push(*argument),
            Given::Buffer {
                address,
                length,
                pointer_type,
                element_bytes,
            } => {
                arguments.push(Argument::new(address, Some(*element_bytes)).named(pointer_type));
                if slots
                    .get(arguments.len())
                    .is_some_and(|slot| slot.is_length)
                {
                    arguments.push(Argument::new(length, None).implied());
                }
            }
        }
    }
    arguments
}

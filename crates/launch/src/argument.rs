//! One argument of a launch, with what the host knows of its type.

use std::any::type_name;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr;

use cust::memory::{DeviceCopy, DevicePointer, UnifiedPointer};

/// A borrowed value on its way to a kernel.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub(crate) address: *mut c_void,
    pub(crate) bytes: usize,
    /// The size of what it points to, where the caller's code shows it to be a pointer.
    pub(crate) pointee_bytes: Option<usize>,
    /// It is a length that `&buffer` gave, and not one that the caller wrote.
    pub(crate) is_implied: bool,
    type_name: &'static str,
    value: PhantomData<&'a ()>,
}

/// All of an argument that its check looks at.
pub(crate) type Identity = (&'static str, usize, Option<usize>, bool);

impl<'a> Argument<'a> {
    pub fn new<T: DeviceCopy>(value: &'a T, pointee_bytes: Option<usize>) -> Self {
        Self {
            address: ptr::from_ref(value).cast_mut().cast(),
            bytes: size_of::<T>(),
            pointee_bytes,
            is_implied: false,
            type_name: type_name::<T>(),
            value: PhantomData,
        }
    }

    pub(crate) fn identity(&self) -> Identity {
        (
            self.type_name,
            self.bytes,
            self.pointee_bytes,
            self.is_implied,
        )
    }

    /// The same bytes, as a value of another type.
    pub(crate) fn named(self, type_name: &'static str) -> Self {
        Self { type_name, ..self }
    }

    pub(crate) fn implied(self) -> Self {
        Self {
            is_implied: true,
            ..self
        }
    }

    /// The type's name, without the path to it.
    pub(crate) fn type_name(&self) -> &'static str {
        let outer_end = self
            .type_name
            .find(['<', '[', '('])
            .unwrap_or(self.type_name.len());
        let start = self.type_name[..outer_end]
            .rfind("::")
            .map_or(0, |colons| colons + 2);
        &self.type_name[start..]
    }

    /// What this points to, if it is one of `cust`'s pointers.
    pub(crate) fn pointee(&self) -> Option<&'static str> {
        let (outer, inner) = self.type_name().split_once('<')?;
        matches!(outer, "DevicePointer" | "UnifiedPointer").then(|| inner.strip_suffix('>'))?
    }
}

/// Tells `cust`'s pointers from other values. Those have a `pointee_bytes` of their own, and any
/// other type reaches the one of `NoPointer` through `Deref`.
pub struct Probe<'a, T>(pub &'a T);

impl<T: DeviceCopy> Probe<'_, DevicePointer<T>> {
    pub fn pointee_bytes(&self) -> Option<usize> {
        Some(size_of::<T>())
    }
}

impl<T: DeviceCopy> Probe<'_, UnifiedPointer<T>> {
    pub fn pointee_bytes(&self) -> Option<usize> {
        Some(size_of::<T>())
    }
}

pub struct NoPointer;

impl NoPointer {
    pub fn pointee_bytes(&self) -> Option<usize> {
        None
    }
}

impl<T> Deref for Probe<'_, T> {
    type Target = NoPointer;

    fn deref(&self) -> &NoPointer {
        &NoPointer
    }
}

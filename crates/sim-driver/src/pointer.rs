//! The caller's pointers, wrapped once so that the calls themselves are safe Rust.

use std::ffi::{CStr, c_char, c_int, c_void};

use cuda_api::{
    Handle, HostFn, LaunchAttribute, LaunchConfig, MemLocation, SharedBytesFn, StreamCallback,
};

use crate::error::{Result, require};

/// Null, or valid for whatever the driver API does with the argument that it came from.
pub struct Pointer<T>(*mut T);

impl<T> Clone for Pointer<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Pointer<T> {}

// SAFETY: the API asks that a pointer is valid for as long as the driver has a use for it, on
// whichever thread.
unsafe impl<T> Send for Pointer<T> {}

impl<T> Pointer<T> {
    pub const NULL: Self = Self(std::ptr::null_mut());

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn raw(self) -> *mut T {
        self.0
    }

    pub fn address(self) -> u64 {
        self.0.expose_provenance() as u64
    }

    pub fn cast<U>(self) -> Pointer<U> {
        Pointer(self.0.cast())
    }

    /// Element `index` of an array.
    pub fn at(self, index: usize) -> Self {
        if self.is_null() {
            self
        } else {
            Self(self.0.wrapping_add(index))
        }
    }

    /// For a call that must know of a place for its result before it does anything.
    pub fn require_writable(self) -> Result {
        require(!self.is_null(), "the pointer for the call's result is null")
    }

    pub fn write(self, value: T) -> Result {
        self.require_writable()?;
        // SAFETY: the type's invariant.
        unsafe { self.0.write_unaligned(value) };
        Ok(())
    }

    /// For a result that the caller may decline with a null pointer.
    pub fn offer(self, value: T) -> Result {
        if self.is_null() {
            Ok(())
        } else {
            self.write(value)
        }
    }

    pub fn read(self) -> Result<T>
    where
        T: Copy,
    {
        require(!self.is_null(), "a pointer that the call must read is null")?;
        // SAFETY: the type's invariant.
        Ok(unsafe { self.0.read_unaligned() })
    }
}

impl Pointer<*mut c_void> {
    /// Follows a pointer that the caller has put in an array.
    pub fn follow<T>(self) -> Result<Pointer<T>> {
        Ok(Pointer(self.read()?.cast()))
    }
}

impl Pointer<LaunchConfig> {
    /// Follows the pointer to its attributes, and counts them.
    pub fn attributes(self) -> Result<(Pointer<LaunchAttribute>, usize)> {
        let config = self.read()?;
        Ok((
            Pointer(config.attributes.cast_mut()),
            config.attribute_count as usize,
        ))
    }
}

impl Pointer<u8> {
    pub fn read_bytes(self, count: usize) -> Result<Vec<u8>> {
        (0..count).map(|index| self.at(index).read()).collect()
    }
}

impl Pointer<c_char> {
    pub fn read_text(self) -> Result<String> {
        require(
            !self.is_null(),
            "the pointer to the name, path or PTX is null",
        )?;
        // SAFETY: the type's invariant; the API's strings end in a NUL.
        Ok(unsafe { CStr::from_ptr(self.0) }
            .to_string_lossy()
            .into_owned())
    }

    /// Writes as much of `text` as fits, and a NUL; gives the length written.
    pub fn write_text(self, text: &str, capacity: usize) -> Result<usize> {
        require(capacity > 0, "the buffer for the text has a length of 0")?;
        let length = text.len().min(capacity - 1);
        for (index, byte) in text.bytes().take(length).chain([0]).enumerate() {
            self.at(index).write(byte as c_char)?;
        }
        Ok(length)
    }
}

/// How an argument of the C API reaches the safe code.
pub trait Argument {
    type Safe;

    /// # Safety
    /// The argument is what NVIDIA's driver API reference asks for.
    unsafe fn wrap(self) -> Self::Safe;
}

impl<T> Argument for *mut T {
    type Safe = Pointer<T>;
    unsafe fn wrap(self) -> Pointer<T> {
        Pointer(self)
    }
}

impl<T> Argument for *const T {
    type Safe = Pointer<T>;
    unsafe fn wrap(self) -> Pointer<T> {
        Pointer(self.cast_mut())
    }
}

macro_rules! unchanged {
    ($($type:ty),*) => {$(
        impl Argument for $type {
            type Safe = Self;
            unsafe fn wrap(self) -> Self {
                self
            }
        }
    )*};
}
unchanged!(
    u8,
    u16,
    u32,
    u64,
    usize,
    c_int,
    Handle,
    HostFn,
    MemLocation,
    StreamCallback,
    SharedBytesFn
);

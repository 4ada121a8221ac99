//! Values that travel to and from memory 16 bytes at a time.

use core::ops::{Add, Mul, Sub};

/// Four `f32`s on a 16-byte boundary, like CUDA C's `float4`.
///
/// The alignment is what lets a thread load or store all four with one instruction. A device
/// allocation always starts on such a boundary, and so does every fourth `f32` in it.
///
/// ```
/// use cuda_ext::Float4;
///
/// let sum = Float4::new(1.0, 2.0, 3.0, 4.0) + Float4::splat(10.0);
/// assert_eq!(sum.to_array(), [11.0, 12.0, 13.0, 14.0]);
/// assert_eq!((size_of::<Float4>(), align_of::<Float4>()), (16, 16));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(16))]
pub struct Float4 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

// SAFETY: it holds nothing but numbers.
#[cfg(not(target_os = "cuda"))]
unsafe impl cust_core::DeviceCopy for Float4 {}

impl Float4 {
    /// The four values, in memory order.
    #[inline]
    pub const fn new(x: f32, y: f32, z: f32, w: f32) -> Self {
        Self { x, y, z, w }
    }

    /// Four copies of `value`.
    #[inline]
    pub const fn splat(value: f32) -> Self {
        Self::new(value, value, value, value)
    }

    /// The four values, in memory order.
    #[inline]
    pub const fn to_array(self) -> [f32; 4] {
        [self.x, self.y, self.z, self.w]
    }

    #[inline]
    fn zip_with(self, other: Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        Self {
            x: combine(self.x, other.x),
            y: combine(self.y, other.y),
            z: combine(self.z, other.z),
            w: combine(self.w, other.w),
        }
    }
}

impl From<[f32; 4]> for Float4 {
    #[inline]
    fn from([x, y, z, w]: [f32; 4]) -> Self {
        Self { x, y, z, w }
    }
}

impl Add for Float4 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        self.zip_with(other, f32::add)
    }
}

impl Sub for Float4 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.zip_with(other, f32::sub)
    }
}

impl Mul<f32> for Float4 {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f32) -> Self {
        self.zip_with(Self::splat(factor), f32::mul)
    }
}

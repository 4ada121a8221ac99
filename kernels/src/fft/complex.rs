//! Complex numbers.

use core::ops::{Add, Mul, Sub};

/// Like CUDA C's `cuFloatComplex`, it lies on an 8-byte boundary, so one instruction moves both parts.
#[repr(C, align(8))]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(not(target_os = "cuda"), derive(cust_core::DeviceCopy))]
pub struct Complex {
    pub re: f32,
    pub im: f32,
}

// SAFETY: zeros are a value of two `f32`s.
#[cfg(not(target_os = "cuda"))]
unsafe impl bytemuck::Zeroable for Complex {}
// SAFETY: so are any other bits, and there is no padding.
#[cfg(not(target_os = "cuda"))]
unsafe impl bytemuck::Pod for Complex {}

impl Add for Complex {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            re: self.re + other.re,
            im: self.im + other.im,
        }
    }
}

impl Sub for Complex {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self {
            re: self.re - other.re,
            im: self.im - other.im,
        }
    }
}

impl Mul for Complex {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            re: self.re * other.re - self.im * other.im,
            im: self.re * other.im + self.im * other.re,
        }
    }
}

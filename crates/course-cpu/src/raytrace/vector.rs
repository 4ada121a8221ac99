//! The little vector arithmetic that the tracer needs. The kernels use `nalgebra`, which would take
//! a tenth of the host's first build.

use std::ops::{Add, Mul, Sub};

/// A point, a direction or a colour.
#[derive(Clone, Copy)]
pub struct Vector {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl Vector {
    #[inline]
    pub fn splat(value: f64) -> Self {
        Self {
            x: value,
            y: value,
            z: value,
        }
    }

    /// `combine` of each part and the same part of `other`.
    #[inline]
    pub fn zip(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            x: combine(self.x, other.x),
            y: combine(self.y, other.y),
            z: combine(self.z, other.z),
        }
    }

    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    pub fn norm(self) -> f64 {
        self.dot(self).sqrt()
    }

    pub fn normalize(self) -> Self {
        self * self.norm().recip()
    }

    /// The vector `share` of the way to `other`.
    pub fn lerp(self, other: Self, share: f64) -> Self {
        self * (1.0 - share) + other * share
    }

    pub fn to_array(self) -> [f64; 3] {
        [self.x, self.y, self.z]
    }
}

impl From<[f32; 3]> for Vector {
    fn from(parts: [f32; 3]) -> Self {
        let [x, y, z] = parts.map(f64::from);
        Self { x, y, z }
    }
}

impl From<Vector> for [f32; 3] {
    fn from(vector: Vector) -> Self {
        vector.to_array().map(|part| part as f32)
    }
}

impl Add for Vector {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        self.zip(other, f64::add)
    }
}

impl Sub for Vector {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.zip(other, f64::sub)
    }
}

/// Part by part, as light is filtered by a colour.
impl Mul for Vector {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        self.zip(other, f64::mul)
    }
}

impl Mul<f64> for Vector {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        self * Self::splat(factor)
    }
}

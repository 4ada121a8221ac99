//! Textures: read-only data behind a cache of its own, with edges and filtering done in hardware.
//!
//! The host makes a texture object with the driver, wraps it with `from_raw`, and passes the handle
//! as a launch argument. The object's settings decide filtering, and what lies beyond the edges.

use core::marker::PhantomData;

use crate::Float4;

/// What a fetch returns: `f32` for one channel, or [`Float4`] for four.
pub trait Texel: Copy {
    #[doc(hidden)]
    fn from_channels(channels: Float4) -> Self;
}

impl Texel for f32 {
    #[inline(always)]
    fn from_channels(channels: Float4) -> Self {
        channels.x
    }
}

impl Texel for Float4 {
    #[inline(always)]
    fn from_channels(channels: Float4) -> Self {
        channels
    }
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        #[repr(transparent)]
        pub struct $name<T = f32>(u64, PhantomData<T>);

        // SAFETY: the handle is a number that the device understands.
        #[cfg(not(target_os = "cuda"))]
        unsafe impl<T: Texel> cust_core::DeviceCopy for $name<T> {}

        impl<T: Texel> $name<T> {
            /// Wraps a `CUtexObject`.
            ///
            /// # Safety
            ///
            /// The texture must have this many dimensions, and `T`'s channels, read as floats. It
            /// must outlive the launches that get the handle, and they must not write its memory.
            pub const unsafe fn from_raw(object: u64) -> Self {
                Self(object, PhantomData)
            }
        }
    )*};
}

handles! {
    /// A handle to a one-dimensional texture.
    Texture1D;
    /// A handle to a two-dimensional texture.
    Texture2D;
}

macro_rules! tex {
    ($form:literal, $coordinates:literal, $texture:expr, $($coordinate:expr),*) => {{
        let (x, y, z, w): (f32, f32, f32, f32);
        // SAFETY: `from_raw` vouches for the handle, and any coordinate may be asked for.
        unsafe {
            ptx!(
                concat!($form, " {{{}, {}, {}, {}}}, [{}, {{", $coordinates, "}}];"),
                out(reg32) x, out(reg32) y, out(reg32) z, out(reg32) w,
                in(reg64) $texture.0, $(in(reg32) $coordinate,)*
                options(pure, readonly)
            )
        };
        T::from_channels(Float4 { x, y, z, w })
    }};
}

impl<T: Texel> Texture1D<T> {
    /// Element `index` of a texture over linear memory, or 0 beyond its ends: `tex1Dfetch`.
    #[inline(always)]
    pub fn fetch(self, index: i32) -> T {
        tex!("tex.1d.v4.f32.s32", "{}", self, index)
    }

    /// The value at `x` of a texture over an array: `tex1D`. Texel `i` has its centre at `i + 0.5`.
    #[inline(always)]
    pub fn sample(self, x: f32) -> T {
        tex!("tex.1d.v4.f32.f32", "{}", self, x)
    }
}

impl<T: Texel> Texture2D<T> {
    /// The value at (`x`, `y`): `tex2D`. Texel (`i`, `j`) has its centre at (`i + 0.5`, `j + 0.5`).
    #[inline(always)]
    pub fn sample(self, x: f32, y: f32) -> T {
        tex!("tex.2d.v4.f32.f32", "{}, {}", self, x, y)
    }
}

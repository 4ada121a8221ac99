//! Constant memory: 64 KB that the host writes between launches, and kernels only read.

use core::cell::UnsafeCell;
use core::ops::Deref;

/// Declares a static in constant memory, which a kernel reads like any other.
///
/// The host replaces its value by name, with `cust`:
/// `module.get_global::<[f32; 9]>(c"WEIGHTS")?.copy_from(&weights)?`.
///
/// ```
/// cuda_ext::constant! {
///     static WEIGHTS: [f32; 9] = [0.0; 9];
/// }
///
/// assert_eq!(WEIGHTS[4], 0.0);
/// ```
#[macro_export]
macro_rules! constant {
    ($($(#[$attribute:meta])* $visibility:vis static $name:ident: $type:ty = $value:expr;)*) => {$(
        $(#[$attribute])*
        #[cfg_attr(target_os = "cuda", unsafe(no_mangle), unsafe(link_section = "cuda_ext.space.4"))]
        $visibility static $name: $crate::Constant<$type> = $crate::Constant::__new($value);
    )*};
}

/// A `T` in constant memory. See [`constant!`].
// The cell keeps rustc from compiling the initial value into the kernels that read it.
#[repr(transparent)]
pub struct Constant<T>(UnsafeCell<T>);

// SAFETY: it gives out nothing but `&T`.
unsafe impl<T: Sync> Sync for Constant<T> {}

impl<T: Copy> Constant<T> {
    #[doc(hidden)]
    pub const fn __new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }
}

impl<T> Deref for Constant<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: only the host writes it, and not during a launch.
        unsafe { &*self.0.get() }
    }
}

//! Atomic operations on global and shared memory, and fences.
//!
//! Each operation is indivisible among the threads of one device, and all but the stores return what
//! was there before. Like CUDA C's, it orders no other access: that takes a fence, or [`store_release`]
//! and [`load_acquire`]. Integers wrap.
//!
//! ```no_run
//! # let (bins, byte) = (core::ptr::null_mut::<u32>(), 0u8);
//! // SAFETY: `bins` has 256 counters, which this kernel changes only atomically.
//! unsafe { cuda_ext::atomic::add(bins.add(byte as usize), 1) };
//! ```
//!
//! # The address
//!
//! `address` must point to an aligned, initialised value in global or shared memory. Any other
//! thread that may access it at the same time must also do so through this module.

use primitive::{Arithmetic, Bitwise, Word};

/// A type with atomic operations: `u32`, `i32`, `u64`, `i64`, `f32` or `f64`.
pub trait Number: Arithmetic {}
impl<T: Arithmetic> Number for T {}

/// A [`Number`] that is an integer.
pub trait Integer: Bitwise {}
impl<T: Bitwise> Integer for T {}

macro_rules! operations {
    ($(
        $(#[$doc:meta])*
        fn $name:ident $(<T: $bound:ident>)? ($address:ident: $pointer:ty $(, $operand:ident: $type:ty)*)
            $(-> $result:ty)? = $body:expr;
    )*) => {$(
        $(#[$doc])*
        ///
        /// # Safety
        ///
        /// See [the address](self#the-address).
        #[inline(always)]
        pub unsafe fn $name $(<T: $bound>)? ($address: $pointer $(, $operand: $type)*) $(-> $result)? {
            // SAFETY: the caller answers for the address.
            unsafe { $body }
        }
    )*};
}

operations! {
    /// Adds `value`: CUDA C's `atomicAdd`. In global memory, subnormal `f32`s count as 0.
    fn add<T: Number>(address: *mut T, value: T) -> T = T::fetch_add(address, value);
    /// Subtracts `value`: `atomicSub`.
    fn sub<T: Number>(address: *mut T, value: T) -> T = T::fetch_add(address, value.negated());
    /// Keeps the lesser: `atomicMin`. On floats it is a compare-and-swap loop that ignores NaN.
    fn min<T: Number>(address: *mut T, value: T) -> T = T::fetch_min(address, value);
    /// Keeps the greater: `atomicMax`. On floats it is a compare-and-swap loop that ignores NaN.
    fn max<T: Number>(address: *mut T, value: T) -> T = T::fetch_max(address, value);
    /// Clears the bits that `value` lacks: `atomicAnd`.
    fn and<T: Integer>(address: *mut T, value: T) -> T = T::fetch_and(address, value);
    /// Sets the bits that `value` has: `atomicOr`.
    fn or<T: Integer>(address: *mut T, value: T) -> T = T::fetch_or(address, value);
    /// Flips the bits that `value` has: `atomicXor`.
    fn xor<T: Integer>(address: *mut T, value: T) -> T = T::fetch_xor(address, value);
    /// Stores `value`: `atomicExch`.
    fn exchange<T: Number>(address: *mut T, value: T) -> T =
        T::from_word(Word::exchange(address.cast(), value.to_word()));
    /// Stores `new` if what is there has the bits of `current`: `atomicCAS`.
    fn compare_and_swap<T: Number>(address: *mut T, current: T, new: T) -> T =
        T::from_word(Word::compare_and_swap(address.cast(), current.to_word(), new.to_word()));
    /// Counts up, going from `last` or above back to 0: `atomicInc`.
    fn inc(address: *mut u32, last: u32) -> u32 =
        call!("__cuda_ext_atomic_uinc_wrap_i32", (address: *mut u32, last: u32) -> u32);
    /// Counts down, going from 0 or above `last` back to `last`: `atomicDec`.
    fn dec(address: *mut u32, last: u32) -> u32 =
        call!("__cuda_ext_atomic_udec_wrap_i32", (address: *mut u32, last: u32) -> u32);
    /// Reads a value that other threads may be changing, and orders nothing else: a relaxed load.
    /// Raises the module's target to `sm_70`.
    fn load<T: Number>(address: *const T) -> T = T::from_word(Word::load(address.cast()));
    /// Writes `value` where other threads may be reading or writing, and orders nothing else: a
    /// relaxed store. Raises the module's target to `sm_70`.
    fn store<T: Number>(address: *mut T, value: T) = Word::store(address.cast(), value.to_word());
    /// Reads a value. If [`store_release`] wrote it, all that its thread wrote earlier is now
    /// visible. Raises the module's target to `sm_70`.
    fn load_acquire<T: Number>(address: *const T) -> T =
        T::from_word(Word::load_acquire(address.cast()));
    /// Writes `value`, after all of this thread's earlier accesses. Raises the module's target to
    /// `sm_70`.
    fn store_release<T: Number>(address: *mut T, value: T) =
        Word::store_release(address.cast(), value.to_word());
}

macro_rules! fences {
    ($($(#[$doc:meta])* $name:ident = $intrinsic:literal;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name() {
            // SAFETY: a fence only orders accesses.
            unsafe { call!($intrinsic, () -> ()) }
        }
    )*};
}

fences! {
    /// The block sees this thread's earlier writes before its later ones: `__threadfence_block`.
    block_fence = "llvm.nvvm.membar.cta";
    /// The device sees this thread's earlier writes before its later ones: `__threadfence`.
    device_fence = "llvm.nvvm.membar.gl";
    /// As [`device_fence`], for the host and other devices too: `__threadfence_system`.
    system_fence = "llvm.nvvm.membar.sys";
}

/// The instructions for each type. The PTX builder supplies the `__cuda_ext_atomic_*` functions.
///
/// Every `unsafe` method has the obligations of the public function that calls it.
#[allow(clippy::missing_safety_doc)]
mod primitive {
    pub trait Word: Copy {
        unsafe fn exchange(address: *mut Self, value: Self) -> Self;
        unsafe fn compare_and_swap(address: *mut Self, current: Self, new: Self) -> Self;
        unsafe fn load(address: *const Self) -> Self;
        unsafe fn store(address: *mut Self, value: Self);
        unsafe fn load_acquire(address: *const Self) -> Self;
        unsafe fn store_release(address: *mut Self, value: Self);
    }

    pub trait Arithmetic: Copy {
        type Word: Word;
        fn to_word(self) -> Self::Word;
        fn from_word(word: Self::Word) -> Self;
        fn negated(self) -> Self;
        unsafe fn fetch_add(address: *mut Self, value: Self) -> Self;
        unsafe fn fetch_min(address: *mut Self, value: Self) -> Self;
        unsafe fn fetch_max(address: *mut Self, value: Self) -> Self;
    }

    pub trait Bitwise: Copy {
        unsafe fn fetch_and(address: *mut Self, value: Self) -> Self;
        unsafe fn fetch_or(address: *mut Self, value: Self) -> Self;
        unsafe fn fetch_xor(address: *mut Self, value: Self) -> Self;
    }

    macro_rules! methods {
        ($type:ty, $llvm:literal: $($name:ident($($operand:ident),*) = $operation:literal),*) => {$(
            #[inline(always)]
            // Signed and unsigned types share the functions that treat them alike.
            #[allow(clashing_extern_declarations)]
            unsafe fn $name(address: *mut Self, $($operand: Self),*) -> Self {
                // SAFETY: the caller answers for the address.
                unsafe {
                    call!(
                        concat!("__cuda_ext_atomic_", $operation, "_", $llvm),
                        (address: *mut $type, $($operand: $type),*) -> $type
                    )
                }
            }
        )*};
    }

    macro_rules! load_and_store {
        ($class:ident, $bits:literal: $load:ident = $loads:literal, $store:ident = $stores:literal) => {
            #[inline(always)]
            unsafe fn $load(address: *const Self) -> Self {
                let value: Self;
                // SAFETY: the caller answers for the address.
                unsafe {
                    ptx!(concat!("ld.", $loads, ".gpu.", $bits, " {}, [{}];"), out($class) value, in(reg64) address)
                };
                value
            }

            #[inline(always)]
            unsafe fn $store(address: *mut Self, value: Self) {
                // SAFETY: the caller answers for the address.
                unsafe {
                    ptx!(concat!("st.", $stores, ".gpu.", $bits, " [{}], {};"), in(reg64) address, in($class) value)
                }
            }
        };
    }

    macro_rules! words {
        ($($type:ty: $llvm:literal, $class:ident, $bits:literal;)*) => {$(
            impl Word for $type {
                methods!($type, $llvm: exchange(value) = "xchg", compare_and_swap(current, new) = "cmpxchg");
                load_and_store!($class, $bits: load = "relaxed", store = "relaxed");
                load_and_store!($class, $bits: load_acquire = "acquire", store_release = "release");
            }
        )*};
    }

    macro_rules! numbers {
        ($($type:ty: $word:ty, $llvm:literal, $negate:path, $add:literal, $min:literal, $max:literal;)*) => {$(
            impl Arithmetic for $type {
                type Word = $word;

                #[inline(always)]
                fn to_word(self) -> $word {
                    <$word>::from_ne_bytes(self.to_ne_bytes())
                }

                #[inline(always)]
                fn from_word(word: $word) -> Self {
                    Self::from_ne_bytes(word.to_ne_bytes())
                }

                #[inline(always)]
                fn negated(self) -> Self {
                    $negate(self)
                }

                methods!($type, $llvm: fetch_add(value) = $add, fetch_min(value) = $min, fetch_max(value) = $max);
            }
        )*};
    }

    macro_rules! integers {
        ($($type:ty: $llvm:literal),*) => {$(
            impl Bitwise for $type {
                methods!($type, $llvm: fetch_and(value) = "and", fetch_or(value) = "or", fetch_xor(value) = "xor");
            }
        )*};
    }

    words! {
        u32: "i32", reg32, "b32";
        u64: "i64", reg64, "b64";
    }

    numbers! {
        u32: u32, "i32", u32::wrapping_neg, "add", "umin", "umax";
        i32: u32, "i32", i32::wrapping_neg, "add", "min", "max";
        u64: u64, "i64", u64::wrapping_neg, "add", "umin", "umax";
        i64: u64, "i64", i64::wrapping_neg, "add", "min", "max";
        f32: u32, "float", core::ops::Neg::neg, "fadd", "fmin", "fmax";
        f64: u64, "double", core::ops::Neg::neg, "fadd", "fmin", "fmax";
    }

    integers!(u32: "i32", i32: "i32", u64: "i64", i64: "i64");
}

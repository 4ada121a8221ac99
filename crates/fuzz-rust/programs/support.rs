// What the rules can call. It opens both the CPU's program and the module of kernels.

#![allow(warnings, arithmetic_overflow, unconditional_panic, invalid_nan_comparisons)]

use alloc::collections::{BTreeMap, BinaryHeap, VecDeque};
use alloc::string::{String, ToString};
use alloc::{boxed::Box, format, rc::Rc, sync::Arc, vec, vec::Vec};
use core::cell::{Cell, RefCell};
use core::sync::atomic::{Ordering::*, *};

/// The index of the middle of `table`. Any 16-bit offset from there is in bounds.
const MIDDLE: isize = 1 << 17;

static PRIMES: [u16; 8] = [2, 3, 251, 257, 32749, 32771, 65519, 65521];
static WORDS: [&str; 6] = ["", "warp", "Grüße", "-128", " 4e2 ", "線程,塊"];

trait Float {
    /// The sign and payload of a NaN are unspecified, so they must not reach a result.
    fn or_number(self) -> Self;
    /// Keeps a product out of an `fma`: no compiler can know that `table[0]` is 0.
    fn unfused(self, table: &[u32]) -> Self;
}

macro_rules! float {
    ($float:ty, $bits:ty) => {
        impl Float for $float {
            fn or_number(self) -> Self {
                if self.is_nan() { 1.5 } else { self }
            }

            fn unfused(self, table: &[u32]) -> Self {
                Self::from_bits(self.to_bits() ^ table[0] as $bits)
            }
        }
    };
}
float!(f32, u32);
float!(f64, u64);

/// Three elements of `table` as one number, in which each can be read in decimal.
fn pack(first: u32, second: u32, third: u32) -> u64 {
    (first as u64 * 1_000_000 + second as u64) * 1_000_000 + third as u64
}

/// Adds a value to a hash that depends on their order.
fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(5) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Moves `values` to this thread's own part of shared memory, or on the CPU to the heap.
///
/// # Safety
///
/// The last call's result must be out of use, and the block must have at most 32 threads.
unsafe fn in_shared_memory<'a, T>(values: [T; 4]) -> &'a mut [T; 4] {
    #[cfg(target_os = "cuda")]
    let place = cuda_std::shared_array![[u128; 4]; 32].add(cuda_std::thread::thread_idx_x() as usize);
    #[cfg(not(target_os = "cuda"))]
    let place = Box::into_raw(Box::new([0u128; 4]));
    place.cast::<[T; 4]>().write(values);
    &mut *place.cast()
}

/// Up to 63 numbers, with repeats among them.
#[inline(never)]
fn numbers(seed: u64, count: u8) -> Vec<u32> {
    (0..count as u64 % 64).map(|index| (mix(seed, index) >> 57) as u32).collect()
}

#[inline(never)]
fn digest(values: &[u32]) -> u64 {
    values.iter().fold(1, |hash, &value| mix(hash, value as u64))
}

#[inline(never)]
fn digest_text(text: &str) -> u64 {
    text.bytes().fold(1, |hash, byte| mix(hash, byte as u64))
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Pair<A, B> {
    first: A,
    second: B,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Padded<A, B> {
    tag: u8,
    inner: Pair<A, B>,
    row: [B; 3],
}

#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Packed<A, B>(u8, A, B);

#[derive(Clone, Copy)]
#[repr(align(16))]
struct Aligned<A>([A; 4]);

/// More aligned than what `malloc` returns.
#[derive(Clone, Copy)]
#[repr(align(1024))]
struct Wide(u8);

impl Wide {
    fn misalignment(&self) -> usize {
        core::hint::black_box(self as *const Self).addr() % 1024 + self.0 as usize * 10_000
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Shape<A, B> {
    Empty,
    One(A),
    Two { first: B, second: A },
}

impl<A, B> Shape<A, B> {
    fn new(choice: u8, a: A, b: B) -> Self {
        match choice % 3 {
            0 => Self::Empty,
            1 => Self::One(a),
            _ => Self::Two { first: b, second: a },
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(i8)]
enum Level {
    Lowest = -128,
    Low = -1,
    Zero = 0,
    High = 127,
}

const LEVELS: [Level; 4] = [Level::High, Level::Low, Level::Lowest, Level::Zero];

/// Adds its value to a hash when it is dropped.
struct Logged<'a>(&'a Cell<u64>, u64);

impl Drop for Logged<'_> {
    fn drop(&mut self) {
        self.0.set(mix(self.0.get(), self.1));
    }
}

// These stay calls, so their arguments and results cross PTX's calling convention.

#[inline(never)]
fn choose<T>(condition: bool, yes: T, no: T) -> T {
    if condition { yes } else { no }
}

#[inline(never)]
fn swapped<A, B>(pair: Pair<A, B>) -> Pair<B, A> {
    Pair { first: pair.second, second: pair.first }
}

#[inline(never)]
fn apply<A, T>(function: impl FnOnce(A) -> T, argument: A) -> T {
    function(argument)
}

#[inline(never)]
fn exchange<T>(place: &mut T, value: T) -> T {
    core::mem::replace(place, value)
}

#[inline(never)]
fn recurse<T: Copy>(depth: u8, value: T, join: &dyn Fn(T, T) -> T) -> T {
    match depth {
        0 => value,
        _ => join(recurse(depth / 4, join(value, value), join), value),
    }
}

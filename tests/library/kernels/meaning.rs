//! Kernels in plain Rust that a code generator for GPUs can get wrong.

use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicU32, AtomicU8};

use cuda_std::{kernel, thread};

#[kernel]
pub unsafe fn narrow_indices(x: &[u32], c: bool, i: i8, out: *mut [u32; 4]) {
    let p = x.as_ptr().add(4);
    *out = [
        *p.sub(c as usize),
        *p.sub(!c as usize),
        x[(i as isize + 128) as usize],
        x[(i.wrapping_mul(2) as isize + 128) as usize],
    ];
}

#[kernel]
pub unsafe fn locked_count(lock: &AtomicU32, count: *mut u32) {
    while lock.swap(1, Acquire) != 0 {}
    *count += 1;
    lock.swap(0, Release);
}

/// Not inlined, so that only the running kernel knows which memory `counter` is in.
#[inline(never)]
fn bump(counter: &AtomicU32) -> u32 {
    counter.fetch_add(1, AcqRel)
}

#[kernel]
pub unsafe fn local_atomics(which: usize, global: &AtomicU32, out: *mut [u32; 5]) {
    let words = [AtomicU32::new(1), AtomicU32::new(2)];
    let bytes = [AtomicU8::new(250), AtomicU8::new(7)];
    let swapped = words[which].compare_exchange(2, 5, AcqRel, Acquire);
    bytes[which].fetch_sub(9, SeqCst);
    bump(global);
    *out.add(thread::index_1d() as usize) = [
        swapped.is_ok().into(),
        bump(&words[which]),
        words[0].load(SeqCst),
        words[1].load(SeqCst),
        bytes[1].load(SeqCst).into(),
    ];
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Inner {
    flag: u8,
    weight: f64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Outer {
    tag: u8,
    inner: Inner,
    last: u16,
}

#[kernel]
pub unsafe fn fields(first: u8, outer: Outer, more: &[Outer], out: *mut [f64; 6]) {
    *out = [
        first.into(),
        outer.tag.into(),
        outer.inner.flag.into(),
        outer.inner.weight,
        outer.last.into(),
        more[1].inner.weight,
    ];
}

#[kernel]
pub unsafe fn carelessly_locked_count(lock: &AtomicU32, count: *mut u32) {
    while lock.swap(1, Relaxed) != 0 {}
    *count += 1;
    lock.swap(0, Relaxed);
}

/// Not `repr(C)`, so Rust puts `wide` first.
#[derive(Clone, Copy)]
pub struct Loose {
    narrow: u8,
    wide: u32,
    step: Step,
}

#[derive(Clone, Copy)]
pub enum Step {
    Once = 1,
    Twice = 2,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Pair(u32, f32);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Point {
    x: f32,
    y: f32,
    z: f32,
}

#[kernel]
pub unsafe fn mixed(loose: Loose, pair: Pair, points: &[Point], inner: &[Inner], out: *mut Inner) {
    let Point { x, y, z } = points[1];
    *out = Inner {
        flag: loose.narrow * loose.step as u8,
        weight: f64::from(loose.wide + pair.0) + f64::from(pair.1),
    };
    *out.add(1) = Inner {
        flag: inner[1].flag,
        weight: inner[1].weight + f64::from(100.0 * x + 10.0 * y + z),
    };
}

#[repr(C, packed)]
pub struct Packed(u8, f32);

/// NVIDIA's assembler gets each of these wrong in the form that LLVM gives it.
#[kernel]
pub unsafe fn narrow_bits(
    least: &[i16],
    x: f64,
    flag: bool,
    wide: *mut [i64; 2],
    low: *mut u32,
    packed: *mut Packed,
) {
    *wide = [
        least[0].wrapping_neg().into(),
        least[1].wrapping_abs().into(),
    ];
    *low = (x + 1.0).to_bits() as u32;
    (*packed).1 = x as f32;
    (*packed.add(1)).1 = -(flag as u8 as f32);
}

/// And these.
#[kernel]
pub unsafe fn wrapped(bytes: &[u8], at: &[u16], least: &[i32], out: *mut [u32; 2]) {
    let row = bytes.as_ptr().add(at[1].into());
    *out = [
        (*row.add(at[0].wrapping_add(37).into())).into(),
        u32::try_from(least[0].wrapping_abs()).unwrap_or(77),
    ];
}

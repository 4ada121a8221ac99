//! Kernels that use a value which nobody gave them, each beside its corrected twin, and textbook
//! idioms that make such values and rightly never use them.
//!
//! They are unsafe throughout: the faulty ones have undefined behaviour.

#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]

extern crate alloc;

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use cuda_ext::warp::{
    lane_id, warp_shuffle_down, warp_shuffle_idx, warp_shuffle_up, warp_shuffle_xor,
    warp_vote_ballot, FULL_MASK,
};
use cuda_ext::{atomic, constant, shared, Float4, SharedArray};
use cuda_std::{kernel, thread};

const OFFSETS: [u32; 5] = [16, 8, 4, 2, 1];

fn own() -> usize {
    thread::thread_idx_x() as usize
}

/// The first `n` lanes each bring a one. It is correct if `guards` is 1.
#[kernel]
pub unsafe fn partial_sum(out: *mut u32, n: u32, guards: u32) {
    let lane = lane_id();
    let mask = warp_vote_ballot(FULL_MASK, lane < n);
    if lane < n {
        let mut sum = 1;
        for offset in OFFSETS {
            let (other, _) = warp_shuffle_down(mask, sum, offset, 32);
            if guards == 0 || lane + offset < n {
                sum += other;
            }
        }
        if lane == 0 {
            *out = sum;
        }
    }
}

#[inline(never)]
unsafe fn sum_down(mut sum: f64, mut offset: u32) -> f64 {
    while offset > 0 {
        sum += warp_shuffle_down(FULL_MASK, sum, offset, 32).0;
        offset /= 2;
    }
    sum
}

/// Correct if the block has twice `offset` threads, although its upper lanes then add rubbish.
#[kernel]
pub unsafe fn short_warp_sum(out: *mut u32, offset: u32) {
    let sum = sum_down(1.0, offset);
    if own() == 0 {
        atomic::add(out, sum as u32);
    }
}

#[kernel]
pub unsafe fn partial_argmax(out: *mut u32) {
    let (lane, n) = (lane_id(), thread::block_dim_x());
    let (mut best, mut place) = ((lane * 7 % 13) as f32, lane);
    for offset in OFFSETS {
        let (other, _) = warp_shuffle_down(FULL_MASK, best, offset, 32);
        let (other_place, _) = warp_shuffle_down(FULL_MASK, place, offset, 32);
        if lane + offset < n && other > best {
            (best, place) = (other, other_place);
        }
    }
    *out.add(own()) = place;
}

#[kernel]
pub unsafe fn partial_scan_and_butterfly(out: *mut u32) {
    let (lane, n) = (lane_id(), thread::block_dim_x());
    let (mut prefix, mut total) = (1_u64, 1_u32);
    for offset in OFFSETS.into_iter().rev() {
        let (below, is_in_range) = warp_shuffle_up(FULL_MASK, prefix, offset, 32);
        prefix += if is_in_range { below } else { 0 };
        let (other, _) = warp_shuffle_xor(FULL_MASK, total, offset, 32);
        total += other * u32::from(lane ^ offset < n);
    }
    *out.add(own()) = prefix as u32 + warp_shuffle_idx(FULL_MASK, total, 0, 32).0;
}

#[inline(always)]
unsafe fn inlined_meeting(slot: *mut u32, value: u32) {
    slot.write_volatile(value);
    thread::sync_threads();
}

#[inline(never)]
unsafe fn called_meeting(slot: *mut u32, value: u32) {
    inlined_meeting(slot, value);
}

macro_rules! meets_in_both_arms {
    ($($kernel:ident: $meeting:ident),*) => {$(
        /// Correct if `split` sends the whole block one way.
        #[kernel]
        pub unsafe fn $kernel(out: *mut u32, split: u32) {
            let slot = out.add(own());
            if lane_id() < split {
                $meeting(slot, 1);
                atomic::add(slot, 2);
            } else {
                atomic::exchange(slot, 3);
                $meeting(slot, 4);
                slot.write_volatile(5);
            }
        }
    )*};
}

meets_in_both_arms!(inlined_barrier: inlined_meeting, called_barrier: called_meeting);

/// Correct if `filled` is 8.
#[kernel]
pub unsafe fn local_array(out: *mut u32, filled: u32) {
    let mut values = MaybeUninit::<[u32; 8]>::uninit();
    let values = values.as_mut_ptr().cast::<u32>();
    for index in 0..filled {
        *values.add(index as usize) = index * index;
    }
    *out.add(own()) = *values.add(own() % 8);
}

/// Correct if `index` is below 8.
#[kernel]
pub unsafe fn two_local_arrays(out: *mut u32, index: u32) {
    let (mut first, mut second) = ([1_u32; 8], [2_u32; 8]);
    *first.as_mut_ptr().add(index as usize) = 3;
    *second.as_mut_ptr().add(index as usize) = 4;
    *out.add(own()) = first[own() % 8] + second[own() % 8];
}

#[inline(never)]
unsafe fn squares(place: *mut u32, owns: bool) -> *const u32 {
    let mut values = [0_u32; 8];
    let values = if owns { values.as_mut_ptr() } else { place };
    (0..8).for_each(|index| values.add(index).write_volatile((index * index) as u32));
    values
}

#[inline(never)]
unsafe fn add_to_cubes(values: *const u32) -> u32 {
    let mut cubes = [0_u32; 32];
    (0..32).for_each(|index| (&raw mut cubes[index]).write_volatile((index as u32).pow(3)));
    cubes[own() % 32] + *values.add(own() % 8)
}

/// Correct if `owns` is 0. With `reuses`, another call has taken the place of the first.
#[kernel]
pub unsafe fn returned_array(out: *mut u32, owns: u32, reuses: u32) {
    let mut place = [0_u32; 8];
    let values = squares(place.as_mut_ptr(), owns == 1);
    *out.add(own()) = if reuses == 1 { add_to_cubes(values) } else { *values.add(own() % 8) };
}

#[inline(never)]
fn descend(depth: u32) -> u32 {
    let mut frame = [depth; 22];
    let frame = core::hint::black_box(&mut frame);
    if depth == 0 { 0 } else { descend(depth - 1) + frame[depth as usize % 22] }
}

#[kernel]
pub unsafe fn recursion(out: *mut u32, depth: u32) {
    *out = descend(depth);
}

#[inline(never)]
fn large_frame(index: usize) -> u32 {
    core::hint::black_box(&mut [7_u32; 1024])[index]
}

#[kernel]
pub unsafe fn known_stack(out: *mut u32) {
    *out = large_frame(own());
}

#[kernel]
pub unsafe fn large_kernel_recurses(out: *mut u32, depth: u32) {
    *out = core::hint::black_box(&mut [7_u32; 1024])[own()] + descend(depth);
}

#[kernel]
pub unsafe fn sorts(out: *mut u32, n: u32) {
    let mut values: Vec<u32> = Vec::new();
    (0..n).for_each(|index| values.push(index * 11 % n));
    values.sort();
    *out = values[1];
}

#[kernel]
pub unsafe fn hoards(out: *mut u32, n: u32) {
    *out = core::hint::black_box(alloc::vec![1_u8; n as usize])[0].into();
}

#[kernel]
pub unsafe fn histogram(out: *mut u32) {
    atomic::add(out.add(own() % 4), 1);
}

constant! {
    static UNSET: [u32; 4] = [0; 4];
    static SET: [u32; 4] = [0, 0, 0, 5];
}

#[kernel]
pub unsafe fn reads_constant(out: *mut u32, is_set: u32) {
    *out.add(own()) = if is_set == 1 { SET[own() % 4] } else { UNSET[own() % 4] };
}

#[kernel]
pub unsafe fn differences(out: *mut u32, x: &[u32], back: u32) {
    *out.add(own()) = x[own()] - x[own().wrapping_sub(back as usize)];
}

#[kernel]
pub unsafe fn divides(out: *mut u32, dividend: i32, divisor: i32) {
    *out = (dividend / divisor) as u32;
}

#[kernel]
pub unsafe fn dynamic_reverse(out: *mut u32) {
    let values = SharedArray::<u32>::dynamic();
    values.write(own(), own() as u32);
    thread::sync_threads();
    *out.add(own()) = values.read(31 - own());
}

/// Correct if the second array starts at 32.
#[kernel]
pub unsafe fn two_dynamic_arrays(out: *mut u32, second_start: u32) {
    let tens = SharedArray::<u32>::dynamic();
    let ones = SharedArray::<u32>::dynamic();
    tens.write(own(), 10);
    ones.write(second_start as usize + own(), 1);
    thread::sync_threads();
    *out.add(own()) = tens.read(31 - own()) + ones.read(second_start as usize + 31 - own());
}

#[kernel]
pub unsafe fn rows_and_columns(out: *mut u32) {
    *out.add(thread::thread_idx_y() as usize * 8 + own()) = 1;
}

/// Correct if `halo` is 1.
#[kernel]
pub unsafe fn stencil(out: *mut u32, halo: u32) {
    let tile = shared![u32; 34];
    tile.write(own() + 1, 1);
    if halo == 1 && own() < 2 {
        tile.write(33 * own(), 0);
    }
    thread::sync_threads();
    *out.add(own()) = tile.read(own()) + tile.read(own() + 1) + tile.read(own() + 2);
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Padded<const N: usize> {
    tag: u8,
    values: [f64; N],
    count: u16,
}

#[inline(never)]
unsafe fn copy<T: Copy>(to: *mut T, from: *const T) {
    *to = *from;
}

macro_rules! copies_padding {
    ($($kernel:ident: $n:literal),*) => {$(
        /// Fills a struct field by field, and copies it whole through every kind of memory.
        #[kernel]
        pub unsafe fn $kernel(out: *mut u32) {
            let tile = shared![Padded<$n>; 4];
            let slot = tile.ptr(own());
            ((*slot).tag, (*slot).values, (*slot).count) = (1, [2.0; $n], own() as u16);
            thread::sync_threads();
            let mut local = MaybeUninit::uninit();
            copy(local.as_mut_ptr(), tile.ptr(3 - own()));
            let all = out.add(4).cast::<Padded<$n>>();
            *all.add(own()) = local.assume_init();
            *all.add(4 + own()) = tile.read(own());
            thread::sync_threads();
            let next = *all.add((own() + 1) % 8);
            *out.add(own()) = u32::from(next.tag) + next.values[0] as u32 + u32::from(next.count);
        }
    )*};
}

copies_padding!(small_structs: 1, large_structs: 20);

#[derive(Clone, Copy)]
enum Shape {
    Point,
    Circle(f32),
    Box(f32, f64),
}

#[inline(never)]
fn shape(number: usize) -> Shape {
    match number % 3 {
        0 => Shape::Point,
        1 => Shape::Circle(number as f32),
        _ => Shape::Box(2.0, number as f64),
    }
}

#[inline(never)]
fn area(shape: Shape) -> Option<f32> {
    match shape {
        Shape::Point => None,
        Shape::Circle(radius) => Some(3.0 * radius * radius),
        Shape::Box(width, height) => Some(width * height as f32),
    }
}

#[kernel]
pub unsafe fn enums(out: *mut u32) {
    let mut shapes = [Shape::Point; 8];
    (0..own() % 8).for_each(|index| shapes[index] = shape(index + own()));
    let (areas, doubled) = (shared![Option<f32>; 32], shared![Option<f32>; 32]);
    match area(shapes[own() * 3 % 8]) {
        Some(area) => areas.ptr(own()).write_volatile(Some(area)),
        None => areas.write(own(), None),
    }
    thread::sync_threads();
    doubled.write(own(), areas.read(31 - own()).map(|area| 2.0 * area));
    thread::sync_threads();
    let is_large = doubled.read(own() ^ 1).is_some_and(|area| area > 9.0);
    *out.add(own()) = doubled.read(own() ^ 2).unwrap_or(0.0) as u32 + u32::from(is_large);
}

/// Only three of each four floats are written, and only those are used.
#[kernel]
pub unsafe fn wide_loads(out: *mut u32) {
    let points = shared![Float4; 32];
    (0..3).for_each(|axis| *points.ptr(own()).cast::<f32>().add(axis) = 1.0);
    thread::sync_threads();
    let point: [f32; 4] = core::mem::transmute(points.ptr(31 - own()).read_volatile());
    *out.add(own()) = (point[0] + point[1] + point[2]) as u32;
}

/// A stack in local memory, as for walking a tree, of which only the part in use is ever written.
#[kernel]
pub unsafe fn walks_a_tree(out: *mut u32) {
    let (mut pending, mut depth, mut nodes) = ([MaybeUninit::<(u8, u32)>::uninit(); 16], 1, 0);
    pending[0].write((0, 1));
    while depth > 0 {
        depth -= 1;
        let (level, node) = pending[depth].assume_init();
        nodes += 1;
        for child in [2 * node, 2 * node + 1].into_iter().filter(|&it| it <= own() as u32) {
            pending[depth].write((level + 1, child));
            depth += 1;
        }
    }
    *out.add(own()) = nodes;
    cuda_ext::println!("{nodes} nodes, {:?}", area(shape(own())));
}

/// The compiler sees that the value is undefined, and leaves no trace but the missing store.
#[kernel]
pub unsafe fn local_array_never_written(out: *mut u32) {
    let values = MaybeUninit::<[u32; 8]>::uninit();
    *out.add(own()) = *values.as_ptr().cast::<u32>().add(own() % 8);
}

//! What does it cost when neighbouring threads are not neighbours in memory?
//!
//! Global memory is fetched in *sectors*: 32 bytes, starting at a multiple of 32. When a warp
//! loads, the addresses of its 32 lanes are *coalesced* into one request, which fetches each sector
//! that they touch. Whatever else is in those sectors comes along unwanted.
//!
//! ```text
//! sector     0        1        2        3        4
//! stride 1  |########|########|########|########|            4 sectors, all used
//! offset 1  |.#######|########|########|########|#.......|   5 sectors
//! stride 2  |#.#.#.#.|#.#.#.#.|#.#.#.#.|#.#.#.#.| ...        8 sectors, half used
//! stride 8  |#.......|#.......|#.......|#.......| ...       32 sectors, an eighth used
//! ```
//!
//! These kernels do next to nothing but move values, so the addresses decide their speed.

use cuda_std::{kernel, thread};

/// This thread's place in the grid.
fn index() -> usize {
    (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize
}

/// Unit stride: thread `i` copies element `i`. A warp reads four sectors, and wastes nothing.
///
/// # Safety
///
/// The launch must be one-dimensional. `output` must be as long as `input`, and not overlap it.
#[kernel]
pub unsafe fn coalescing_unit(input: &[f32], output: *mut f32) {
    let i = index();
    if i < input.len() {
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *output.add(i) = input[i] };
    }
}

/// A stride: thread `i` reads element `i * stride`, wrapping round at the end.
///
/// This is what walking down a column of a matrix looks like. Each doubling of the stride doubles
/// the sectors, until every lane has one to itself.
///
/// # Safety
///
/// The launch must be one-dimensional. `output` must be as long as `input`, and not overlap it.
#[kernel]
pub unsafe fn coalescing_strided(input: &[f32], stride: usize, output: *mut f32) {
    let i = index();
    if i < input.len() {
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *output.add(i) = input[i * stride % input.len()] };
    }
}

/// Misalignment: thread `i` reads element `i + offset`.
///
/// Unless the offset is whole sectors, a warp straddles a fifth. But the next warp wants the rest
/// of that one, and finds it in the cache.
///
/// # Safety
///
/// The launch must be one-dimensional. `output` must have room for all of `input` but the first
/// `offset` values, and not overlap it.
#[kernel]
pub unsafe fn coalescing_misaligned(input: &[f32], offset: usize, output: *mut f32) {
    let i = index();
    if i + offset < input.len() {
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *output.add(i) = input[i + offset] };
    }
}

/// A gather: thread `i` reads from wherever `places[i]` says, and writes in order.
///
/// With the places shuffled, every lane needs a sector of its own, far from the others.
///
/// # Safety
///
/// The launch must be one-dimensional. `output` must be as long as `places`, and overlap neither
/// input.
#[kernel]
pub unsafe fn coalescing_gather(input: &[f32], places: &[u32], output: *mut f32) {
    let i = index();
    if i < places.len() {
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *output.add(i) = input[places[i] as usize] };
    }
}

/// A scatter: thread `i` reads in order, and writes to wherever `places[i]` says.
///
/// The sectors are the gather's, but writing part of one means keeping the rest. So a sector may
/// have to be fetched as well as written back.
///
/// # Safety
///
/// The launch must be one-dimensional. `places` must be indices into `output`, all different, and
/// `output` must overlap neither input.
#[kernel]
pub unsafe fn coalescing_scatter(input: &[f32], places: &[u32], output: *mut f32) {
    let i = index();
    if i < places.len() {
        // SAFETY: the place is in range, and no other thread has the same one.
        unsafe { *output.add(places[i] as usize) = input[i] };
    }
}

/// A body moving in a plane.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(target_os = "cuda"), derive(cust_core::DeviceCopy))]
pub struct Particle {
    pub x: f32,
    pub y: f32,
    pub speed: f32,
    pub mass: f32,
}

/// An array of structs: thread `i` works out the momentum of particle `i`.
///
/// Nothing here looks like a stride, but one mass is four words from the next. The positions are
/// fetched too, and never used.
///
/// # Safety
///
/// The launch must be one-dimensional. `output` must be as long as `particles`, and not overlap it.
#[kernel]
pub unsafe fn coalescing_structs(particles: &[Particle], output: *mut f32) {
    let i = index();
    if i < particles.len() {
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *output.add(i) = particles[i].mass * particles[i].speed };
    }
}

/// A struct of arrays: the same momenta, with each field kept in an array of its own.
///
/// The stride is one again, and the fields that a kernel does not need cost it nothing.
///
/// # Safety
///
/// The launch must be one-dimensional. `output` must be as long as `masses`, and overlap neither
/// input.
#[kernel]
pub unsafe fn coalescing_arrays(masses: &[f32], speeds: &[f32], output: *mut f32) {
    let i = index();
    if i < masses.len() {
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *output.add(i) = masses[i] * speeds[i] };
    }
}

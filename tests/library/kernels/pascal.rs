//! Kernels that call every part of `cuda_ext` that the oldest GPUs have.

use cuda_ext::warp::{self, FULL_MASK};
use cuda_ext::{atomic, constant, fast, shared, time, Float4, SharedArray, Texture1D, Texture2D};
use cuda_std::{kernel, thread};

cuda_ext::compute_capability!(6, 0);

/// Writes `values` as this thread's row of `out`, which must have a row for each thread.
unsafe fn put<T, const N: usize>(out: *mut T, values: [T; N]) {
    unsafe { *out.cast::<[T; N]>().add(thread::index_1d() as usize) = values };
}

#[kernel]
pub unsafe fn shuffles(operand: u32, width: u32, out: *mut u64) {
    let lane = u64::from(warp::lane_id());
    let value = lane << 40 | lane;
    let results = [
        warp::warp_shuffle_idx(FULL_MASK, value, operand, width),
        warp::warp_shuffle_up(FULL_MASK, value, operand, width),
        warp::warp_shuffle_down(FULL_MASK, value, operand, width),
        warp::warp_shuffle_xor(FULL_MASK, value, operand, width),
    ];
    put(
        out,
        results.map(|(value, valid)| value << 1 | u64::from(valid)),
    );
}

#[kernel]
pub unsafe fn shuffled_types(out: *mut f64) {
    let lane = warp::lane_id();
    put(
        out,
        [
            warp::warp_shuffle_xor(FULL_MASK, -(lane as i8), 1, 32)
                .0
                .into(),
            warp::warp_shuffle_xor(FULL_MASK, lane as f32 + 0.5, 1, 32)
                .0
                .into(),
            warp::warp_shuffle_xor(FULL_MASK, f64::from(lane) + 0.1, 1, 32).0,
        ],
    );
}

#[kernel]
pub unsafe fn votes(out: *mut u32) {
    let lane = warp::lane_id();
    let cells = shared![u32; 32];
    cells.write(lane as usize, lane);
    warp::sync_warp(FULL_MASK);
    let half = if lane < 16 { 0xffff } else { 0xffff_0000 };
    put(
        out,
        [
            cells.read(31 - lane as usize),
            warp::activemask() >> lane & 1,
            warp::warp_vote_ballot(FULL_MASK, lane % 4 == 0),
            warp::warp_vote_all(half, lane < 20).into(),
            warp::warp_vote_any(half, lane == 20).into(),
        ],
    );
}

/// Defines a kernel in which every thread applies its value to `cells`, there or in shared memory.
macro_rules! atomics {
    ($($kernel:ident: $type:ty [$($integer_only:ident)*];)*) => {$(
        #[kernel]
        pub unsafe fn $kernel(values: &[$type], in_shared: bool, cells: *mut $type, old: *mut $type) {
            #[inline(always)]
            unsafe fn apply(cells: *mut $type, value: $type) -> $type {
                atomic::add(cells, value);
                atomic::sub(cells.add(1), value);
                atomic::min(cells.add(2), value);
                atomic::max(cells.add(3), value);
                let mut expected = 0 as $type;
                loop {
                    let seen = atomic::compare_and_swap(cells.add(4), expected, expected + value);
                    if seen == expected {
                        break;
                    }
                    expected = seen;
                }
                let mut _next = 5;
                $(_next += 1; atomic::$integer_only(cells.add(_next), value);)*
                atomic::exchange(cells.add(5), value)
            }
            let i = thread::thread_idx_x() as usize;
            if !in_shared {
                return put(old, [apply(cells, values[i])]);
            }
            let copy = shared![$type; 9];
            if i < copy.len() {
                copy.write(i, *cells.add(i));
            }
            thread::sync_threads();
            put(old, [apply(copy.ptr(0), values[i])]);
            thread::sync_threads();
            if i < copy.len() {
                *cells.add(i) = copy.read(i);
            }
        }
    )*};
}

atomics! {
    atomics_u32: u32 [and or xor];
    atomics_i32: i32 [and or xor];
    atomics_u64: u64 [and or xor];
    atomics_i64: i64 [and or xor];
    atomics_f32: f32 [];
    atomics_f64: f64 [];
}

/// Each block's one thread publishes a number; the last to finish adds them up.
#[kernel]
pub unsafe fn last_block(parts: *mut u32, out: *mut u32) {
    let (block, blocks) = (thread::block_idx_x(), thread::grid_dim_x());
    *parts.add(block as usize) = block;
    atomic::block_fence();
    atomic::device_fence();
    atomic::dec(out.add(1), 9);
    if atomic::inc(out, blocks - 1) == blocks - 1 {
        atomic::system_fence();
        *out.add(2) = (0..blocks as usize)
            .map(|i| parts.add(i).read_volatile())
            .sum();
    }
}

constant! {
    static WEIGHTS: [u32; 4] = [1, 2, 3, 4];
}

#[kernel]
pub unsafe fn memories(out: *mut u32) {
    let i = thread::thread_idx_x() as usize;
    let (odd, tile) = (shared![u8; 3], shared![u32; 8, 9]);
    let dynamic = SharedArray::<u32>::dynamic();
    tile.write(i / 8, i % 8, i as u32);
    dynamic.write(i, 100 + i as u32);
    thread::sync_threads();
    let starts = odd.ptr(0) as usize | tile.ptr(0, 0) as usize | dynamic.ptr(0) as usize;
    put(
        out,
        [
            tile.read(i % 8, i / 8),
            dynamic.read(63 - i),
            dynamic.len() as u32,
            starts as u32 % 16,
            WEIGHTS[i % 4],
            WEIGHTS[1],
        ],
    );
}

#[kernel]
pub unsafe fn textures(
    linear: Texture1D,
    wide: Texture1D<Float4>,
    line: Texture1D,
    plane: Texture2D,
    colours: Texture2D<Float4>,
    out: *mut f32,
) {
    let (Float4 { x, y, z, w }, colour) = (wide.fetch(1), colours.sample(1.0, 1.5));
    put(
        out,
        [
            [
                linear.fetch(3),
                linear.fetch(-1),
                linear.fetch(16),
                line.sample(2.75),
            ],
            [x, y, z, w],
            [(1.5, 2.5), (2.0, 2.0), (-3.0, 0.5), (9.0, 9.0)].map(|(x, y)| plane.sample(x, y)),
            colour.to_array(),
        ]
        .as_flattened()
        .first_chunk::<16>()
        .copied()
        .unwrap(),
    );
}

#[kernel]
pub unsafe fn approximations(xs: &[f32], out: *mut f32) {
    let x = xs[thread::index_1d() as usize];
    put(
        out,
        [
            fast::sin(x),
            fast::cos(x),
            fast::tan(x),
            fast::exp(x),
            fast::exp2(x),
            fast::exp10(x),
            fast::ln(x),
            fast::log2(x),
            fast::log10(x),
            fast::pow(x, 2.5),
            fast::divide(3.0, x),
            fast::recip(x),
            fast::sqrt(x),
            fast::rsqrt(x),
        ],
    );
}

#[kernel]
pub unsafe fn casts(doubles: &[f64], singles: &[f32], out: *mut i128) {
    macro_rules! all {
        ($x:expr) => {
            [
                $x as u8 as i128,
                $x as i8 as i128,
                $x as u16 as i128,
                $x as i16 as i128,
                $x as u32 as i128,
                $x as i32 as i128,
                $x as u64 as i128,
                $x as i64 as i128,
            ]
        };
    }
    let i = thread::index_1d() as usize;
    put(out.cast(), [all!(doubles[i]), all!(singles[i])]);
}

#[kernel]
pub unsafe fn clocks(out: *mut u64) {
    let before = time::clock();
    atomic::device_fence();
    put(out, [before, time::clock()]);
}

#[kernel]
pub unsafe fn assertions(case: u32) {
    cuda_ext::println!("case {case} is 100% under way");
    cuda_std::println!("{} is 5%s", "%d");
    cuda_ext::assert!(case != 1, "{case} is not allowed");
    cuda_ext::assert_eq!(case / 3, 0);
    cuda_ext::assert_ne!(case, 2, "in thread {}", thread::index_1d());
}

/// Each round, every thread reads what other blocks wrote just before the last barrier.
#[kernel]
pub unsafe fn rotate(a: *mut u32, b: *mut u32, rounds: u32) {
    let block = thread::block_idx_y() * thread::grid_dim_x() + thread::block_idx_x();
    let (size, blocks) = (thread::block_dim_x(), thread::grid_dim_x() * thread::grid_dim_y());
    let (i, n) = (block * size + thread::thread_idx_x(), blocks * size);
    for _ in 0..rounds {
        *b.add(i as usize) = *a.add(((i + size) % n) as usize) + 1;
        cuda_ext::grid::sync();
        *a.add(i as usize) = *b.add(((i + 1) % n) as usize);
        cuda_ext::grid::sync();
    }
}

//! Kernels that call the parts of `cuda_ext` that raise a module's target.

use cuda_ext::warp::WarpReductionOp::{Add, And, Max, Min, Or, Xor};
use cuda_ext::warp::{self, FULL_MASK};
use cuda_ext::{async_copy, atomic, cache, shared, time, Float4};
use cuda_std::{kernel, thread};

#[kernel]
pub unsafe fn matches(out: *mut [u32; 5]) {
    let lane = warp::lane_id();
    *out.add(lane as usize) = [
        warp::warp_match_any(FULL_MASK, lane / 8),
        warp::warp_match_any(FULL_MASK, u64::from(lane / 16) << 40),
        warp::warp_match_any(FULL_MASK, if lane < 16 { 0.0_f32 } else { -0.0 }),
        warp::warp_match_all(FULL_MASK, 0.5_f64).unwrap_or(7),
        warp::warp_match_all(FULL_MASK, lane as i32).unwrap_or(7),
    ];
}

/// Lanes 20 and up stay out.
#[kernel]
pub unsafe fn matches_bits(out: *mut u32) {
    let lane = warp::lane_id();
    if lane < 20 {
        *out.add(lane as usize) = warp::warp_match_bits::<3>(0xf_ffff, lane * 5);
    }
}

#[kernel]
pub unsafe fn streams(source: &[f32], out: *mut [f32; 3]) {
    let (i, start) = (thread::thread_idx_x() as usize, source.as_ptr());
    *out.add(i) = [
        cache::load_streaming(start.add(i)),
        f32::from_bits((cache::load_streaming(start.cast::<u64>().add(i)) >> 32) as u32),
        cache::load_streaming(start.cast::<Float4>().add(i)).z,
    ];
}

#[kernel]
pub unsafe fn reductions(values: &[i32], out: *mut [[i32; 2]; 6]) {
    let lane = warp::lane_id() as usize;
    let value = values[lane];
    *out.add(lane) = [Add, Min, Max, And, Or, Xor].map(|op| {
        let unsigned = warp::warp_reduce(FULL_MASK, value as u32, op);
        [warp::warp_reduce(FULL_MASK, value, op), unsigned as i32]
    });
}

/// Each warp waits for the one before it, through flags of both widths, and adds to its number.
#[kernel]
pub unsafe fn relay(turn: *mut u32, numbers: *mut f64) {
    let me = thread::thread_idx_x() / 32;
    if warp::lane_id() == 0 {
        while atomic::load_acquire(turn) != me {
            time::nanosleep(20);
        }
        let mine = numbers.add(me as usize);
        atomic::store_release(mine.add(1), atomic::load_acquire(mine) + 1.5);
        atomic::store_release(turn, me + 1);
    }
}

#[kernel]
pub unsafe fn copies(source: &[f32], out: *mut [f32; 3]) {
    let i = thread::thread_idx_x() as usize;
    let (wide, narrow, pairs) = (shared![Float4; 32], shared![f32; 32], shared![u64; 32]);
    async_copy::copy(wide.ptr(i), source.as_ptr().cast::<Float4>().add(i));
    async_copy::commit();
    async_copy::copy_or_zero(narrow.ptr(i), source.as_ptr().add(i), i < 20);
    async_copy::copy(pairs.ptr(i), source.as_ptr().cast::<u64>().add(i));
    async_copy::commit();
    async_copy::wait::<1>();
    thread::sync_threads();
    let first = wide.read(31 - i).w;
    async_copy::wait::<0>();
    thread::sync_threads();
    *out.add(i) = [
        first,
        narrow.read(i),
        f32::from_bits((pairs.read(i) >> 32) as u32),
    ];
}

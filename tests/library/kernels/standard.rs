//! Kernels that call the parts of `cuda_std` that the builder repairs.

use core::arch::asm;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};

use cuda_std::atomic::intrinsics::*;
use cuda_std::atomic::{mid, AtomicF32, AtomicF64, BlockAtomicF32, SystemAtomicF64};
use cuda_std::ptr::AddressSpace::{Constant, Global, Local, Shared};
use cuda_std::{kernel, mem, misc, ptr, thread, warp, GpuFloat};

cuda_ext::compute_capability!(7, 0);

cuda_ext::constant! { static LIMIT: u32 = 3; }

#[kernel]
pub unsafe fn registers(out: *mut [u32; 4]) {
    let i = thread::thread_idx_x();
    let start = misc::clock();
    thread::nanosleep(100);
    misc::profiler_counter(i / 32);
    *out.add(i as usize) = [
        warp::lane_id(),
        mem::dynamic_smem_size(),
        mem::total_smem_size(),
        (misc::clock() > start).into(),
    ];
}

/// For a number in each kind of memory: a bit for each space that it is in, and the number as read
/// after its address has gone to that space and back.
#[kernel]
pub unsafe fn spaces(global: *const u32, out: *mut [u32; 2]) {
    let (shared, local) = (cuda_ext::shared![u32; 1], *global + 3);
    shared.write(0, 2);
    let spaces = [Global, Shared, Constant, Local];
    let pointers = [global, shared.ptr(0), &*LIMIT, &local];
    for (i, (pointer, space)) in pointers.into_iter().zip(spaces).enumerate() {
        let bit = |j: usize| u32::from(ptr::is_in_address_space(pointer, spaces[j])) << j;
        let specific = ptr::convert_generic_to_specific_address_space(pointer, space);
        let generic = ptr::convert_specific_address_space_to_generic(specific, space);
        *out.add(i) = [(0..4).map(bit).sum(), *generic];
    }
}

#[kernel]
pub unsafe fn logarithms(x: f32, out: *mut [f64; 2]) {
    *out = [GpuFloat::log2(x).into(), GpuFloat::log2(f64::from(x))];
}

#[kernel]
pub unsafe fn integer_atomics(cells: *mut i64, words: *mut u32) {
    let i = thread::index_1d();
    let wide = i64::from(i);
    atomic_fetch_add_acqrel_i64_device(cells, -wide << 32);
    atomic_fetch_sub_release_i64_system(cells.add(1), wide);
    atomic_fetch_dec_relaxed_i64_device(cells.add(2));
    mid::atomic_fetch_min_i64_device(cells.add(3), SeqCst, 5 - wide);
    mid::atomic_fetch_or_i64_device(cells.add(4), Relaxed, 1 << (i % 40));
    atomic_fetch_inc_volatile_u32_device(words);
    mid::atomic_fetch_max_u32_system(words.add(1), AcqRel, i << 26);
    mid::atomic_fetch_and_u32_device(words.add(2), Acquire, !(1 << (i % 8)));
    mid::atomic_fetch_xor_u32_device(words.add(3), Release, i + 1);
    if mid::atomic_fetch_exch_u32_device(words.add(4), Relaxed, 1) == 0 {
        atomic_fetch_cas_acquire_u32_device(words.add(5), 0, 7);
        atomic_fetch_cas_acquire_u32_device(words.add(5), 0, 8);
    }
}

/// Counts threads through an atomic in local memory, one in shared memory and two in global memory.
#[kernel]
pub unsafe fn float_atomics(up: *mut f64, down: *mut f64) {
    let (up, down) = (&*up.cast::<AtomicF64>(), &*down.cast::<SystemAtomicF64>());
    let own = AtomicF32::new(0.0);
    own.store(-0.5, Release);
    own.fetch_xor(-0.0, Relaxed);
    own.fetch_add(0.5, SeqCst);

    let block = &*cuda_ext::shared![f32; 1].ptr(0).cast::<BlockAtomicF32>();
    if thread::thread_idx_x() == 0 {
        block.store(0.0, Relaxed);
    }
    thread::sync_threads();
    block.fetch_add(own.load(Acquire), Relaxed);
    thread::sync_threads();
    if thread::thread_idx_x() == 0 {
        up.fetch_add(block.load(SeqCst).into(), AcqRel);
        thread::grid_fence();
        down.fetch_sub(block.load(Relaxed).into(), SeqCst);
    }
}

#[kernel]
pub unsafe fn assertions(case: u32) {
    match case {
        0 => cuda_std::print!("no case"),
        _ => cuda_std::print!("case {case}"),
    }
    cuda_std::println!(" is {}% under way, {case}", 100);
    cuda_std::assert_ne!(case, 1, "in thread {}", thread::index_1d());
    cuda_std::assert_eq!(case / 2, 0);
}

/// The number of the highest bit that is set, or `u32::MAX` if none is.
fn highest_bit(x: u32) -> u32 {
    let bit;
    // SAFETY: `bfind` reads one register and writes another.
    unsafe { asm!("bfind.u32 {}, {};", out(reg32) bit, in(reg32) x, options(pure, nomem)) };
    bit
}

#[kernel]
pub unsafe fn highest_bits(numbers: *mut u32) {
    let number = numbers.add(thread::index_1d() as usize);
    *number = highest_bit(*number);
}

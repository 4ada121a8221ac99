//! The kernels of the `speed` benchmark: one that only computes, and one that lives on shared memory.

use core::mem::MaybeUninit;
use core::ptr::addr_of_mut;

use cuda_std::{address_space, kernel, thread};

include!("escape_time.rs");

const TILE: usize = 16;

fn position() -> (usize, usize) {
    let x = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    let y = thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y();
    (x as usize, y as usize)
}

/// # Safety
///
/// Launch `side` × `side` threads. `times` must hold that many values.
#[kernel]
pub unsafe fn julia(times: *mut u32, side: usize) {
    let (x, y) = position();
    // SAFETY: there is one thread for each pixel.
    unsafe { *times.add(y * side + x) = escape_time(x as u32, y as u32, side as u32) };
}

/// # Safety
///
/// Launch `n` × `n` threads in blocks of 16 × 16. All three matrices must be `n` × `n`.
#[kernel]
pub unsafe fn matmul(a: &[f32], b: &[f32], c: *mut f32, n: usize) {
    #[address_space(shared)]
    static mut TILES: MaybeUninit<[[[f32; TILE]; TILE]; 2]> = MaybeUninit::uninit();
    let tiles = addr_of_mut!(TILES).cast::<[[[f32; TILE]; TILE]; 2]>();
    let (tx, ty) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let (column, row) = position();
    let mut sum = 0.0;
    for start in (0..n).step_by(TILE) {
        // SAFETY: each thread fills its own element of each tile.
        unsafe {
            (*tiles)[0][ty][tx] = a[row * n + start + tx];
            (*tiles)[1][ty][tx] = b[(start + ty) * n + column];
        }
        // No thread may read a tile before all of it is loaded.
        thread::sync_threads();
        for k in 0..TILE {
            // SAFETY: nothing writes the tiles between the barriers.
            sum += unsafe { (*tiles)[0][ty][k] * (*tiles)[1][k][tx] };
        }
        // No thread may load the next tiles while another still reads these.
        thread::sync_threads();
    }
    // SAFETY: there is one thread for each element.
    unsafe { *c.add(row * n + column) = sum };
}

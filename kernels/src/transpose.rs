//! How can a kernel read rows, write columns, and coalesce both?
//!
//! The input has `height` rows of `width` values, and the output `width` rows of `height`:
//!
//! ```text
//! for row in 0..height {
//!     for column in 0..width { output[column * height + row] = input[row * width + column] }
//! }
//! ```
//!
//! There is no arithmetic, so a transpose could be as fast as a copy. But neighbours in the input
//! are a whole row apart in the output.

use cuda_ext::{launch_bounds, shared, SharedTile};
use cuda_std::{kernel, thread};

/// The side of a tile, and of the block of threads that moves it.
pub const TILE: usize = 32;

/// Thread (x, y) moves the element in row y, column x.
///
/// A warp reads 32 neighbours, which is four sectors, and writes to 32 rows, which is 32 sectors.
///
/// # Safety
///
/// The launch must be two-dimensional. `output` must have room for `width` × `height` values, and
/// not overlap `input`.
#[kernel]
pub unsafe fn transpose_naive(input: &[f32], output: *mut f32, width: usize, height: usize) {
    let column = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let row = (thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y()) as usize;
    if row < height && column < width {
        // SAFETY: the element is in the matrix, and no other thread has it.
        unsafe { *output.add(column * height + row) = input[row * width + column] };
    }
}

/// Moves this block's part of the matrix by way of `tile`.
///
/// # Safety
///
/// As for [`transpose_tiled`]. Every thread must call this, with `COLUMNS` at least [`TILE`].
#[inline(always)]
unsafe fn through_tile<const COLUMNS: usize>(
    tile: SharedTile<f32, TILE, COLUMNS>,
    input: &[f32],
    output: *mut f32,
    width: usize,
    height: usize,
) {
    let x = thread::thread_idx_x() as usize;
    let y = thread::thread_idx_y() as usize;
    let left = thread::block_idx_x() as usize * TILE;
    let top = thread::block_idx_y() as usize * TILE;

    if top + y < height && left + x < width {
        // SAFETY: x and y are below `TILE`, and no other thread has both.
        unsafe { tile.write(y, x, input[(top + y) * width + left + x]) };
    }
    // Without this, thread (x, y) could read its element before thread (y, x) has written it.
    thread::sync_threads();
    if top + x < height && left + y < width {
        // SAFETY: thread (y, x) passed this same test, so it wrote the element. Its place in the
        // output is in range, and this thread's alone.
        unsafe { *output.add((left + y) * height + top + x) = tile.read(x, y) };
    }
}

/// A shared tile: thread (x, y) brings in one element, and takes out the one that (y, x) brought.
///
/// In global memory, x now runs along a row both times, so reads and writes are coalesced. The
/// turn happens in shared memory, where a warp reads a column of the tile: all from one bank.
///
/// # Safety
///
/// Launch blocks of [`TILE`] × [`TILE`] threads. `output` must have room for `width` × `height`
/// values, and not overlap `input`.
#[kernel]
pub unsafe fn transpose_tiled(input: &[f32], output: *mut f32, width: usize, height: usize) {
    let tile = shared![f32; TILE, TILE];
    // SAFETY: every thread gets here, and the rest is the caller's obligation.
    unsafe { through_tile(tile, input, output, width, height) };
}

/// Padding: each row of the tile is one word longer, which spreads a column over all 32 banks.
///
/// # Safety
///
/// As for [`transpose_tiled`].
#[kernel]
pub unsafe fn transpose_padded(input: &[f32], output: *mut f32, width: usize, height: usize) {
    let tile = shared![f32; TILE, TILE + 1];
    // SAFETY: every thread gets here, and the rest is the caller's obligation.
    unsafe { through_tile(tile, input, output, width, height) };
}

/// The side of a tile of [`transpose_tuned`], and the width of its block.
pub const WIDE_TILE: usize = 64;
/// The height of that block.
pub const BLOCK_ROWS: usize = 8;
/// How many elements each of its threads moves.
const TURNS: usize = WIDE_TILE / BLOCK_ROWS;

/// The left and top edges of the input tile that this block of [`transpose_tuned`] moves.
///
/// Blocks with close numbers tend to run at the same time. If they took tiles across the input,
/// they would read long runs together, and scatter their writes. Memory copes better the other way
/// round, so they take tiles down the input, which is along the output's rows.
fn corner_of_tile() -> (usize, usize) {
    let block = thread::block_idx_y() * thread::grid_dim_x() + thread::block_idx_x();
    let tiles_down = thread::grid_dim_y();
    let (across, down) = (block / tiles_down, block % tiles_down);
    (across as usize * WIDE_TILE, down as usize * WIDE_TILE)
}

/// More loads in flight: thread (x, y) moves 8 elements of a larger tile, from rows y, y + 8, ...
///
/// So far each thread has asked for 4 bytes and then waited, which is too few to keep the memory
/// busy. Here it asks for all of its elements before it needs the first.
///
/// # Safety
///
/// Launch a block of [`WIDE_TILE`] × [`BLOCK_ROWS`] threads for each tile, in a grid of the input's
/// shape. `input` and `output` must each hold `width` × `height` values, and not overlap.
#[kernel]
#[launch_bounds(WIDE_TILE * BLOCK_ROWS)]
pub unsafe fn transpose_tuned(input: &[f32], output: *mut f32, width: usize, height: usize) {
    let tile = shared![f32; WIDE_TILE, WIDE_TILE + 1];
    let x = thread::thread_idx_x() as usize;
    let y_at = |turn: usize| thread::thread_idx_y() as usize + turn * BLOCK_ROWS;
    let (left, top) = corner_of_tile();

    let mut values = [0.0; TURNS];
    for (turn, value) in values.iter_mut().enumerate() {
        let y = y_at(turn);
        if top + y < height && left + x < width {
            // SAFETY: the element is in the matrix, all of which is in the slice.
            *value = unsafe { *input.get_unchecked((top + y) * width + left + x) };
        }
    }
    for (turn, &value) in values.iter().enumerate() {
        // SAFETY: both indices are below `WIDE_TILE`, and no other thread has both.
        unsafe { tile.write(y_at(turn), x, value) };
    }
    // Without this, a thread could read an element that another has yet to write.
    thread::sync_threads();
    for y in (0..TURNS).map(y_at) {
        if top + x < height && left + y < width {
            // SAFETY: the whole tile is written. The element's place in the output is in range,
            // and this thread's alone.
            unsafe { *output.add((left + y) * height + top + x) = tile.read(x, y) };
        }
    }
}

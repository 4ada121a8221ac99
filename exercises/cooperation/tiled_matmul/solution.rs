//! A thread fetches one value of each tile, and uses 16: a sixteenth of the global loads.
//!
//! Zeros beyond the edges add nothing to a sum, so a partial tile needs no code of its own. A
//! thread with no output stays to the end, because others use what it fetches.

use cuda_ext::shared;
use cuda_std::{kernel, thread};

const TILE: usize = 16;

/// An element of a matrix that is stored row after row, or 0 beyond its edges.
fn element(matrix: &[f32], (rows, columns): (usize, usize), row: usize, column: usize) -> f32 {
    if row < rows && column < columns {
        matrix[row * columns + column]
    } else {
        0.0
    }
}

/// # Safety
///
/// Launch blocks of [`TILE`] × [`TILE`] threads. `needs` must hold `cafes * ingredients` values.
#[kernel]
pub unsafe fn bakery(
    orders: &[f32],
    recipes: &[f32],
    needs: *mut f32,
    cafes: usize,
    cakes: usize,
    ingredients: usize,
) {
    let order_tile = shared![f32; TILE, TILE];
    let recipe_tile = shared![f32; TILE, TILE];
    let x = thread::thread_idx_x() as usize;
    let y = thread::thread_idx_y() as usize;
    let cafe = thread::block_idx_y() as usize * TILE + y;
    let ingredient = thread::block_idx_x() as usize * TILE + x;
    let mut need = 0.0;
    for first_cake in (0..cakes).step_by(TILE) {
        let order = element(orders, (cafes, cakes), cafe, first_cake + x);
        let recipe = element(recipes, (cakes, ingredients), first_cake + y, ingredient);
        // SAFETY: each thread has an element of its own in each tile, and nobody is reading.
        unsafe {
            order_tile.write(y, x, order);
            recipe_tile.write(y, x, recipe);
        }
        // Without this, a thread could use a value that another has yet to fetch.
        thread::sync_threads();

        for cake in 0..TILE {
            // SAFETY: the indices are below `TILE`, and nobody is writing.
            need += unsafe { order_tile.read(y, cake) * recipe_tile.read(cake, x) };
        }
        // Without this, a quick thread could replace a value that a slow one has yet to use.
        thread::sync_threads();
    }
    if cafe < cafes && ingredient < ingredients {
        // SAFETY: it is in range, and no other thread has this café and this ingredient.
        unsafe { *needs.add(cafe * ingredients + ingredient) = need };
    }
}

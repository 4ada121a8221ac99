//! NumPy's `.npy` files. `npyz` reads and writes their headers.

mod read;
mod write;

pub use read::{Array, is_npy};
pub use write::{file, refusal};

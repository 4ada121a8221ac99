//! Writes a table for the crate to include.

use std::path::Path;
use std::{env, fs};

fn main() {
    let masses: Vec<f32> = (1..=4).map(|kind| kind as f32 * 1.5).collect();
    let file = Path::new(&env::var_os("OUT_DIR").unwrap()).join("masses.rs");
    fs::write(file, format!("{masses:?}")).unwrap();
}

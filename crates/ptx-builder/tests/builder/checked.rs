//! The checked types cost their checks and nothing else.

use crate::{assert_has, compile, source_lines};

#[test]
fn accesses_name_their_space_and_panics_name_their_values() {
    let ptx = compile(
        "#[derive(Clone, Copy)] #[repr(C)] pub struct Pair(u32, f32); use cuda_ext::*;
        #[kernel] pub unsafe fn k(a: &[f32], c: Out<f32>, bins: cuda_ext::Atomics<u32>, _p: Out<Pair>, w: u32) {
            let (t, y) = (thread::thread_idx_x(), thread::thread_idx_y());
            let (tile, counts) = (checked_shared![f32; 4, 33], checked_shared![u32; 8]);
            tile.write(y, t, View2D::new(a, w).read(y, t));
            c.write(t as usize, c.read(y as usize));
            thread::sync_threads();
            Out2D::new(c, w).write(t, y, tile.read(t, y));
            bins.add(t as usize, Atomics::new(counts).max(y as usize, t));
        }",
    );
    assert_has(
        &ptx,
        &[
            "k(a: &[f32], c: Out<f32>, bins: Atomics<u32>, _p: Out<Pair>, w: u32)",
            "bins: output-slice u32 size 4",
            "_p: output-slice {0: u32 at 0, 1: f32 at 4} size 8",
            "index out of bounds: the len is {u64 %",
            "column out of bounds: the width is {u32 %",
            "elements in rows of {u32 %",
        ],
        &[".local"],
    );
    let accesses = ptx
        .lines()
        .filter_map(|line| line.split_whitespace().next());
    for opcode in accesses.filter(|word| {
        ["ld.", "st.", "atom.", "red."]
            .iter()
            .any(|it| word.starts_with(it))
    }) {
        let spaces = [".global", ".shared", ".param"];
        assert!(
            spaces.iter().any(|space| opcode.contains(space)),
            "{opcode} is generic"
        );
    }
    assert_eq!(source_lines(&ptx, "ld.global.nc"), [5]);
    assert_eq!(source_lines(&ptx, "st.shared"), [5]);
    assert_eq!(source_lines(&ptx, "st.global"), [6, 8]);
    assert_eq!(source_lines(&ptx, "atom.global"), [9]);
    assert_eq!(source_lines(&ptx, "atom.shared"), [9]);
}

//! Pointers that may lie in more than one of the GPU's kinds of memory.

use fuzz_rust::Scalar::Usize;

use crate::{assert_right, function};

#[test]
fn the_heap_aligns_a_type_as_it_asks() {
    // An allocation of an odd size comes first, so that the next is not aligned by luck.
    let boxed = "{
        let _odd = core::hint::black_box(Vec::<u8>::with_capacity(x));
        Box::new(Wide(0)).misalignment()
    }";
    // Growing moves the elements, and frees where they were.
    let grown = "{
        let mut all = Vec::new();
        (0..x).map(|_| { all.push(Wide(0)); all[0].misalignment() }).sum()
    }";
    assert_right(&[
        function(0, Usize, boxed, Usize, &[[1, 0, 0], [4200, 0, 0]]),
        function(1, Usize, grown, Usize, &[[20, 0, 0]]),
    ]);
}

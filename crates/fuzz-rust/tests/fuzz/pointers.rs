//! Pointers that may lie in more than one of the GPU's kinds of memory.

use fuzz_rust::Scalar::{Unsigned, Usize};

use crate::{assert_right, function};

#[test]
fn none_stays_apart_from_a_reference_to_a_local() {
    let borrowed = "{
        let cell = RefCell::new(x);
        let _held = (x == 1).then(|| cell.borrow());
        if let Ok(mut place) = cell.try_borrow_mut() { *place = y; }
        let value = *cell.borrow();
        value
    }";
    let searched = "{
        let (local, mut found) = ([y, 2, 3], None);
        for &i in &table[..x as usize] {
            if i % 7 == 1 { found = Some(&local[i as usize / 7 % 3]); core::hint::black_box(i); }
        }
        apply(|found: Option<&u32>| found.map_or(7, |value| *value), found) + found.map_or(10, |value| *value)
    }";
    let int = Unsigned(32);
    assert_right(&[
        function(0, int, borrowed, int, &[[1, 4, 1], [2, 4, 4]]),
        function(1, int, searched, int, &[[1, 4, 17], [2, 4, 8], [9, 4, 4]]),
    ]);
}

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

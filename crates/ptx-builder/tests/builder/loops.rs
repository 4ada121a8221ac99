//! Rust's loops cost no more than C's.

use crate::{assert_has, compile, source_lines};

#[test]
fn an_array_walked_by_value_stays_in_registers() {
    let ptx = compile(
        "#[kernel] pub unsafe fn count(groups: &[[u32; 4]], bins: *mut u32) {
            for &group in groups { for word in group { for byte in word.to_le_bytes() {
                cuda_ext::atomic::add(bins.add(byte.into()), 1);
            } } }
        }",
    );
    assert_has(&ptx, &[], &[".local"]);
    let additions = source_lines(&ptx, "global.add").len();
    assert!(additions > 0 && additions.is_multiple_of(16), "{ptx}");
}

#[test]
fn a_loop_with_an_early_return_tests_its_count_at_the_bottom() {
    let ptx = compile(
        "#[kernel] pub unsafe fn escape(mut z: f32, steps: u32, out: *mut u32) {
            for step in 0..steps {
                z = z * z + 0.3;
                if z > 2.0 { return *out = step; }
            }
            *out = steps;
        }",
    );
    // Once to skip the loop, and then after each step's own test.
    assert_eq!(source_lines(&ptx, "setp"), [2, 4, 2], "{ptx}");
}

#[test]
fn a_loop_of_unknown_length_and_some_size_is_unrolled_four_times() {
    let ptx = compile(
        "#[kernel] pub unsafe fn series(terms: *const f32, count: u32, out: *mut f32) {
            let mut sum = 0.0;
            for i in 0..count as usize {
                let x = *terms.add(i);
                sum += (0..12).fold(x, |value, _| value * x + 1.0);
            }
            *out = sum;
        }",
    );
    // The fifth is for what is left over.
    assert_eq!(source_lines(&ptx, "ld.global"), [4; 5]);
}

#[test]
fn a_barrier_between_making_an_option_and_testing_it_is_not_copied() {
    let ptx = compile(
        "#[kernel] pub unsafe fn copy(input: &[f32], output: *mut f32) {
            let i = thread::thread_idx_x() as usize;
            let value = input.get(i).copied();
            thread::sync_threads();
            if let Some(value) = value { *output.add(i) = value; }
        }",
    );
    assert_eq!(source_lines(&ptx, "bar.sync"), [4]);
}

#[test]
fn an_iterator_over_constant_memory_is_not_tested_for_null() {
    let ptx = compile(
        "cuda_ext::constant! { static WEIGHTS: [f32; 65] = [0.0; 65]; }
        fn weigh(weights: &[f32], radius: i32, value: impl Fn(i32) -> f32) -> f32 {
            let mut sum = 0.0;
            for (offset, &weight) in (-radius..).zip(&weights[..2 * radius as usize + 1]) {
                sum += value(offset) * weight;
            }
            sum
        }
        #[kernel] pub unsafe fn blur(radius: i32, input: &[f32], out: *mut f32) {
            *out = weigh(&*WEIGHTS, radius, |offset| input[(40 + offset) as usize]);
        }",
    );
    assert_has(
        &ptx,
        &["ld.const"],
        &["cvta.const", "cvta.to.const", "selp"],
    );
}

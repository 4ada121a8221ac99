//! A panic names its cause and the user's line, and costs little.

use crate::{assert_has, compile, source_lines};

/// The contents of the PTX's byte arrays, as lines of text.
fn strings(ptx: &str) -> String {
    let arrays = ptx
        .lines()
        .filter_map(|line| line.split_once("= {")?.1.strip_suffix("};"));
    let bytes = arrays.flat_map(|array| {
        array
            .split(", ")
            .map(|byte| byte.parse().unwrap())
            .chain([b'\n'])
    });
    String::from_utf8(bytes.collect()).unwrap()
}

#[test]
fn indexing_reports_its_line_without_formatting_or_a_stack() {
    let ptx = compile(
        "#[kernel] pub unsafe fn copy(input: &[f32], output: *mut f32) {
            let i = thread::index_1d() as usize;
            *output.add(i) = input[i];
        }",
    );
    assert_has(&ptx, &["__assertfail", "[param2], 3;"], &[".local", "fmt"]);
    assert_has(
        &strings(&ptx),
        &["index out of bounds\n", "my kernel.rs\n"],
        &[],
    );
    assert!(ptx.lines().count() < 120, "{ptx}");
}

#[test]
fn each_panic_keeps_its_message() {
    let ptx = compile(
        r#"#[kernel] pub unsafe fn checks(input: &[u32], n: u32, output: *mut u32) {
            assert!(n < 50, "{n:>4} is too many");
            *output = input.first().expect("an input") / n + input[2..5].len() as u32;
        }"#,
    );
    let messages = [
        "{} is too many\n",
        "an input\n",
        "attempt to divide by zero\n",
        "range out of bounds\n",
    ];
    assert_has(&strings(&ptx), &messages, &[]);
    assert_has(&ptx, &[], &[".local"]);
}

#[test]
fn a_panic_inside_a_library_is_blamed_on_the_calling_line() {
    let ptx = compile(
        "#[kernel] pub unsafe fn strided(input: &[u32], stride: usize, output: *mut u32) {
            let items = input.iter().step_by(stride);
            *output = items.sum();
        }",
    );
    assert_eq!(source_lines(&ptx, "call.uni report_panic"), [2]);
    assert_has(
        &strings(&ptx),
        &["step != 0", "my kernel.rs\n"],
        &["step_by.rs"],
    );
}

#[test]
fn values_are_named_in_a_comment_that_needs_no_stack_and_no_newer_card() {
    let ptx = compile(
        r#"#[kernel] pub unsafe fn checks(n: u32, x: f64) {
            assert!(n < 50, "vote. {n} {x:?}");
            assert_eq!(x, 1.0);
        }"#,
    );
    let present = [
        "// warplab panic: vote%2E {u32 %r",
        "(left: {f64 %rd",
        ".target sm_60",
    ];
    assert_has(&ptx, &present, &[".local", "fmt"]);
}

#[test]
fn a_value_is_given_up_if_only_it_needs_the_stack() {
    let kernel = |result| {
        compile(&format!(
            r#"#[kernel] pub unsafe fn lookup(n: usize, i: usize, out: *mut usize) {{
                let table = [n, n * 3, n * n, 7];
                let entry = table[n % 4];
                assert!(n < i, "entry {{entry}}");
                *out = {result};
            }}"#
        ))
    };
    assert_has(
        &kernel("n"),
        &["report_panic"],
        &[".local", "warplab panic"],
    );
    assert_has(&kernel("table[i % 4]"), &["warplab panic: entry"], &[]);
}

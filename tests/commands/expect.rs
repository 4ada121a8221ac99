//! `run --expect` and `--tolerance`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Invocation, device, warplab};

const MATRIX_ADD: &[u8] = include_bytes!("../../kernels/ptx/matrix_add.ptx");

/// Copies the first `count` numbers of `a` to `c`.
fn copy(a: &str, c: &str, count: usize, options: &str) -> Invocation {
    let line = "run add.ptx --kernel matrix_add_flat --grid 64 --block 256";
    warplab(&format!(
        "{line} --arg {a} --arg zeros:{count} --arg {c} --arg {count} --arg 1 {options}"
    ))
    .with_file("add.ptx", MATRIX_ADD)
}

fn passes(got: &str, expected: &str, options: &str) -> bool {
    let count = got.split(',').count();
    let options = format!("--expect list:{expected} --json {options}");
    let mut invocation = copy(
        &format!("list:{got}"),
        &format!("out:{count}"),
        count,
        &options,
    );
    let output = invocation.command.output().unwrap();
    let object: Value = serde_json::from_slice(&output.stdout).unwrap();
    let has_passed = object["expect"][0]["passed"].as_bool().unwrap();
    assert_eq!(output.status.code(), Some((!has_passed).into()));
    assert_eq!(object["verified"], has_passed);
    has_passed
}

#[test]
fn the_default_allows_rounding_and_fails_a_missing_term() {
    assert!(passes("1.000001,1e-6,-2.5", "1,0,-2.5", ""));
    assert!(passes("inf,0", "inf,-0", ""));
    assert!(!passes("9999.5", "10000.5", ""));
    assert!(!passes("0,0", "1e-20,2e-20", ""));
    assert!(!passes("900001,5", "900000,5", ""));
}

#[test]
fn nan_and_a_wrong_infinity_pass_no_tolerance() {
    for (got, expected) in [("NaN", "1"), ("NaN", "NaN"), ("1", "inf"), ("inf", "-inf")] {
        assert!(
            !passes(got, expected, "--tolerance 1e30"),
            "{got} {expected}"
        );
    }
}

#[test]
fn a_tolerance_is_absolute_relative_or_both() {
    assert!(passes("0.005,100.5", "0,100", "--tolerance 1e-2"));
    assert!(!passes("0.005,100.5", "0,100", "--tolerance abs=1e-2"));
    assert!(!passes("0.005,100.5", "0,100", "--tolerance 1%"));
    assert!(passes("0.1", "0.1000000000001", "--tolerance 0"));
    assert!(!passes("1.000001", "1", "--tolerance 0"));
    let wide = copy("zeros:1", "out:1", 1, "--expect list:1e-9 --tolerance 1e-3");
    wide.exits(0).complains(&["zeros would match"]);
}

#[test]
fn differences_are_counted_placed_and_explained() {
    let options = "--expect c=list:0,1,7,7,4,5 --json";
    let object = copy("ramp:5", "out:6", 5, options).exits(1).json();
    let result = &object["expect"][0];
    assert_eq!([&result["differing"], &result["unwritten"]], [3, 1]);
    assert_eq!(result["ranges"], json!([[2, 4], [5, 6]]));
    assert_eq!(
        result["first"][2],
        json!({"index": 5, "field": null, "expected": 5, "got": null})
    );
    if device() == "sim" {
        assert_eq!(object["why"]["thread"], json!([2, 0, 0]));
    }
}

#[test]
fn a_large_buffer_is_mapped_in_tiles_by_the_rows_of_its_reference() {
    let cell = |row, column| {
        if row >= 64 && column >= 120 || (row, column) == (0, 0) {
            "1 "
        } else {
            "0 "
        }
    };
    let line = |row| String::from_iter((0..128).map(|column| cell(row, column))) + "\n";
    let text = copy("zeros:16384", "out:16384", 16384, "--expect y.txt")
        .with_file("y.txt", String::from_iter((0..128).map(line)).as_bytes())
        .exits(1)
        .stdout;
    let dots = ".".repeat(60);
    for part in [
        "in 513 of 16,384",
        &format!("row 0  x{dots}...\n"),
        &format!("row 64  {dots}XXXX\n"),
    ] {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[test]
fn a_binary_reference_may_be_wider_if_it_says_so() {
    let wide = [0.1_f64, 0.2].map(f64::to_le_bytes).concat();
    let run = |options| copy("list:0.1,0.2", "out:2", 2, options).with_file("y.bin", &wide);
    run("--expect f64:y.bin --tolerance 0").exits(0);
    run("--expect y.bin").exits(2).complains(&["`f64:y.bin`"]);
}

#[test]
fn a_reference_that_does_not_fit_is_refused_before_the_launch() {
    for (options, cause) in [
        ("--expect ramp:5", "has 5 elements, and `c` has 6"),
        ("--expect ramp:2x3", "3 rows of 2, and `c` has 2 rows of 3"),
        ("--expect d=ramp:6", "name one of the buffers (a, b, c)"),
        ("--expect absent.txt", "cannot read absent.txt"),
        ("--expect out:6", "no values"),
        ("--expect ramp:6 --expect c=ramp:6", "already"),
        ("--expect ramp:6 --tolerance -1", "0 or more"),
        ("--expect ramp:6 --tolerance nan", "0 or more"),
        ("--tolerance 1", "--expect"),
    ] {
        let outcome = copy("ramp:6", "out:3x2", 6, options)
            .exits(2)
            .complains(&[cause]);
        assert_eq!(outcome.stdout, "");
    }
}

#[test]
fn a_reference_is_never_overwritten() {
    let outcome = copy("ramp:2", "out:2", 2, "--expect y.txt --output ./y.txt")
        .with_file("y.txt", b"5 6")
        .exits(2)
        .complains(&["this command's input"]);
    assert_eq!(fs::read(outcome.file("y.txt")).unwrap(), b"5 6");
}

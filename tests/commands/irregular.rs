//! `compact`, `sort`, `spmv` and `fft`, at the sizes and on the inputs where their cases change.

use std::fmt::Write;

use serde_json::Value;

use crate::support::{Invocation, warplab};

fn verified(line: &str) -> Vec<Value> {
    warplab(&format!("{line} --json")).exits(0).verified_runs()
}

fn product(matrix: &str) -> Invocation {
    warplab("spmv --input a.mtx --json").with_file("a.mtx", matrix.as_bytes())
}

#[test]
fn a_compaction_may_keep_nothing_or_everything() {
    // A tuned tile has 11,264 values.
    for size in [1, 11_264, 11_265] {
        for (percent, kept) in [(0, 0), (100, size)] {
            let runs = verified(&format!("compact --size {size} --keep {percent}"));
            assert_eq!(runs.len(), 4);
            assert!(runs.iter().all(|run| run["answer"] == kept), "{runs:?}");
        }
    }
}

#[test]
fn equal_keys_are_sorted_too() {
    for options in [
        "--size 9 --bits 1",
        "--size 300 --bits 0",
        "--size 1025 --bits 9",
    ] {
        assert_eq!(verified(&format!("sort {options}")).len(), 4);
    }
}

#[test]
#[ignore = "sorts many tiles, in several orders of their blocks"]
fn the_look_backs_hold_in_other_orders() {
    // A tile has 9,216 keys, and a look-back reads 8 flags at a time.
    for size in [9216, 9217, 100_000] {
        for variant in ["radix", "one-sweep"] {
            verified(&format!(
                "sort --size {size} --variant {variant} --device sim --schedules 2"
            ));
        }
    }
    for variant in ["scan", "tuned"] {
        verified(&format!(
            "compact --size 400001 --variant {variant} --device sim --schedules 2"
        ));
    }
}

#[test]
fn rows_of_any_length_cross_the_tiles() {
    // A tile has 480 steps, and a warp takes 4. Here are runs of empty rows that fill several, a row
    // that does, and rows that end just where a tile does.
    let lengths = [
        vec![479, 480, 0, 478],
        vec![0; 2500],
        vec![5000, 1],
        vec![0; 700],
    ]
    .concat();
    let entries: usize = lengths.iter().sum();
    let mut file = format!(
        "%%MatrixMarket matrix coordinate real general\n{} 5000 {entries}\n",
        lengths.len()
    );
    for (row, &length) in lengths.iter().enumerate() {
        for column in 0..length {
            writeln!(file, "{} {} {}.5", row + 1, column + 1, column % 7).unwrap();
        }
    }
    let runs = product(&file).exits(0).verified_runs();
    assert_eq!(runs.len(), 4);
    assert!(runs.iter().all(|run| run["answer"] == entries));
}

#[test]
fn a_symmetric_pattern_is_multiplied_whole() {
    let file = "%%MatrixMarket matrix coordinate pattern symmetric\r\n% A comment\r\n3 3 2\r\n2 1\r\n3 3\r\n";
    assert_eq!(product(file).exits(0).verified_runs()[3]["answer"], 3);
}

#[test]
fn a_matrix_that_cannot_be_multiplied_is_refused() {
    for (body, cause) in [
        ("2 2 1\n3 1 1.0\n", "line 3"),
        ("2 2 0\n", "no entries"),
        (
            "1 4 4\n1 1 3e38\n1 2 3e38\n1 3 3e38\n1 4 3e38\n",
            "row 1 could overflow",
        ),
    ] {
        let file = format!("%%MatrixMarket matrix coordinate real general\n{body}");
        product(&file).exits(2).complains(&[cause]);
    }
}

#[test]
fn a_transform_takes_every_power_of_two() {
    for power in 4..=13 {
        let runs = verified(&format!("fft --size 3 --width 2^{power}"));
        assert_eq!(runs.len(), if power <= 12 { 3 } else { 1 });
    }
    warplab("fft --width 1000")
        .exits(2)
        .complains(&["512 or 1024"]);
}

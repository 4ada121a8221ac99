//! `--profile` counts what a GPU counts, and `--report` writes it down.

use std::fs;

use serde_json::Value;

use crate::support::warplab;

fn profile(arguments: &str) -> Vec<Value> {
    warplab(&format!("{arguments} --profile --device sim --json"))
        .exits(0)
        .verified_runs()
}

#[test]
fn padding_a_tile_removes_its_bank_conflicts() {
    let conflicts = |variant| {
        let runs = profile(&format!("transpose --size 64x64 --variant {variant}"));
        runs[0]["counters"]["bank_conflicts"].clone()
    };
    // Each of 128 warps reads a column in 32 passes, where one would do.
    assert_eq!(conflicts("tiled"), 128 * 31);
    assert_eq!(conflicts("padded"), 0);
}

#[test]
fn a_report_is_a_page_with_the_kernels_source() {
    let outcome = warplab("transpose --size 64x64 --device sim --report page.html").exits(0);
    let page = fs::read_to_string(outcome.file("page.html")).unwrap();
    assert!(page.to_lowercase().starts_with("<!doctype html>"));
    for part in ["transpose_tiled", "transpose_padded", "sync_threads"] {
        assert!(page.contains(part), "{part:?} is not in the page");
    }
}

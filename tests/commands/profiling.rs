//! `--profile` counts what a GPU counts, and `--report` writes it down.

use std::fs;

use serde_json::Value;

use crate::support::warplab;

fn profile(arguments: &str) -> Vec<Value> {
    warplab(&format!("{arguments} --profile --device sim --json"))
        .exits(0)
        .verified_runs()
}

/// Each cell of the manual's table is `ours / the GPU's`, and both must be what is counted today.
#[test]
fn the_counters_are_those_measured_on_a_gpu() {
    let columns = [
        "global_load_requests",
        "global_load_sectors",
        "global_store_requests",
        "global_store_sectors",
        "shared_load_wavefronts",
        "shared_store_wavefronts",
    ];
    let manual = include_str!("../../docs/profiling.md").replace(',', "");
    let rows: Vec<&str> = manual
        .lines()
        .filter(|line| line.starts_with('|') && line.contains(" / "))
        .collect();
    let lessons = [
        "coalescing --size 4096",
        "banks --size 256",
        "transpose --size 64x64",
    ];
    let runs: Vec<Value> = lessons.into_iter().flat_map(profile).collect();
    assert_eq!(rows.len(), runs.len());
    for (row, run) in rows.iter().zip(runs) {
        let cells = columns.map(|name| format!("| {0} / {0} ", run["counters"][name]));
        assert!(row.contains(&cells.concat()), "{row}\n{cells:?}");
    }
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
fn a_race_leads_its_page_and_no_access_is_drawn() {
    let outcome = warplab("histogram --variant racy --size 1000 --device sim --report page.html");
    let outcome = outcome.exits(1).complains(&["`bins["]);
    let page = fs::read_to_string(outcome.file("page.html")).unwrap();
    assert!(page.contains("Failed: data race") && page.contains("<code>bins["));
    assert!(!page.contains("Global load"));
}

#[test]
fn a_report_is_a_page_with_the_kernels_source() {
    let outcome = warplab("transpose --size 64x64 --device sim --report page.html").exits(0);
    let page = fs::read_to_string(outcome.file("page.html")).unwrap();
    assert!(page.to_lowercase().starts_with("<!doctype html>"));
    for part in [
        "Verified",
        "transpose_tiled",
        "transpose_padded",
        "sync_threads",
    ] {
        assert!(page.contains(part), "{part:?} is not in the page");
    }
}

//! `--check` finds learners' mistakes at their lines, and nothing in correct kernels.

mod options;
mod ordering;
mod values;

use serde_json::Value;

use crate::support::{Outcome, mistakes, warplab};

const SOURCE: &str = include_str!("../mistakes/hazard_kernels.rs");
const CHECK: &str = "--check --device sim --json";

/// The numbers of the kernels' lines that end with this comment.
fn lines_marked(comment: &str) -> Vec<u64> {
    let lines = (1..).zip(SOURCE.lines());
    let marked = lines.filter(|(_, line)| line.ends_with(comment));
    marked.map(|(number, _)| number).collect()
}

#[track_caller]
fn assert_clean(outcome: &Outcome) {
    for run in outcome.verified_runs() {
        assert_eq!(run["findings"], Value::Array(Vec::new()), "{run}");
    }
}

/// The findings of the only run: at least one, and all of this kind.
#[track_caller]
fn findings(outcome: &Outcome, kind: &str) -> Vec<Value> {
    let report = outcome.json();
    let findings = report["runs"][0]["findings"].as_array().unwrap();
    assert!(
        !findings.is_empty() && findings.iter().all(|finding| finding["kind"] == kind),
        "{report}"
    );
    findings.clone()
}

/// Two threads of one block race, one at a line marked `write` and one at a line marked `read`.
#[track_caller]
fn assert_race_between(race: &Value, write: &str, read: &str) {
    let earlier = &race["earlier"];
    let is_at = |site: &Value, mark| {
        site["file"]
            .as_str()
            .unwrap()
            .ends_with("hazard_kernels.rs")
            && lines_marked(mark).contains(&site["line"].as_u64().unwrap())
    };
    assert!(
        (is_at(race, write) && is_at(earlier, read))
            || (is_at(race, read) && is_at(earlier, write)),
        "{race}"
    );
    assert_eq!(race["block"], earlier["block"], "{race}");
    assert_ne!(race["thread"], earlier["thread"], "{race}");
}

#[test]
fn the_corrected_twins_are_clean() {
    for lesson in ["tiles", "scan", "streams", "reverse", "loops", "grids"] {
        assert_clean(&mistakes(&format!("{lesson} {CHECK}")).exits(0));
    }
}

#[test]
fn refilling_a_tile_without_a_barrier_is_one_race_for_each_tile() {
    let outcome = mistakes(&format!("tiles --variant one-barrier {CHECK}")).exits(1);
    let races = findings(&outcome, "race");
    assert_eq!(races.len(), 2, "{races:?}");
    for race in races {
        assert_race_between(&race, "Fills a tile.", "Uses the tiles.");
        assert!(race["count"].as_u64().unwrap() > 1, "{race}");
    }
}

#[test]
fn threads_of_one_warp_race_although_the_sums_come_out_right() {
    let outcome = mistakes(&format!("scan --variant one-barrier {CHECK}")).exits(1);
    for race in findings(&outcome, "race") {
        assert_race_between(&race, "Replaces a sum.", "Reads a neighbour.");
    }
    mistakes("scan --variant one-barrier --device sim --no-check").exits(0);
}

#[test]
fn an_unguarded_load_gets_its_element_thread_and_line() {
    let outcome = mistakes("tiles --variant unguarded --check --device sim").exits(1);
    let text = outcome.stdout + &outcome.stderr;
    for part in [
        "out-of-bounds",
        "reads `a[400]`, of 400 elements",
        "thread (",
        "block (",
    ] {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
    let is_named = |line| text.contains(&format!("hazard_kernels.rs:{line}"));
    let loads = lines_marked("Loads an element.");
    assert!(loads.into_iter().any(is_named), "{text}");
}

#[test]
fn a_kernel_that_does_not_wait_for_its_upload_is_reported() {
    let outcome = mistakes(&format!("streams --variant no-event {CHECK}")).exits(1);
    assert_eq!(findings(&outcome, "unordered-streams").len(), 1);
}

#[test]
fn the_racy_histogram_is_caught() {
    let outcome = warplab(&format!("histogram --variant racy --size 259 {CHECK}")).exits(1);
    for race in findings(&outcome, "race") {
        assert!(race["file"].as_str().unwrap().ends_with("histogram.rs"));
    }
}

#[test]
fn every_lesson_is_clean() {
    let course = warplab("list --json").exits(0).json();
    let course = course.as_array().unwrap();
    assert!(!course.is_empty());
    for lesson in course {
        let name = lesson["name"].as_str().unwrap();
        let help = warplab(&format!("{name} --help")).exits(0).stdout;
        let size = match (help.contains("WIDTHxHEIGHT"), help.contains("--size")) {
            (true, _) => "--size 40x33",
            (false, true) => "--size 259",
            (false, false) => "",
        };
        assert_clean(&warplab(&format!("{name} {size} {CHECK}")).exits(0));
    }
}

#[test]
fn blocks_that_hand_on_results_through_fences_and_atomics_are_clean() {
    for lesson in ["reduce", "scan"] {
        assert_clean(&warplab(&format!("{lesson} --size 20000 {CHECK}")).exits(0));
    }
    assert_clean(&warplab(&format!("scan --variant tuned --size 60001 {CHECK}")).exits(0));
}

#[test]
fn on_a_gpu_checking_is_left_to_nvidias_tool() {
    warplab("vector-add --check --device gpu")
        .exits(2)
        .complains(&["compute-sanitizer"]);
}

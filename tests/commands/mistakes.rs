//! Learners' mistakes get the right response, and their corrected twins get none.

use crate::support::{Outcome, mistakes};

const SOURCE: &str = include_str!("../mistakes/kernels.rs");
const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/mistakes.ptx"));

#[track_caller]
fn scale(variant: &str, status: i32) -> Outcome {
    let outcome = mistakes(&format!("scale --variant {variant}")).exits(status);
    assert!(
        !outcome.stderr.contains("UnknownError"),
        "{}",
        outcome.stderr
    );
    outcome
}

#[test]
fn the_corrected_twin_draws_no_report_and_is_all_that_runs_unasked() {
    assert_eq!(scale("correct", 0).stderr, "");
    let runs = mistakes("scale --json").exits(0).verified_runs();
    assert_eq!(runs.len(), 1);
}

#[test]
fn a_barrier_between_two_guards_stays_one_barrier() {
    assert_eq!(mistakes("reverse --variant guarded").exits(0).stderr, "");
    let is_barrier = |line: &&str| {
        ["bar.", "barrier."]
            .iter()
            .any(|opcode| line.trim().starts_with(opcode))
    };
    let kernel = PTX
        .split(".entry ")
        .find(|text| text.starts_with("reverse_guarded"))
        .unwrap();
    assert_eq!(kernel.lines().filter(is_barrier).count(), 1);
}

#[test]
fn a_kernel_that_changes_its_input_is_timed_on_fresh_input() {
    mistakes("reverse --variant in-place --json")
        .exits(0)
        .verified_runs();
}

#[test]
fn a_double_for_a_float_is_refused() {
    scale("double-for-float", 2).complains(&["`scale`", "`factor` expects f32", "given f64"]);
}

#[test]
fn a_missing_argument_is_refused() {
    scale("missing-argument", 2).complains(&[
        "`scale`",
        "takes 4 arguments",
        "given 3",
        "`factor` (f32) is missing",
    ]);
}

#[test]
fn a_misspelt_kernel_gets_the_list_of_kernels() {
    scale("misspelt-kernel", 1).complains(&["no kernel `scael`", "scale_unguarded"]);
}

#[test]
fn indexing_past_a_slice_names_the_thread_and_the_line() {
    let line = 1 + SOURCE
        .lines()
        .position(|line| line.contains("panic here"))
        .unwrap();
    let place = format!("kernels.rs:{line}");
    let cause = "index out of bounds: the len is 30 but the index is 30";
    scale("no-guard", 1).complains(&[&place, "thread: [30,0,0]", cause]);
}

#[test]
fn too_few_threads_leave_outputs_unwritten() {
    scale("too-few-threads", 1).complains(&["element 16", "14 outputs were never written"]);
    let report = mistakes("scale --variant too-few-threads --json")
        .exits(1)
        .json();
    assert_eq!(report["runs"][0]["verified"], false);
}

#[test]
fn too_many_threads_get_the_limit() {
    let message = scale("too-many-threads", 1).stderr.replace(',', "");
    assert!(
        message.contains("2048") && message.contains("1024"),
        "{message}"
    );
}

#[test]
fn ptx_newer_than_the_driver_gets_both_versions_and_the_remedy() {
    scale("future-ptx", 3).complains(&["version 9.9", "too new for a CUDA 1", "Update"]);
}

#[test]
fn truncated_ptx_gets_the_failing_line() {
    let line = 1 + PTX
        .lines()
        .position(|line| line.contains("st.global"))
        .unwrap();
    scale("truncated-ptx", 2).complains(&[&format!("line {line}"), "st.glo"]);
}

#[test]
fn too_much_shared_memory_and_an_empty_grid_get_the_limit_and_the_value() {
    let message = scale("too-much-shared", 1).stderr.replace(',', "");
    assert!(
        message.contains("1000000") && message.contains("49152"),
        "{message}"
    );
    scale("empty-grid", 1).complains(&["asks for 0 blocks", "1 to 2147483647"]);
}

#[test]
fn a_host_address_is_not_device_memory() {
    scale("host-address", 2).complains(&["`input`", "not device memory"]);
}

#[test]
fn threads_that_return_release_the_barrier_and_long_loops_end() {
    assert_eq!(mistakes("loops --json").exits(0).verified_runs().len(), 2);
}

#[test]
fn the_simulator_stops_an_endless_loop_at_its_budget_and_names_the_line() {
    let outcome = mistakes("loops --variant endless --device sim")
        .env("WARPLAB_SIM_STEPS", "1e6")
        .exits(1)
        .complains(&["1000000 steps", "WARPLAB_SIM_STEPS"]);
    let first = SOURCE
        .lines()
        .position(|line| line.contains("while n != 1"))
        .unwrap()
        + 1;
    assert!(
        (first..first + 4).any(|line| outcome.stderr.contains(&format!("kernels.rs:{line}:"))),
        "{}",
        outcome.stderr
    );
}

#[test]
fn a_wrong_index_or_a_short_grid_fails_where_it_first_shows() {
    assert_eq!(mistakes("grids --json").exits(0).verified_runs().len(), 2);
    mistakes("grids --variant place-in-block")
        .exits(1)
        .complains(&["first mismatch is element 4:"]);
    mistakes("grids --variant rounded-down")
        .exits(1)
        .complains(&["144 outputs were never written"]);
}

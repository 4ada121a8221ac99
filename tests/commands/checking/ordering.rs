//! Threads that hand each other data get the memory model's verdict, and advice that fits.

use serde_json::{Value, json};

use crate::support::warplab;

const ORDERING: &str = include_str!(concat!(env!("OUT_DIR"), "/ordering.ptx"));
const SCOPED: &str = include_str!(concat!(env!("OUT_DIR"), "/scoped.ptx"));

/// `launch` is the kernel, its blocks, its threads, and its arguments after the buffer of zeros.
#[track_caller]
fn check(launch: &str, status: i32) -> Value {
    let words: Vec<_> = launch.split(' ').collect();
    let [kernel, blocks, threads, rest @ ..] = &words[..] else {
        panic!("{launch:?} lacks a shape");
    };
    let has_kernel = |ptx: &&str| ptx.contains(&format!(".entry {kernel}("));
    let ptx = [ORDERING, SCOPED].into_iter().find(has_kernel).unwrap();
    let rest: String = rest.iter().map(|it| format!(" --arg {it}")).collect();
    let shape = format!("--grid {blocks} --block {threads}");
    warplab(&format!(
        "run k.ptx --kernel {kernel} {shape} --arg zeros:128{rest} --check --device sim --json"
    ))
    .with_file("k.ptx", ptx.as_bytes())
    .exits(status)
    .json()
}

/// Gives the buffer's values.
#[track_caller]
fn assert_clean(launch: &str) -> Vec<Value> {
    let report = check(launch, 0);
    assert_eq!(report["findings"], json!([]), "{launch}");
    report["outputs"][0]["values"].as_array().unwrap().clone()
}

/// Every finding is of this kind, and the first has these words in its message or its advice.
#[track_caller]
fn assert_finds(launch: &str, kind: &str, words: &str) {
    let report = check(launch, 1);
    let findings = report["findings"].as_array().unwrap();
    assert!(findings.iter().all(|it| it["kind"] == kind), "{report}");
    let text = format!("{} {}", findings[0]["message"], findings[0]["help"]);
    assert!(text.contains(words), "{launch}: {text}");
}

#[test]
fn block_scope_does_not_reach_other_blocks() {
    let scope = "the scope of one block";
    assert_finds("block_scope_count 4 32", "race", scope);
    assert_eq!(assert_clean("block_scope_count 1 64")[0], 64);
    assert_finds("release_flag 2 1 0", "race", scope);
    assert_eq!(assert_clean("release_flag 2 1 1")[2], 42);
    assert_finds("hand_over 2 1 1 2", "race", scope);
    assert_finds("hand_over 2 1 2 1", "race", scope);
}

#[test]
fn only_the_block_with_the_last_ticket_may_read_the_sums_and_reset_the_counter() {
    assert_finds("highest_block_sums 8 1", "race", "between blocks");
    assert_finds("highest_block_sums_volatile 8 1", "race", "between blocks");
    assert_eq!(assert_clean("last_ticket_sums 8 1")[..2], [0, 28]);
}

#[test]
fn a_flag_needs_a_fence_on_each_side() {
    assert_finds(
        "hand_over 2 1 2 0",
        "race",
        "the reader of the flag has no fence",
    );
    assert_finds(
        "hand_over 2 1 0 2",
        "race",
        "`device_fence` before setting it",
    );
    assert_eq!(assert_clean("hand_over 2 1 2 2")[2], 42);
}

#[test]
fn an_increment_in_two_steps_loses_updates() {
    for shape in ["1 256", "1 32", "4 1"] {
        assert_finds(&format!("plain_count {shape}"), "race", "use an atomic");
        for kernel in ["volatile_count", "load_and_store_count"] {
            assert_finds(&format!("{kernel} {shape}"), "race", "updates are lost");
        }
    }
    assert_eq!(assert_clean("ticket_lock 6 1")[2], 6);
}

#[test]
fn a_shuffle_or_a_vote_orders_no_memory() {
    assert_finds("swap_with_neighbour 1 32 0", "race", "`sync_warp`");
    assert_finds("swap_with_neighbour 1 32 1", "race", "`sync_warp`");
    assert_eq!(assert_clean("swap_with_neighbour 1 32 2")[..2], [1, 0]);
}

#[test]
fn a_release_passes_on_the_writes_of_the_lanes_that_it_met() {
    assert_eq!(assert_clean("half_warp_hands_over 2 32 65535")[47], 7);
    assert_finds("half_warp_hands_over 2 32 255", "race", "between blocks");
}

#[test]
fn a_volatile_flag_in_shared_memory_works_between_block_fences() {
    assert_eq!(assert_clean("shared_flag 1 64 1")[0], 42);
    assert_finds("shared_flag 1 64 0", "race", "shared memory");
}

#[test]
fn a_lock_must_acquire_and_release() {
    assert_eq!(assert_clean("lock 3 40")[1], 120);
    assert_eq!(assert_clean("boolean_lock 3 40")[1], 120);
    assert_finds("relaxed_lock 3 40", "race", "`Release` and `Acquire`");
}

#[test]
fn atomic_extremes_of_floats_are_right_and_clean() {
    assert_eq!(assert_clean("extremes 4 64")[..2], [-100.0, 155.0]);
}

#[test]
fn threads_that_store_one_value_are_told_of_the_atomic_store() {
    assert_finds("changed_flag 2 64", "same-value-race", "`atomic::store`");
    assert_eq!(assert_clean("atomic_changed_flag 2 64")[0], 1);
    assert_finds("search_step 2 64 5", "same-value-race", "`atomic::load`");
    assert_finds(
        "search_step 2 64 5",
        "same-value-race",
        "`compare_and_swap`",
    );
    assert_eq!(assert_clean("atomic_search_step 2 64 5")[64], 5);
    assert_finds("repeated_work 1 64", "race", "data race");
    assert_finds("note_parent 1 64", "race", "data race");
}

//! A value that nobody gave is reported when it is used, with advice for its cause, and only then.

use serde_json::{Value, json};

use crate::support::{Invocation, mistakes, warplab};

const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/value.ptx"));

/// `launch` is the kernel, the threads of its one block, and its arguments after the `out` buffer.
/// Options may follow.
fn run(launch: &str) -> Invocation {
    let (launch, options) = launch.split_at(launch.find(" --").unwrap_or(launch.len()));
    let words: Vec<_> = launch.split(' ').collect();
    let [kernel, threads, rest @ ..] = &words[..] else {
        panic!("{launch:?} lacks a shape");
    };
    let rest: String = rest.iter().map(|it| format!(" --arg {it}")).collect();
    warplab(&format!(
        "run k.ptx --kernel {kernel} --grid 1 --block {threads}{rest}{options} --device sim"
    ))
    .with_file("k.ptx", PTX.as_bytes())
}

/// Gives the first output's first value.
#[track_caller]
fn clean(launch: &str) -> Value {
    let report = run(&format!("{launch} --json")).exits(0).json();
    assert_eq!(report["findings"], json!([]), "{launch}");
    report["outputs"][0]["values"][0].clone()
}

/// Every finding is of this kind, and the first has all these words. Gives its advice.
#[track_caller]
fn finds(launch: &str, kind: &str, words: &[&str]) -> String {
    let report = run(&format!("{launch} --json")).exits(1).json();
    let findings = report["findings"].as_array().unwrap();
    assert!(findings.iter().all(|it| it["kind"] == kind), "{report}");
    let text = findings[0].to_string();
    assert!(words.iter().all(|it| text.contains(it)), "{launch}: {text}");
    findings[0]["help"].as_str().unwrap().to_owned()
}

#[test]
fn a_value_from_an_idle_lane_is_reported_where_it_is_used() {
    let words = ["stores", "outside the mask 0x000fffff"];
    finds("partial_sum 32 out:1 20 0", "undefined-value", &words);
    assert_eq!(clean("partial_sum 32 out:1 20 1"), 20);
    assert_eq!(clean("partial_sum 32 out:1 32 0"), 32);
    let words = ["atomic", "holds no thread"];
    finds("short_warp_sum 16 zeros:1 16", "undefined-value", &words);
    assert_eq!(clean("short_warp_sum 16 zeros:1 8"), 16);
    assert_eq!(clean("partial_argmax 20 out:20"), 11);
    assert_eq!(clean("partial_scan_and_butterfly 20 out:20"), 21);
}

#[test]
fn a_helpers_barrier_is_another_barrier_in_each_arm() {
    for kernel in ["inlined_barrier", "called_barrier"] {
        let launch = format!("{kernel} 64 zeros:64");
        finds(
            &format!("{launch} 16"),
            "barrier-divergence",
            &["another barrier"],
        );
        assert_eq!(clean(&format!("{launch} 32")), 3);
    }
}

#[test]
fn local_memory_must_be_written_and_alive_and_each_array_has_its_end() {
    let help = finds("local_array 8 out:8 7", "uninitialized", &["local"]);
    assert!(!help.contains("zero"), "{help}");
    let removed = run("local_array_never_written 8 out:8 --output out.csv").exits(1);
    assert!(
        removed.stdout.contains("no store at all"),
        "{}",
        removed.stdout
    );
    assert!(!removed.stderr.contains("zeros"), "{}", removed.stderr);
    assert_eq!(clean("local_array 8 out:8 8"), 0);

    let words = ["byte 32", "which has 32 bytes"];
    finds("two_local_arrays 8 out:8 8", "out-of-bounds", &words);
    assert_eq!(clean("two_local_arrays 8 out:8 0"), 7);

    finds(
        "returned_array 8 out:8 1 0",
        "out-of-bounds",
        &["has returned"],
    );
    finds(
        "returned_array 8 out:8 1 1",
        "dangling-pointer",
        &["has returned"],
    );
    assert_eq!(clean("returned_array 8 out:8 0 1"), 0);
}

#[test]
fn the_stack_and_the_heap_are_named_with_their_limits() {
    let words = ["limit of 1024 bytes", "--stack", "cuCtxSetLimit"];
    finds("recursion 1 out:1 200", "stack-overflow", &words);
    assert_eq!(clean("recursion 1 out:1 200 --stack 32768"), 20_100);
    finds(
        "sorts 1 out:1 21",
        "stack-overflow",
        &["--stack", "value_kernels.rs"],
    );
    assert_eq!(clean("sorts 1 out:1 21 --stack 32768"), 1);
    finds("large_kernel_recurses 1 out:1 2", "stack-overflow", &words);
    assert_eq!(clean("known_stack 1 out:1"), 7);

    finds(
        "hoards 1 out:1 9000000",
        "panic",
        &["heap", "8388608 bytes"],
    );
    assert_eq!(clean("hoards 1 out:1 900"), 1);
}

#[test]
fn an_output_and_a_constant_of_zeros_start_unwritten() {
    finds(
        "histogram 32 out:4",
        "uninitialized",
        &["atomic", "`zeros`"],
    );
    assert_eq!(clean("histogram 32 zeros:4"), 8);
    finds(
        "reads_constant 4 out:4 0",
        "uninitialized",
        &["`UNSET[0]`", "get_global"],
    );
    assert_eq!(clean("reads_constant 4 out:4 1"), 0);
}

#[test]
fn a_panic_gets_the_advice_for_its_cause_or_none() {
    let help = finds("differences 4 out:4 1,2,3,4 1", "panic", &["the len is 4"]);
    assert!(
        help.contains("-1 wraps") && !help.contains("spare"),
        "{help}"
    );
    finds(
        "differences 5 out:5 1,2,3,4 0",
        "panic",
        &["5 threads for 4 elements"],
    );
    finds("divides 1 out:1 -2147483648 -1", "panic", &["`MIN`"]);
    finds("divides 1 out:1 7 0", "panic", &["the divisor is 0"]);
    assert_eq!(clean("divides 1 out:1 7 2"), 3);
}

#[test]
fn dynamic_shared_memory_is_one_array_whose_size_is_in_bytes() {
    let words = ["32 bytes of dynamic shared memory", "not elements"];
    finds(
        "dynamic_reverse 32 out:32 --shared 32",
        "out-of-bounds",
        &words,
    );
    assert_eq!(clean("dynamic_reverse 32 out:32 --shared 128"), 31);
    let launch = "two_dynamic_arrays 32 out:32";
    finds(
        &format!("{launch} 0 --shared 256"),
        "overlapping-arrays",
        &["the same memory"],
    );
    assert_eq!(clean(&format!("{launch} 32 --shared 256")), 11);
}

#[test]
fn unwritten_outputs_are_traced_to_an_axis_that_the_launch_lacks() {
    let lacks_y = |launch| run(launch).exits(0).stdout.contains("reads a y index");
    mistakes("grids --variant x-alone --device sim")
        .exits(1)
        .complains(&["never written", "reads a y index"]);
    assert!(lacks_y("rows_and_columns 8 out:64"));
    assert!(!lacks_y("rows_and_columns 8 out:8") && !lacks_y("rows_and_columns 8x4 out:64"));
}

#[test]
fn padding_and_unused_parts_may_be_read_but_a_missing_halo_may_not() {
    finds("stencil 32 out:32 0", "uninitialized", &["shared"]);
    assert_eq!(clean("stencil 32 out:32 1"), 2);
    assert_eq!(clean("small_structs 4 zeros:52"), 5);
    assert_eq!(clean("large_structs 4 zeros:356"), 5);
    assert_eq!(clean("wide_loads 32 out:32"), 3);
    assert_eq!(clean("walks_a_tree 32 out:32 --stack 8192"), 1);
    assert!(clean("enums 32 out:32").is_number());
}

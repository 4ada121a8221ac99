//! Seeded slices of the fuzzer, none of which needs a GPU.

use std::fs;
use std::process::Command;

const RECORDING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/h200.recording");

#[track_caller]
fn expect(arguments: &[&str], status: i32, message: &str) {
    let mut fuzzer = Command::new(env!("CARGO_BIN_EXE_fuzz-ptx"));
    let output = fuzzer.args(arguments).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{printed}");
    assert!(printed.contains(message), "{printed}");
}

#[test]
fn the_simulator_gives_a_gpus_recorded_answers() {
    expect(
        &["replay", RECORDING],
        0,
        "0 of 500 functions differ from NVIDIA H200",
    );
}

#[test]
#[ignore = "needs NVIDIA's assembler"]
fn the_simulator_refuses_what_ptxas_refuses() {
    expect(&["assemble", "0..100"], 0, "0 findings in");
}

#[test]
fn nothing_to_compare_is_an_error() {
    expect(&["replay", RECORDING, "9000"], 2, "no such seed");
    expect(&["compare", "5..5"], 2, "the range is empty");
    expect(
        &["assemble", "0", "--ptxas", "no-such-ptxas"],
        3,
        "cannot run ptxas",
    );
}

#[test]
fn a_file_of_another_kind_is_neither_replayed_nor_replaced() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "notes").unwrap();
    let path = file.path().to_str().unwrap();
    expect(&["replay", path], 2, "not a recording");
    expect(&["compare", "0", "--record", path], 2, "not a recording");
    assert_eq!(fs::read_to_string(&file).unwrap(), "notes");
}

//! `warplab run`: a lesson's kernels, which have Rust signatures, and hand-written PTX, which has none.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Invocation, warplab};

const MATRIX_ADD: &[u8] = include_bytes!("../../kernels/ptx/matrix_add.ptx");
const ADD: &str = "add.ptx --kernel matrix_add_flat --grid 1 --block 32";

/// Thread `i` computes `values[i] += step`, where the struct is `{ int step; int *values; }`.
const BY_HAND: &str = "
.version 7.0
.target sm_60
.address_size 64
.extern .shared .align 4 .b8 scratch[];
.visible .entry _Z4bump4Task(.param .align 8 .b8 _Z4bump4Task_param_0[16]) {
    .reg .pred %first;
    .reg .b32 %r<4>;
    .reg .b64 %rd<3>;
    ld.param.u32 %r0, [_Z4bump4Task_param_0];
    ld.param.u64 %rd0, [_Z4bump4Task_param_0+8];
    cvta.to.global.u64 %rd0, %rd0;
    mov.u32 %r1, %tid.x;
    mad.wide.u32 %rd1, %r1, 4, %rd0;
    setp.eq.u32 %first, %r1, 0;
    @%first st.shared.u32 [scratch], %r0;
    bar.sync 0;
    ld.shared.u32 %r3, [scratch];
    ld.global.u32 %r2, [%rd1];
    add.s32 %r2, %r2, %r3;
    st.global.u32 [%rd1], %r2;
    ret;
}
";

fn run(arguments: &str) -> Invocation {
    warplab(&format!("run {arguments}"))
        .with_file("add.ptx", MATRIX_ADD)
        .with_file("bump.ptx", BY_HAND.as_bytes())
}

/// Adds `a` to zeros, which shows how its four numbers were read.
fn echo(a: &str, options: &str) -> Invocation {
    run(&format!(
        "{ADD} --arg {a} --arg zeros:4 --arg out:4 --arg 4 --arg 1 {options}"
    ))
}

fn values(invocation: Invocation) -> Value {
    invocation.exits(0).json()["outputs"][0]["values"].clone()
}

#[test]
fn a_signature_gives_types_and_names() {
    let line = format!("{ADD} --arg c=out:4 --arg ramp:3 --arg height=1 --arg fill:3:0.5 --arg 3");
    assert_eq!(
        values(run(&format!("{line} --json"))),
        json!([0.5, 1.5, 2.5, null])
    );
    let stdout = run(&line).exits(0).stdout;
    assert!(
        stdout.contains("0.5  1.5  2.5    _") && stdout.contains("1 of 4, first at [3]"),
        "{stdout}"
    );
}

#[test]
fn random_numbers_follow_the_seed() {
    let random = |seed| values(echo(&format!("random:4:{seed}"), "--json"));
    assert_eq!(random(7), random(7));
    assert_ne!(random(7), random(8));
}

#[test]
fn other_ptx_takes_a_struct_and_shared_memory() {
    let windows = format!("\u{feff}// café\n{BY_HAND}").replace('\n', "\r\n");
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for ptx in [BY_HAND.as_bytes(), windows.as_bytes(), &utf16] {
        let line =
            "saved.ptx --kernel bump --grid 1 --block 3 --shared 4 --arg i32:-1,ramp:3 --json";
        assert_eq!(
            values(run(line).with_file("saved.ptx", ptx)),
            json!([-1, 0, 1])
        );
    }
}

#[test]
fn the_suggested_line_runs() {
    for line in [
        "bump.ptx",
        "add.ptx --kernel matrix_add_flat",
        "add.ptx --kernel matrix_add_tiles",
    ] {
        let stderr = run(line).exits(2).stderr;
        let mut lines = stderr.lines();
        run(lines
            .find_map(|line| line.strip_prefix("  warplab run "))
            .unwrap())
        .exits(0);
    }
}

#[test]
fn text_files_are_read_as_people_save_them() {
    for text in [
        "1.5\n-2\n3\n400",
        "\u{feff}x,y\r\n1.5,-2\r\n3,4e2\r\n,\r\n",
        "# by NumPy\n1.500000e+00 -2.000000e+00\n3.000000e+00 4.000000e+02\n",
        "1,5;−2\n3;400\n",
        "\"1,5\",\"-2\",\"3\",\"400\"",
        "[[1.5, -2.0],\n [3.0, 400.0]]",
        "(1.5, -2)\n(3, 400)",
    ] {
        let echoed = echo("file:a.csv", "--json").with_file("a.csv", text.as_bytes());
        assert_eq!(values(echoed), json!([1.5, -2, 3, 400]), "{text}");
    }
}

#[test]
fn unclear_text_files_are_refused() {
    for (text, cause) in [
        ("1,5\n2\n3\n4", "line 1: the comma in `1,5`"),
        ("1;2\n3;1,234", "line 2: the comma in `1,234`"),
        ("1\n2\n1 234", "line 3: `1 234`"),
        ("1,,3,4", "column 2 is empty"),
        ("1\n#N/A\n3\n4", "line 2: `#N/A`"),
        ("1.5,(2),3,4", "may be negative"),
        (",x\n0,1.5\n1,2.5", "number the rows"),
        ("\0\0\u{1}", "raw:a.csv"),
        ("", "empty"),
    ] {
        let echoed = echo("file:a.csv", "").with_file("a.csv", text.as_bytes());
        echoed.exits(2).complains(&[cause]);
    }
}

#[test]
fn saved_outputs_can_be_read_back() {
    for (name, kind) in [("c.txt", "file"), ("c.csv", "file"), ("c.bin", "raw")] {
        let saved = echo("list:0.1,-2,1e30,4", &format!("--output {name}")).exits(0);
        let echoed = echo(&format!("{kind}:{name}"), "--json")
            .with_file(name, &fs::read(saved.file(name)).unwrap());
        assert_eq!(values(echoed), json!([0.1, -2, 1e30, 4]));
    }
}

#[test]
fn a_saved_table_is_never_taken_for_decimal_commas() {
    let line = format!("{ADD} --arg ramp:4 --arg zeros:4 --arg out:2x2 --arg 4 --arg 1");
    let saved = run(&format!("{line} --output c.csv")).exits(0);
    let table = fs::read(saved.file("c.csv")).unwrap();
    let echoed = echo("file:c.csv", "--json").with_file("c.csv", &table);
    assert_eq!(values(echoed), json!([0, 1, 2, 3]));
}

#[test]
fn a_fault_quotes_the_source_and_saves_nothing() {
    let line = format!(
        "{ADD} --arg ramp:4 --arg ramp:4 --arg out:3 --arg 4 --arg 1 --output c.txt --device sim"
    );
    for flags in ["", "--report page.html"] {
        let outcome = run(&format!("{line} {flags}"))
            .with_file("c.txt", b"precious")
            .exits(1);
        let outcome = outcome.complains(&[
            "the len is 3 but the index is 3",
            "matrix_add.rs:",
            "^^^",
            "c.write(",
        ]);
        assert_eq!(fs::read(outcome.file("c.txt")).unwrap(), b"precious");
        assert_eq!(outcome.file("page.html").exists(), !flags.is_empty());
    }
}

#[test]
fn a_finding_names_an_output_slice() {
    // The kernel does not look at y, so the two rows of threads write the same elements.
    let line = "add.ptx --kernel matrix_add_flat --grid 1 --block 4,2 --device sim \
                --arg ramp:4 --arg ramp:4 --arg out:4 --arg 4 --arg 1";
    run(line).exits(1).complains(&["race", "`c[0]`"]);
}

#[test]
fn a_buffer_may_be_empty() {
    let line = format!("{ADD} --arg ramp:0 --arg random:0 --arg out:0 --arg 0 --arg 0");
    assert_eq!(values(run(&format!("{line} --json"))), json!([]));
    let saved = run(&format!("{line} --output c.csv")).exits(0);
    assert_eq!(fs::read_to_string(saved.file("c.csv")).unwrap().trim(), "");
    run(&line).exits(0);
}

#[test]
fn a_race_is_found_at_its_line_of_the_ptx() {
    let line = "bump.ptx --grid 2 --block 1 --shared 4 --arg i32:1,zeros:1 --device sim --json";
    let outcome = run(&format!("{line} --profile")).exits(1);
    let json = outcome.complains(&["st.global.u32"]).json();
    assert_eq!(json["findings"][0]["kind"], "race");
    assert_eq!(json["counters"]["global_store_requests"], 2);
}

#[test]
fn wrong_arguments_are_answered_with_the_parameters() {
    for (argument, cause) in [
        ("zeros:0x4", "the least allowed is 1"),
        ("zeros:1e12", "the most allowed"),
        ("zeros:nan", "whole number"),
        ("zero:4", "Did you mean `zeros`?"),
        ("fill:4:1e40", "too large for f32"),
        ("u32:ramp:4", "not a buffer of u32"),
        ("4", "takes a buffer"),
        ("widht=4", "Did you mean `width`?"),
        ("ramp:4 --arg 4", "A slice takes one"),
        ("file:.", "directory"),
        ("raw:missing.bin", "cannot read missing.bin"),
    ] {
        echo(argument, "")
            .exits(2)
            .complains(&[cause, "a: &[f32], b: &[f32], c: Out<f32>"]);
    }
}

#[test]
fn bad_launches_are_refused_with_their_cause() {
    let bump = "bump.ptx --arg i32:1,zeros:1";
    for (line, cause) in [
        ("add.ptx".to_owned(), "choose one with --kernel"),
        (
            "add.ptx --kernel matrix_add_falt".to_owned(),
            "Did you mean `matrix_add_flat`?",
        ),
        ("absent.rs".to_owned(), "cannot read absent.rs"),
        (
            "bump.ptx --arg i32:1".to_owned(),
            "takes 16 bytes, and this gives 4",
        ),
        (format!("{bump} --grid 1 --block 1"), "--shared"),
        (format!("{bump} --shared 4 --block 1"), "--grid is missing"),
        (
            format!("{bump} --shared 1e6 --grid 1 --block 1"),
            "more shared memory",
        ),
        (
            format!("{bump} --shared 4 --grid 1 --block 64x64"),
            "4096 threads",
        ),
        (
            format!("{bump} --shared 4 --grid 2e9 --block 1 --device sim"),
            "counts blocks",
        ),
        (
            format!("{bump} --shared 4 --grid 1 --block 1 --output mine.rs"),
            ".txt",
        ),
    ] {
        run(&line)
            .with_file("mine.rs", b"use cuda_std::prelude::*;")
            .exits(2)
            .complains(&[cause]);
    }
}

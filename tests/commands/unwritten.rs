//! "Never written" comes from what a kernel did, and not from the values that it left.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Invocation, warplab};

/// Runs `body` in a kernel with two buffers. `%a` and `%b` point at the thread's element of each.
fn run(bytes: usize, body: &str, arguments: &str) -> Invocation {
    let ptx = format!(
        ".version 7.0\n.target sm_60\n.address_size 64
        .extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 v);
        .global .b8 greeting[4] = {{104, 105, 10, 0}};
        .global .u32 launches;
        .visible .entry k(.param .u64 a, .param .u64 b) {{
            .reg .b32 %r, %t; .reg .b64 %a, %b, %x; .reg .f32 %f;
            .shared .align 4 .b8 unset[4];
            ld.param.u64 %a, [a]; ld.param.u64 %b, [b];
            mov.u32 %t, %tid.x;
            mad.wide.u32 %a, %t, {bytes}, %a; mad.wide.u32 %b, %t, {bytes}, %b;
            {body}
            ret;
        }}"
    );
    warplab(&format!("run k.ptx {arguments}")).with_file("k.ptx", ptx.as_bytes())
}

fn last_output(invocation: Invocation, status: i32) -> Value {
    let json = invocation.exits(status).json();
    json["outputs"].as_array().unwrap().last().unwrap().clone()
}

const COPY_BYTE: &str = "ld.u8 %r, [%a]; st.u8 [%b], %r;";
const COPY_WORD: &str = "ld.u32 %r, [%a]; st.u32 [%b], %r;";

#[test]
fn every_byte_can_be_a_result() {
    let line = "--grid 1 --block 256 --arg u8:ramp:256 --arg u8:out:256";
    let all: Vec<u8> = (0..=255).collect();
    let output = last_output(run(1, COPY_BYTE, &format!("{line} --json")), 0);
    assert_eq!(output["values"], json!(all));
    assert_eq!(output["unwritten"], 0);
    let saved = run(1, COPY_BYTE, &format!("{line} --output b.bin")).exits(0);
    assert_eq!(fs::read(saved.file("b.bin")).unwrap(), all);
}

#[test]
fn written_and_unwritten_elements_of_one_value_are_told_apart() {
    let line = "--grid 1 --block 3 --arg u8:list:204,205,0 --arg u8:out:4 --json";
    let output = last_output(run(1, COPY_BYTE, line), 0);
    assert_eq!(output["values"], json!([204, 205, 0, null]));
}

#[test]
fn what_was_read_from_unset_shared_memory_is_written() {
    let body = "ld.volatile.shared.u32 %r, [unset]; st.u32 [%a], %r;";
    let line = "--grid 1 --block 2 --arg u32:out:2 --arg u32:zeros:2 --json --no-check";
    let output = last_output(run(4, body, line), 0);
    assert!(output["values"][1].is_number() && output["unwritten"] == 0);
}

#[test]
fn nothing_is_saved_if_part_was_never_written() {
    for name in ["b.bin", "b.csv"] {
        let line =
            format!("--grid 1 --block 2 --arg u32:ramp:4 --output a=a.txt --output b={name}");
        let outcome = run(4, COPY_WORD, &format!("{line} --arg u32:out:4")).exits(1);
        let outcome = outcome.complains(&["2 of its 4 elements", "`zeros`"]);
        assert_eq!(outcome.files(), ["k.ptx"]);
        let twin = run(4, COPY_WORD, &format!("{line} --arg u32:zeros:4")).exits(0);
        assert_eq!(twin.files(), ["a.txt", name, "k.ptx"]);
    }
}

#[test]
fn a_number_made_from_an_unwritten_one_is_no_result() {
    for (body, element) in [
        ("atom.add.u32 %r, [%b], 1;", "u32"),
        ("atom.add.f32 %f, [%b], 0f3F800000;", "f32"),
        ("st.u8 [%b], %t;", "u32"),
    ] {
        let line =
            format!("--grid 4 --block 2 --no-check --arg u32:zeros:2 --json --arg {element}");
        let output = last_output(run(4, body, &format!("{line}:out:2")), 1);
        assert_eq!(output["values"], json!([null, null]), "{body}");
        assert_eq!(
            (&output["undefined"], &output["unwritten"]),
            (&json!(2), &json!(0))
        );
        run(4, body, &format!("{line}:zeros:2")).exits(0);
    }
}

#[test]
fn a_kernel_seems_to_run_once() {
    let body = "ld.u32 %r, [%a]; add.u32 %r, %r, 1; st.u32 [%a], %r;
        atom.global.add.u32 %r, [launches], 1; st.u32 [%b], %r;
        mov.u64 %x, greeting; cvta.global.u64 %x, %x;
        { .param .b64 f; .param .b64 v; .param .b32 r;
          st.param.b64 [f], %x; st.param.b64 [v], 0; call.uni (r), vprintf, (f, v); }";
    let line = "--grid 1 --block 1 --arg u32:list:7 --arg u32:out:2";
    let outcome = run(4, body, &format!("{line} --json")).exits(0);
    assert_eq!(outcome.json()["outputs"][0]["values"], json!([8]));
    assert_eq!(outcome.json()["outputs"][1]["values"], json!([0, null]));
    assert_eq!(outcome.stderr.matches("hi\n").count(), 1);
    assert_eq!(
        run(4, body, line).exits(0).stdout.matches("hi\n").count(),
        1
    );
}

#[test]
fn results_that_vary_by_chance_are_results() {
    let ticket = "atom.add.u32 %r, [%a], 1; mad.wide.u32 %b, %r, 4, %b;
        mov.u32 %r, %ctaid.x; st.u32 [%b], %r;";
    let line = "--grid 20000 --block 1 --arg u32:zeros:1 --arg u32:out:20001 --json";
    let output = last_output(run(4, ticket, line), 0);
    assert_eq!(
        (&output["undefined"], &output["unwritten"]),
        (&json!(0), &json!(1))
    );

    let line = "--grid 1 --block 1 --arg u64:zeros:1 --arg u64:out:1 --json";
    for body in [
        "st.u64 [%b], %a;",
        "mov.u64 %x, %globaltimer; st.u64 [%b], %x;",
    ] {
        assert!(last_output(run(8, body, line), 0)["values"][0].is_number());
    }
}

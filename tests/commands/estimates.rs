//! `--estimate`, on lessons and on a student's kernel.

use serde_json::Value;

use crate::support::{Invocation, warplab};

const COPY: &str = "
.version 7.0
.target sm_60
.address_size 64
.entry copy(.param .u64 from, .param .u64 to, .param .u32 stride) {
    .reg .b32 %r<6>;
    .reg .b64 %rd<5>;
    ld.param.u64 %rd0, [from];
    ld.param.u64 %rd1, [to];
    ld.param.u32 %r0, [stride];
    mov.u32 %r1, %ctaid.x;
    mov.u32 %r2, %tid.x;
    mad.lo.u32 %r3, %r1, 256, %r2;
    mul.lo.u32 %r4, %r3, %r0;
    mad.wide.u32 %rd2, %r4, 4, %rd0;
    mad.wide.u32 %rd3, %r3, 4, %rd1;
    ld.global.u32 %r5, [%rd2];
    st.global.u32 [%rd3], %r5;
    ret;
}";

/// With no assembler, so that nothing is downloaded.
fn offline(line: &str) -> Invocation {
    warplab(&format!("{line} --device sim")).env("WARPLAB_PTXAS", "no-such-program")
}

fn runs(line: &str) -> Vec<Value> {
    let report = offline(&format!("{line} --json")).exits(0).json();
    report["runs"].as_array().unwrap().clone()
}

fn ms(run: &Value) -> f64 {
    run["estimate"]["ms"].as_f64().unwrap()
}

#[test]
fn a_small_lesson_is_both_verified_and_estimated() {
    for run in runs("matmul --size 64 --estimate h200") {
        assert_eq!(run["verified"], true);
        assert_eq!(run["estimate"]["card"], "h200");
        assert_eq!(run["estimate"]["resources"]["is_assembled"], true);
        assert!(ms(&run) > 0.0 && run["estimate"]["registers"].as_u64() > Some(8));
    }
}

#[test]
fn a_large_lesson_is_sampled_and_its_variants_are_ranked() {
    let runs = runs("transpose --size 2100 --estimate h100");
    assert!(runs.iter().all(|run| run["verified"].is_null()));
    assert!(ms(&runs[0]) > ms(&runs[1]) && ms(&runs[1]) > ms(&runs[2]));
    assert_eq!(runs[1]["estimate"]["limit"], "shared-memory");
}

#[test]
fn a_sampled_run_gives_no_answer_and_writes_no_file() {
    let outcome = offline("julia --size 2500 --estimate h100 --json").exits(0);
    assert!(outcome.json()["runs"][0]["answer"].is_null());
    assert!(outcome.files().is_empty());
}

#[test]
fn a_block_whose_registers_do_not_fit_is_skipped() {
    let line = "occupancy --size 2048 --variant registers --estimate h100 --json";
    let report = offline(line).exits(0).json();
    let reason = report["skipped"][0]["reason"].as_str().unwrap();
    assert!(reason.starts_with("1024 threads"), "{reason}");
}

#[test]
fn a_stride_costs_time_and_guessed_registers_are_owned_up_to() {
    let estimate = |stride: u32| {
        let line = format!(
            "run k.ptx --grid 2048 --block 256 --arg f32:zeros:4194304 --arg f32:zeros:524288 \
             --arg {stride} --estimate t4 --json"
        );
        let run = offline(&line).with_file("k.ptx", COPY.as_bytes());
        run.exits(0).json()
    };
    let (dense, strided) = (estimate(1), estimate(8));
    assert!(ms(&strided) > 2.0 * ms(&dense));
    assert_eq!(strided["estimate"]["limit"], "memory-bandwidth");
    assert_eq!(dense["estimate"]["resources"]["is_assembled"], false);
    assert_eq!(dense["estimate"]["is_card_measured"], false);
}

#[test]
fn an_unknown_or_damaged_card_is_refused() {
    let unknown = offline("square --estimate h300");
    unknown.exits(2).complains(&["h100, h200"]);
    let damaged = offline("square --estimate card.json").with_file("card.json", b"{\"format\": 1}");
    damaged.exits(2).complains(&["card.json", "missing field"]);
}

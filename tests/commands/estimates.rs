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

#[test]
fn lessons_are_estimated_unasked_and_at_full_size_too() {
    let report = offline("occupancy --json").exits(0).json();
    let full = |variant: &str, case: &str| {
        let mut runs = report["runs"].as_array().unwrap().iter();
        let run = runs.find(|it| it["variant"] == variant && it["case"] == case)?;
        assert_eq!(run["verified"], true);
        assert_eq!(run["estimate"]["card"], "h100");
        assert_ne!(run["ms"], run["estimate"]["ms"]);
        run["estimate_at_full_size"]["ms"].as_f64()
    };
    assert_eq!(full("registers", "1024 threads"), None);
    let [small, light, registers, spilled] = [
        ("light", "64 threads"),
        ("light", "256 threads"),
        ("registers", "256 threads"),
        ("spilled", "256 threads"),
    ]
    .map(|(variant, case)| full(variant, case).unwrap());
    assert!(small > 2.0 * light && spilled > 4.0 * registers);
}

#[test]
fn an_unasked_estimate_is_labelled_and_says_how_to_compare() {
    let text = offline("reduce --size 1000").exits(0).stdout;
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    for words in [
        "H100 estimate",
        "not measurements",
        "--size 67108864 --estimate h100",
    ] {
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn an_animation_is_estimated_by_the_step_that_a_gpu_would_time() {
    let runs = runs("heat --size 32 --frames 3 --variant global");
    assert_eq!(runs[0]["estimate"]["launches"], 1);
}

#[test]
fn a_large_run_whose_blocks_all_ran_is_verified() {
    let report = offline("scan --size 4200000 --estimate h100 --json")
        .exits(0)
        .json();
    assert_eq!(report["skipped"][0]["variant"], "one-block");
    let (launches, single_pass) = (&report["runs"][0], &report["runs"][1]);
    assert!(launches["verified"].is_null() && launches["answer"].is_null());
    assert_eq!(single_pass["verified"], true);
    assert!(ms(single_pass) > 0.0 && single_pass["answer"].is_u64());
}

#[test]
fn a_long_kernel_with_atomics_is_sampled() {
    let kernel = COPY.replace(
        "st.global.u32 [%rd3], %r5;",
        "red.global.add.u32 [%rd1], %r5;",
    );
    let line = "run k.ptx --grid 4000000 --block 256 --arg u32:zeros:1 --arg u32:zeros:1 --arg 0 \
                --estimate h100 --json";
    let run = offline(line).with_file("k.ptx", kernel.as_bytes());
    let report = run.exits(0).json();
    assert_eq!(report.get("verified"), Some(&Value::Null));
    assert_eq!(report["estimate"]["limit"], "atomics");
    assert_eq!(report["estimate"]["has_unrun_blocks"], true);
}

/// Every thread runs `claim`, goes round a loop 20 times and adds 1 to its word. The first of block
/// `long` goes round `turns` times.
fn uneven(blocks: u32, long: u32, turns: u32, claim: &str) -> Value {
    let thread = 64 * long;
    let ptx = format!(
        ".version 7.0\n.target sm_60\n.address_size 64
        .entry k(.param .u64 words, .param .u64 count) {{
            .reg .pred %p; .reg .b32 %i, %n, %sum; .reg .b64 %at;
            mov.u32 %i, %ctaid.x; mov.u32 %n, %tid.x; mad.lo.u32 %i, %i, 64, %n;
            setp.eq.u32 %p, %i, {thread}; selp.u32 %n, {turns}, 20, %p; mov.u32 %sum, 0;
            ld.param.u64 %at, [count]; {claim}
            again: mad.lo.u32 %sum, %sum, %sum, %n; sub.u32 %n, %n, 1; setp.ne.u32 %p, %n, 0; @%p bra again;
            ld.param.u64 %at, [words]; mad.wide.u32 %at, %i, 4, %at;
            red.global.add.u32 [%at], 1;
        }}"
    );
    let words = 64 * blocks;
    let line = format!(
        "run k.ptx --grid {blocks} --block 64 --arg u32:zeros:{words} --arg u32:zeros:1 \
         --expect words=ones.txt --no-check --estimate h100 --json"
    );
    let run = offline(&line).with_file("k.ptx", ptx.as_bytes());
    let run = run.with_file("ones.txt", "1\n".repeat(words as usize).as_bytes());
    run.exits(0).json()
}

#[test]
fn one_long_block_bounds_the_time_wherever_it_is() {
    let alone = ms(&uneven(1, 0, 100_000, ""));
    let claim = "atom.global.add.u32 %sum, [%at], 1; setp.eq.u32 %p, %sum, -1; @%p trap;";
    // Block 0 is in every sample, and 1,234 is not in this one.
    for (long, claim) in [(0, ""), (1234, ""), (1234, claim)] {
        let run = uneven(4000, long, 100_000, claim);
        assert_eq!(run["verified"], true);
        assert_eq!(run["estimate"]["limit"], "longest-block");
        assert_eq!(run["estimate"]["has_unrun_blocks"], false);
        assert!((0.95..1.15).contains(&(ms(&run) / alone)), "{run}");
    }
    let even = uneven(4000, 0, 20, "");
    assert!(ms(&even) < alone / 10.0 && even["estimate"]["limit"] != "longest-block");
}

#[test]
fn local_memory_is_counted_at_its_line() {
    let runs = runs("occupancy --size 32 --variant spilled --profile");
    let lines = runs[0]["kernels"][0]["lines"].as_array().unwrap();
    let loads = |line: &&Value| line["counters"]["local_load_requests"].as_u64();
    let busiest = lines.iter().max_by_key(loads).unwrap();
    let mut source = include_str!("../../kernels/src/occupancy.rs").lines();
    let code = source.nth(busiest["line"].as_u64().unwrap() as usize - 1);
    assert!(code.unwrap().contains("state["), "{code:?}");
    let total = |name: &str| runs[0]["counters"][name].as_u64().unwrap();
    assert!(total("local_load_sectors") >= 4 * total("local_load_requests"));
    assert!(total("local_store_requests") >= 4 * 64);
}

#[test]
fn a_lessons_spills_have_lines_with_no_assembler() {
    let runs = runs("matmul --size 8 --variant registers --profile");
    let spills = &runs[0]["kernels"][0]["spills"];
    assert!(spills["bytes"].as_u64() > Some(0));
    let file = spills["lines"][0]["file"].as_str().unwrap();
    assert!(file.contains("matmul"), "{file}");
}

/// On the H100's 132 multiprocessors, these loops would go round only once.
#[test]
fn with_estimates_off_grid_stride_loops_go_round_many_times() {
    for lesson in [
        "reduce --size 600001",
        "dot --size 600001",
        "histogram --size 1200001",
    ] {
        let run = offline(&format!("{lesson} --no-check --json")).env("WARPLAB_ESTIMATE", "0");
        for run in run.exits(0).verified_runs() {
            assert_eq!(run.get("estimate"), None);
        }
    }
}

/// The milliseconds of one bound, for 1,024 blocks of a kernel with this body. `%r0` is the thread's
/// index in its block, `%r1` the argument `number`, and `%rd0` a buffer of 256 words.
fn bound(limit: &str, body: &str, number: u32) -> f64 {
    let ptx = format!(
        ".version 7.0\n.target sm_60\n.address_size 64
        .entry k(.param .u64 words, .param .u32 number) {{
            .reg .pred %p; .reg .b32 %r<8>; .reg .b64 %rd<2>;
            .shared .align 16 .b32 tile[1024];
            ld.param.u64 %rd0, [words]; ld.param.u32 %r1, [number]; mov.u32 %r0, %tid.x;
            {body}
            ret;
        }}"
    );
    let line = format!(
        "run k.ptx --grid 1024 --block 32 --arg u32:zeros:256 --arg {number} --estimate h100 --json"
    );
    let report = offline(&line).with_file("k.ptx", ptx.as_bytes());
    let report = report.exits(0).json();
    let bounds = report["estimate"]["bounds"].as_array().unwrap();
    let bound = bounds.iter().find(|it| it["limit"] == limit).unwrap();
    bound["ms"].as_f64().unwrap()
}

#[test]
fn shared_words_are_joined_only_where_the_code_shows_them_aligned() {
    let stores = |stride: &str, kind: &str| {
        let stores = [0, 4, 8, 12].map(|offset| format!("{kind}.shared.u32 [%r3+{offset}], %r0;"));
        let body = format!("mov.u32 %r2, tile; mad.lo.u32 %r3, %r0, {stride}, %r2;");
        bound("shared-memory", &(body + &stores.concat()), 16)
    };
    let joined = stores("16", "st");
    assert!(stores("%r1", "st") > 3.0 * joined);
    assert!(stores("16", "st.volatile") > 3.0 * joined);
}

#[test]
fn a_loop_with_a_literal_step_is_unrolled() {
    let issue = |step: &str| {
        let body = format!(
            "mov.u32 %r2, 0;
            again: xor.b32 %r0, %r0, %r2; add.u32 %r2, %r2, {step};
            setp.ne.u32 %p, %r2, 100; @%p bra again;"
        );
        bound("issue", &body, 1)
    };
    assert!(issue("%r1") > 1.5 * issue("1"));
}

#[test]
fn a_division_that_needs_all_64_bits_costs_more() {
    let issue = |shift: u32| {
        let body = format!(
            "cvt.u64.u32 %rd0, %r1; shl.b64 %rd1, %rd0, {shift}; rem.u64 %rd1, %rd1, %rd0;"
        );
        bound("issue", &body, 7)
    };
    assert!(issue(40) > 2.0 * issue(8));
}

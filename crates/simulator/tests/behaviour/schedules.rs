//! Launches in shuffled orders.

use sim_report::{Finding, Kind};

use crate::{UNWRITTEN, kernel, launch_on, line, simulator};

fn run(text: &str, threads: u32, schedules: u32, seed: Option<u64>) -> (Vec<u32>, Vec<Finding>) {
    let mut simulator = simulator(Vec::new());
    let settings = simulator.settings_mut();
    (settings.schedules, settings.seed) = (schedules, seed);
    settings.cores = 1.try_into().unwrap();
    let shape = line(threads.div_ceil(64), threads.min(64));
    let (words, report) = launch_on(simulator, text, shape, threads as usize).unwrap();
    assert_eq!(report.fault, None);
    (words, report.observed.findings)
}

const COUNTER: &str = ".global .u32 counter = 0;";

#[test]
fn tickets_depend_on_the_order_of_lanes_of_warps_and_of_blocks() {
    for (threads, taker) in [(32, "0"), (64, "31"), (512, "63")] {
        let text = kernel(
            COUNTER,
            &format!(
                "and.b32 %r0, %i, {taker}; setp.eq.u32 %p0, %r0, 0;
                @%p0 atom.global.add.u32 %v, [counter], 1;"
            ),
        );
        let (usual, findings) = run(&text, threads, 12, None);
        assert_eq!(
            usual,
            run(&text, threads, 0, None).0,
            "the trials left a trace"
        );
        let [finding] = &findings[..] else {
            panic!("{findings:?}")
        };
        assert_eq!(finding.kind, Kind::OrderDependent);
        let seed = finding.site.action.rsplit(' ').next().unwrap().parse().ok();
        assert_ne!(run(&text, threads, 0, seed).0, usual);
        assert_eq!(run(&text, threads, 0, seed), run(&text, threads, 0, seed));
    }
}

#[test]
fn barriers_shuffles_locks_and_whole_sums_give_one_result() {
    let text = kernel(
        ".shared .align 4 .u32 tile[64]; .global .u32 lock = 0; .global .u32 total = 0;",
        "mov.u32 %r0, tile; mad.lo.u32 %r1, %t, 4, %r0; st.shared.u32 [%r1], %i; bar.sync 0;
        xor.b32 %r2, %t, 63; mad.lo.u32 %r1, %r2, 4, %r0; ld.shared.u32 %r3, [%r1];
        shfl.sync.bfly.b32 %v, %r3, 1, 31, -1;
        SPIN: atom.acquire.gpu.global.exch.b32 %r4, [lock], 1; setp.ne.u32 %p0, %r4, 0; @%p0 bra SPIN;
        ld.global.u32 %r5, [total]; add.u32 %r5, %r5, %v; st.global.u32 [total], %r5;
        st.release.gpu.global.u32 [lock], 0;",
    );
    let (words, findings) = run(&text, 256, 6, None);
    assert_eq!(findings, []);
    assert_eq!(words, Vec::from_iter((0..256).map(|i| i ^ 62)));
}

#[test]
fn a_float_sum_by_atomics_is_only_rounding() {
    let term = "cvt.rn.f32.u32 %r0, %i; add.f32 %r0, %r0, 0f3F800000; rcp.rn.f32 %r0, %r0;";
    let direct = kernel(
        ".global .f32 sum = 0.0;",
        &format!("{term} red.global.add.f32 [sum], %r0;"),
    );
    let through_shared = kernel(
        ".shared .f32 sum;",
        &format!(
            "{term} st.shared.u32 [sum], 0; bar.sync 0; red.shared.add.f32 [sum], %r0; bar.sync 0;
            ld.shared.u32 %v, [sum];"
        ),
    );
    for text in [direct, through_shared] {
        let (words, findings) = run(&text, 256, 6, None);
        assert!(!words.contains(&UNWRITTEN));
        assert_eq!(
            Vec::from_iter(findings.iter().map(|it| it.kind)),
            [Kind::FloatOrder]
        );
    }
}

#[test]
fn a_fault_in_another_order_comes_with_its_seed() {
    let text = kernel(
        COUNTER,
        "atom.global.add.u32 %r0, [counter], 1; setp.ne.u32 %p0, %r0, %i; @%p0 trap;",
    );
    let (_, findings) = run(&text, 128, 4, None);
    assert_eq!(findings[0].kind, Kind::Trap);
    assert!(findings[0].help.contains("--schedule-seed"), "{findings:?}");
}

//! Launches that are too large to check whole, and too large to be resident at once.

use sim_report::Kind;
use simulator::{Card, Report, observers};

use crate::{kernel, launch_on, line, simulator};

const BLOCKS: u32 = 600;

fn heavy(body: &str) -> String {
    // A loop's steps are those of its whole body, taken or not.
    let skipped = "add.u32 %r6, %r6, 1;".repeat(1000);
    kernel(
        "",
        &format!(
            "mov.u32 %r7, 0; mov.u32 %r6, 0;
            AGAIN: setp.ne.u32 %p3, %t, 2000; @%p3 bra SKIP; {skipped}
            SKIP: add.u32 %r7, %r7, 1; setp.lt.u32 %p3, %r7, 1000; @%p3 bra AGAIN;
            {body}"
        ),
    )
}

fn sampled(text: &str, cores: usize) -> (Vec<u32>, Report) {
    let mut simulator = simulator(vec![observers::sampling_checker()]);
    simulator.settings_mut().cores = cores.try_into().unwrap();
    simulator.settings_mut().steps = u64::MAX;
    let words = 32 * BLOCKS as usize + 1;
    let (words, report) = launch_on(simulator, text, line(BLOCKS, 32), words).unwrap();
    assert_eq!(report.fault, None);
    let sample = report.observed.sample.expect("a sample");
    assert!(sample.blocks == BLOCKS.into() && (4..200).contains(&sample.checked));
    (words, report)
}

#[test]
fn every_block_runs_once_and_the_findings_are_the_same_on_any_cores() {
    // The last block alone also writes the word of thread 0.
    let text =
        heavy("mov.u32 %v, %i; setp.eq.u32 %p0, %i, 19199; @%p0 st.global.u32 [%out], 0x77;");
    let [one, two, many] = [1, 2, 16].map(|cores| sampled(&text, cores));
    assert!((1..32 * BLOCKS).all(|i| many.0[i as usize] == i));
    assert_eq!(one.1.observed.findings[0].kind, Kind::Race);
    for other in [two, many] {
        assert_eq!(other.1.observed.findings, one.1.observed.findings);
        assert_eq!(other.1.observed.sample, one.1.observed.sample);
    }
}

/// Each block waits for a flag from the one before, reads block 0's word, and sets its own flag.
fn relay(acquire: &str) -> String {
    heavy(&format!(
        "setp.ne.u32 %p0, %t, 0; @%p0 exit;
        setp.eq.u32 %p1, %i, 0; mov.u32 %v, 5; @%p1 bra PASS;
        WAIT: ld.{acquire}.gpu.global.u32 %r0, [%mine+-124]; setp.ne.u32 %p2, %r0, 1; @%p2 bra WAIT;
        ld.global.u32 %v, [%out];
        PASS: st.global.u32 [%mine], %v; st.release.gpu.global.u32 [%mine+4], 1; exit;"
    ))
}

#[test]
fn order_and_writes_are_followed_through_the_blocks_outside_the_sample() {
    let (words, report) = sampled(&relay("acquire"), 2);
    assert_eq!(words[32 * (BLOCKS as usize - 1)], 5);
    assert_eq!(report.observed.findings, []);
    let (_, report) = sampled(&relay("relaxed"), 2);
    assert_eq!(report.observed.findings[0].kind, Kind::Race);
}

#[test]
fn a_barrier_across_more_blocks_than_fit_names_those_that_cannot_start() {
    let text = kernel(
        ".global .u32 arrived = 0;",
        "setp.ne.u32 %p0, %t, 0; @%p0 bra MEET;
        red.global.add.u32 [arrived], 1; mov.u32 %r1, %nctaid.x;
        WAIT: ld.volatile.global.u32 %r0, [arrived]; setp.lt.u32 %p1, %r0, %r1; @%p1 bra WAIT;
        MEET: bar.sync 0;",
    );
    let fault = |blocks: u32| {
        let words = 1024 * blocks as usize;
        let ended = launch_on(simulator(Vec::new()), &text, line(blocks, 1024), words);
        ended.unwrap().1.fault
    };
    let room = 2 * Card::default().multiprocessors;
    assert_eq!(fault(room), None);
    let message = fault(room + 1).expect("a fault").message;
    assert!(
        message.contains(&format!("cannot start: the card holds {room} blocks")),
        "{message}"
    );
}

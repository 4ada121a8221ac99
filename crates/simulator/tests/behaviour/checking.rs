//! Each faulty kernel draws its finding, and its corrected twin draws none.

use sim_report::{Counters, Kind};
use simulator::observers::{checker, profiler};

use crate::{kernel, line, observe};

const DECLARATIONS: &str = ".shared .align 16 .u32 s[1024]; .global .u32 data, flag, relay;";

fn kinds(body: &str, blocks: u32, threads: u32) -> Vec<Kind> {
    let (_, report) = observe(
        &kernel(DECLARATIONS, body),
        line(blocks, threads),
        (blocks * threads) as usize,
        vec![checker()],
    )
    .unwrap();
    assert_eq!(report.fault, None);
    report
        .observed
        .findings
        .iter()
        .map(|finding| finding.kind)
        .collect()
}

/// `body` is faulty without `cure`, which goes in place of its `CURE`.
#[track_caller]
fn twins(kind: Kind, blocks: u32, threads: u32, body: &str, cure: &str) {
    let found = kinds(&body.replace("CURE", ""), blocks, threads);
    assert!(found.contains(&kind), "{found:?}");
    assert_eq!(kinds(&body.replace("CURE", cure), blocks, threads), []);
}

/// Each thread writes its word of `s`, and then reads that of thread `t ^ distance`.
fn exchange(distance: u32) -> String {
    format!(
        "mov.u32 %r0, s; mad.lo.u32 %r1, %t, 4, %r0; st.shared.u32 [%r1], %t; CURE
        xor.b32 %r2, %t, {distance}; mad.lo.u32 %r2, %r2, 4, %r0; ld.shared.u32 %v, [%r2];"
    )
}

#[test]
fn barriers_and_warp_syncs_order_just_the_threads_that_take_part() {
    let halves =
        "setp.lt.u32 %p0, %t, 16; selp.b32 %r3, 0xffff, 0xffff0000, %p0; bar.warp.sync %r3;";
    let pairs_of_warps = "shr.u32 %r3, %t, 6; bar.sync %r3, 64;";
    for (distance, threads, cure) in [
        (1, 32, halves),
        (16, 32, "bar.warp.sync -1;"),
        (32, 128, pairs_of_warps),
        (64, 128, "bar.sync 0;"),
    ] {
        twins(Kind::Race, 2, threads, &exchange(distance), cure);
    }
    for (distance, threads, too_little) in [
        (16, 32, halves),
        (32, 64, "bar.warp.sync -1;"),
        (64, 128, pairs_of_warps),
    ] {
        assert!(
            kinds(&exchange(distance).replace("CURE", too_little), 1, threads)
                .contains(&Kind::Race)
        );
    }
}

#[test]
fn neighbouring_bytes_do_not_race() {
    assert_eq!(
        kinds(
            "mov.u32 %r0, s; add.u32 %r0, %r0, %t; st.shared.u8 [%r0], %t;",
            1,
            64
        ),
        []
    );
}

#[test]
fn a_flag_publishes_data_only_after_a_device_fence_and_does_so_through_a_relay() {
    let body = "setp.eq.u32 %p0, %i, 0; setp.eq.u32 %p1, %i, 1; @%p0 bra produce; @%p1 bra pass;
        consume: ld.volatile.global.u32 %r0, [relay]; setp.eq.u32 %p2, %r0, 0; @%p2 bra consume;
        membar.gl; ld.global.u32 %v, [data]; bra end;
        pass: atom.global.or.b32 %r0, [flag], 0; setp.eq.u32 %p2, %r0, 0; @%p2 bra pass;
        membar.gl; st.volatile.global.u32 [relay], 1; bra end;
        produce: st.global.u32 [data], 7; membar.cta; CURE red.global.add.u32 [flag], 1;
        end:";
    twins(Kind::Race, 3, 1, body, "membar.gl;");
}

#[test]
fn a_lock_protects_a_counter() {
    let body =
        "spin: atom.global.cas.b32 %r0, [flag], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra spin;
        CURE ld.global.u32 %v, [data]; add.u32 %v, %v, 1; st.global.u32 [data], %v;
        CURE atom.global.exch.b32 %r0, [flag], 0;";
    twins(Kind::Race, 2, 40, body, "membar.gl;");
}

#[test]
fn a_lock_needs_no_fence_if_it_acquires_and_releases() {
    let lock = |take: &str, give: &str| {
        format!(
            "spin: atom.{take}.gpu.exch.b32 %r0, [flag], 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra spin;
            ld.global.u32 %v, [data]; add.u32 %v, %v, 1; st.global.u32 [data], %v; {give}, 0;"
        )
    };
    for (blocks, threads) in [(1, 2), (1, 64), (3, 1), (3, 40)] {
        for give in [
            "atom.release.gpu.exch.b32 %r0, [flag]",
            "st.release.sys.u32 [flag]",
        ] {
            assert_eq!(kinds(&lock("acquire", give), blocks, threads), []);
            let relaxed = lock("relaxed", &give.replace("release", "relaxed"));
            assert!(kinds(&relaxed, blocks, threads).contains(&Kind::Race));
        }
    }
}

#[test]
fn shared_memory_must_be_written_in_each_block() {
    let body = "setp.eq.u32 %p0, %i, 0; @%p0 st.shared.u32 [s], 1; CURE ld.shared.u32 %v, [s];";
    twins(Kind::Uninitialized, 2, 1, body, "st.shared.u32 [s], 2;");
}

#[test]
fn skipping_a_barrier_or_a_shuffle_is_a_finding_only_if_the_thread_does_more() {
    for (kind, meeting) in [
        (Kind::BarrierDivergence, "bar.sync 0;"),
        (
            Kind::InvalidWarpSync,
            "shfl.sync.idx.b32 %v, %t, 0, 31, -1;",
        ),
    ] {
        twins(
            kind,
            1,
            32,
            &format!("setp.ge.u32 %p0, %t, 16; CURE @%p0 bra past; {meeting} past:"),
            "@%p0 ret;",
        );
    }
}

#[test]
fn leaving_a_loop_of_barriers_early_is_clean() {
    let body = "mov.u32 %r0, 0; round: bar.sync 0; st.global.u32 [%mine], %r0;
        add.u32 %r0, %r0, 8; setp.gt.u32 %p0, %r0, %t; @%p0 ret; bra round;";
    assert_eq!(kinds(body, 1, 64), []);
}

fn counters(body: &str) -> Counters {
    let (_, report) = observe(
        &kernel(DECLARATIONS, body),
        line(1, 32),
        1024,
        vec![profiler()],
    )
    .unwrap();
    report.observed.lines.iter().map(|line| line.counters).sum()
}

#[test]
fn strides_cost_sectors_and_wavefronts() {
    for (stride, sectors, wavefronts) in
        [(0, 1, 1), (1, 4, 1), (2, 8, 2), (31, 32, 1), (32, 32, 32)]
    {
        let counters = counters(&format!(
            "mul.lo.u32 %r0, %t, {stride}; mad.wide.u32 %d0, %r0, 4, %out; ld.global.u32 %v, [%d0];
            mov.u32 %r1, s; mad.lo.u32 %r1, %r0, 4, %r1; ld.shared.u32 %v, [%r1];"
        ));
        assert_eq!(
            (
                counters.global_load_sectors,
                counters.shared_load_wavefronts,
                counters.bank_conflicts
            ),
            (sectors, wavefronts, wavefronts - 1)
        );
    }
}

#[test]
fn divergence_and_contention_are_counted() {
    let counters =
        counters("setp.lt.u32 %p0, %t, 8; @%p0 bra past; red.global.add.u32 [data], 1; past:");
    assert_eq!(
        (
            counters.branches,
            counters.divergent_branches,
            counters.atomic_collisions
        ),
        (1, 1, 23)
    );
}

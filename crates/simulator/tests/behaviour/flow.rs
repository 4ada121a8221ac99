//! Branches, calls, barriers, and the promise that every thread makes progress.

use simulator::Shape;

use crate::{UNWRITTEN, check, kernel, launch};

#[test]
fn lanes_reconverge_even_when_one_arm_is_placed_after_the_join() {
    let body = "and.b32 %r0, %t, 1; setp.eq.u32 %p0, %r0, 1; @%p0 bra cold;
        join: activemask.b32 %v; bra end;
        cold: add.u32 %r1, %t, 1; bra join;
        end:";
    check(&kernel("", body), 1, 32, |_| u32::MAX);
}

#[test]
fn lanes_that_continue_wait_for_the_rest_of_the_iteration() {
    let body = "mov.u32 %r0, 0; mov.u32 %v, -1;
        top: activemask.b32 %r1; and.b32 %v, %v, %r1;
        add.u32 %r0, %r0, 1; setp.gt.u32 %p0, %r0, 5; @%p0 bra end;
        setp.lt.u32 %p1, %t, %r0; @%p1 bra top;
        add.u32 %r2, %r2, 1; bra top;
        end:";
    check(&kernel("", body), 1, 32, |_| u32::MAX);
}

#[test]
fn a_loop_with_two_entries_runs() {
    let body = "and.b32 %r0, %t, 1; setp.eq.u32 %p0, %r0, 1; @%p0 bra second;
        first: add.u32 %v, %v, 1;
        second: add.u32 %v, %v, 10; setp.lt.u32 %p1, %v, 30; @%p1 bra first;";
    check(&kernel("", body), 1, 8, |t| 33 - t % 2);
}

#[test]
fn a_jump_table_sends_each_lane_its_own_way() {
    let body = "table: .branchtargets a, b, c; rem.u32 %r0, %t, 3; brx.idx %r0, table;
        a: add.u32 %v, %v, 1; b: add.u32 %v, %v, 10; c: add.u32 %v, %v, 100;";
    check(&kernel("", body), 1, 32, |t| {
        [111, 110, 100][t as usize % 3]
    });
}

pub const TRIANGLE: &str = ".func (.param .b32 sum) triangle(.param .b32 n) {
    .reg .pred %p; .reg .b32 %n, %s;
    ld.param.b32 %n, [n]; st.param.b32 [sum], 0; setp.eq.u32 %p, %n, 0; @%p ret;
    { .param .b32 less, back; sub.u32 %s, %n, 1; st.param.b32 [less], %s;
      call (back), triangle, (less); ld.param.b32 %s, [back]; }
    add.u32 %s, %s, %n; st.param.b32 [sum], %s; ret; }";

#[test]
fn each_lane_recurses_to_its_own_depth_through_a_pointer() {
    let body = "mov.u64 %d0, triangle; call (%v), %d0, (%t), any;";
    check(&kernel(TRIANGLE, body), 1, 40, |t| t * (t + 1) / 2);
}

#[test]
fn threads_that_exit_release_the_barrier() {
    // A sum of 0..64 whose upper half returns in each round.
    let body =
        "mov.u32 %r0, cache; mad.lo.u32 %r0, %t, 4, %r0; st.shared.u32 [%r0], %t; mov.u32 %r1, 32;
        round: bar.sync 0; setp.ge.u32 %p0, %t, %r1; @%p0 ret;
        mad.lo.u32 %r2, %r1, 4, %r0; ld.shared.u32 %r3, [%r2]; ld.shared.u32 %v, [%r0];
        add.u32 %v, %v, %r3; st.shared.u32 [%r0], %v;
        shr.u32 %r1, %r1, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra round;";
    check(&kernel(".shared .u32 cache[64];", body), 3, 64, |i| {
        if i % 64 == 0 { 2016 } else { UNWRITTEN }
    });
}

#[test]
fn a_named_barrier_hands_a_value_from_one_warp_to_another() {
    let body = "setp.lt.u32 %p0, %t, 32; setp.ge.u32 %p1, %t, 64; @%p1 bra end; @%p0 bra consume;
        st.shared.u32 [box], 7; bar.arrive 1, 64; bra end;
        consume: bar.sync 1, 64; ld.shared.u32 %v, [box];
        end:";
    check(&kernel(".shared .u32 box;", body), 1, 96, |t| {
        if t < 32 { 7 } else { 0 }
    });
}

#[test]
fn every_thread_gets_through_a_spin_lock() {
    let body =
        "spin: atom.global.cas.b32 %r0, [lock], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra spin;
        ld.volatile.global.u32 %v, [count]; add.u32 %r1, %v, 1; st.volatile.global.u32 [count], %r1;
        membar.gl; atom.global.exch.b32 %r0, [lock], 0;";
    let (mut tickets, outcome) = launch(
        &kernel(".global .u32 lock, count;", body),
        crate::line(3, 64),
        192,
    )
    .unwrap();
    tickets.sort_unstable();
    assert_eq!((tickets, outcome.fault), ((0..192).collect(), None));
}

#[test]
fn blocks_that_fit_on_the_card_can_wait_for_each_other() {
    let body = "red.global.add.u32 [arrived], 1;
        spin: ld.volatile.global.u32 %v, [arrived]; setp.lt.u32 %p0, %v, 2560; @%p0 bra spin;";
    check(&kernel(".global .u32 arrived;", body), 40, 64, |_| 2560);
}

#[test]
fn tiny_blocks_keep_their_own_indices() {
    let body = "mov.u32 %v, %ctaid.z;
        mov.u32 %r0, %nctaid.y; mov.u32 %r1, %ctaid.y; mad.lo.u32 %v, %v, %r0, %r1;
        mov.u32 %r0, %nctaid.x; mov.u32 %r1, %ctaid.x; mad.lo.u32 %v, %v, %r0, %r1;
        mov.u32 %r0, %ntid.y; mov.u32 %r1, %tid.y; mad.lo.u32 %v, %v, %r0, %r1;
        mad.wide.u32 %mine, %v, 4, %out;";
    for threads in [1, 3, 16, 17] {
        let shape = Shape {
            grid: [5, 3, 7],
            block: [1, threads, 1],
            dynamic_shared_bytes: 0,
        };
        let (words, outcome) = launch(&kernel("", body), shape, 105 * threads as usize).unwrap();
        assert_eq!((words, outcome.fault), ((0..105 * threads).collect(), None));
    }
}

#[test]
fn tiny_blocks_that_could_notice_get_a_warp_each() {
    check(&kernel("", "activemask.b32 %v;"), 40, 2, |_| 0b11);
}

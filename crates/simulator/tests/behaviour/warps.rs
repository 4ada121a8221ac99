//! Shuffles, votes and their kin.

use crate::{UNWRITTEN, check, kernel};

#[test]
fn a_shuffle_stays_inside_its_segment() {
    check(
        &kernel("", "shfl.sync.down.b32 %v, %t, 3, 0x181f, -1;"),
        1,
        32,
        |t| if t % 8 < 5 { t + 3 } else { t },
    );
    check(
        &kernel(
            "",
            "shfl.sync.up.b32 %v|%p0, %t, 2, 0, -1; @!%p0 mov.u32 %v, 99;",
        ),
        1,
        32,
        |t| t.checked_sub(2).unwrap_or(99),
    );
}

#[test]
fn lanes_in_different_arms_meet_at_their_shuffles() {
    let body = "setp.lt.u32 %p0, %t, 16; @%p0 bra low;
        add.u32 %r0, %t, 100; shfl.sync.bfly.b32 %v, %r0, 16, 31, -1; bra end;
        low: shfl.sync.bfly.b32 %v, %t, 16, 31, -1;
        end:";
    check(&kernel("", body), 1, 32, |t| {
        if t < 16 { t + 116 } else { t - 16 }
    });
}

#[test]
fn lanes_that_have_exited_do_not_vote() {
    let body = "setp.ge.u32 %p0, %t, 20; @%p0 bra leave; vote.sync.ballot.b32 %v, !%p0, -1; bra end; leave: ret; end:";
    check(&kernel("", body), 1, 32, |t| {
        if t < 20 { 0xf_ffff } else { UNWRITTEN }
    });
}

#[test]
fn each_half_of_a_warp_reduces_under_its_own_mask() {
    let body = "setp.lt.u32 %p0, %t, 16; selp.b32 %r0, 0xffff, 0xffff0000, %p0; redux.sync.add.u32 %v, %t, %r0;";
    check(&kernel("", body), 1, 32, |t| if t < 16 { 120 } else { 376 });
}

#[test]
fn match_groups_equal_values() {
    check(
        &kernel("", "shr.u32 %r0, %t, 2; match.any.sync.b32 %v, %r0, -1;"),
        1,
        32,
        |t| 0xf << (t / 4 * 4),
    );
}

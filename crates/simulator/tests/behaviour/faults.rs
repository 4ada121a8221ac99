//! Kernels that go wrong end in a finding, never in a crash or a hang.

use sim_report::Kind;
use simulator::Shape;

use crate::{fault, kernel, launch, line};

#[test]
fn a_bad_access_is_named_for_what_it_is() {
    let declarations = ".shared .u32 first[4], second[4]; .const .u32 fixed;";
    for (body, kind, words) in [
        (
            "ld.global.u32 %v, [%mine+4];",
            Kind::OutOfBounds,
            "thread (31, 0, 0) of block (0, 0, 0) reads `arg1[32]`, of 32 elements (in units of 4 bytes)",
        ),
        (
            "st.global.u32 [%mine+-4], 0;",
            Kind::OutOfBounds,
            "writes `arg1[-1]`",
        ),
        (
            "st.shared.u32 [second], 0; st.shared.u32 [first+16], 0;",
            Kind::OutOfBounds,
            "writes `first[4]`, of 4 elements",
        ),
        (
            ".local .u32 own; ld.local.u32 %v, [own+64];",
            Kind::OutOfBounds,
            "local memory",
        ),
        (
            "ld.global.u64 %d0, [%mine];",
            Kind::Misaligned,
            "thread (1, 0, 0)",
        ),
        ("ld.u32 %v, [0];", Kind::OutOfBounds, "null pointer"),
        (
            "ld.u32 %v, [0x7ffd12345678];",
            Kind::OutOfBounds,
            "not device memory",
        ),
        (
            "cvta.const.u64 %d0, fixed; st.u32 [%d0], 1;",
            Kind::OutOfBounds,
            "read-only",
        ),
        (
            "call (%d0), malloc, (8); call free, (%d0); ld.u32 %v, [%d0];",
            Kind::OutOfBounds,
            "freed",
        ),
        ("call free, (%out);", Kind::OutOfBounds, "not a live block"),
        (
            "call %out, (), any;",
            Kind::InvalidCall,
            "no device function",
        ),
        (
            "tex.1d.v4.s32.s32 {%r0, %r1, %r2, %r3}, [%out, {0}];",
            Kind::InvalidTexture,
            "not a live texture",
        ),
    ] {
        let finding = fault(
            &kernel(declarations, &format!(".loc 1 42 0\n {body}")),
            1,
            32,
        );
        let text = finding.to_string();
        assert!(
            finding.kind == kind && text.contains(words) && text.contains("test.rs:42"),
            "{body}\n{text}"
        );
    }
}

#[test]
fn the_lowest_faulting_block_is_the_one_reported() {
    let finding = fault(
        &kernel(
            "",
            "mov.u32 %r0, %ctaid.x; setp.ge.u32 %p0, %r0, 77; @%p0 trap;",
        ),
        500,
        64,
    );
    assert_eq!(
        (finding.kind, finding.site.thread.block),
        (Kind::Trap, [77, 0, 0])
    );
}

#[test]
fn endless_loops_use_up_the_budget_and_are_located() {
    for body in [
        "again: bra again;",
        "again: ld.volatile.global.u32 %v, [%out]; bra again;",
        "again: bar.sync 0; bra again;",
    ] {
        let finding = fault(&kernel("", &format!(".loc 1 9 0\n {body}")), 100, 64);
        assert_eq!(
            (finding.kind, finding.site.location.line),
            (Kind::Endless, 9),
            "{body}"
        );
    }
}

#[test]
fn endless_recursion_overflows_the_simulated_stack_alone() {
    assert_eq!(
        fault(
            &kernel(crate::flow::TRIANGLE, "call (%v), triangle, (-1);"),
            1,
            1
        )
        .kind,
        Kind::StackOverflow
    );
}

#[test]
fn deadlocks_are_reported() {
    let two_barriers = "shr.u32 %r0, %t, 5; bar.sync %r0;";
    assert_eq!(
        fault(&kernel("", two_barriers), 1, 64).kind,
        Kind::BarrierDivergence
    );
    let half_a_warp = "setp.lt.u32 %p0, %t, 16; @%p0 bar.warp.sync -1; bar.sync 0;";
    assert_eq!(
        fault(&kernel("", half_a_warp), 1, 32).kind,
        Kind::InvalidWarpSync
    );
}

#[test]
fn an_impossible_shape_is_refused_with_the_limit_and_the_value() {
    for (shape, words) in [
        (
            line(1, 2048),
            "asks for 2048 threads in a block, and the limit is 1024",
        ),
        (line(0, 32), "[0, 1, 1], which is empty"),
        (
            Shape {
                grid: [1, 70_000, 1],
                ..line(1, 1)
            },
            "y dimension is 70000, and the limit is 65535",
        ),
        (
            Shape {
                dynamic_shared_bytes: 50_000,
                ..line(1, 1)
            },
            "50000 bytes of shared memory in a block, and the limit is 49152",
        ),
    ] {
        let refusal = launch(&kernel("", ""), shape, 1).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn a_generic_address_must_lead_to_a_space_that_the_instruction_can_reach() {
    for (body, message) in [
        (
            "cvta.local.u64 %d0, l; atom.add.u32 %v, [%d0], 1;",
            "an atomic on local memory",
        ),
        (
            "cvta.local.u64 %d0, l; red.or.b32 [%d0], 1;",
            "an atomic on local memory",
        ),
        (
            "cvta.shared.u64 %d0, s; ld.global.u32 %v, [%d0];",
            "a global access to another state space",
        ),
    ] {
        let text = kernel(".shared .u32 s;", &format!(".local .u32 l; {body}"));
        assert_eq!(fault(&text, 1, 32).message, message);
    }
}

#[test]
fn one_stray_lane_is_caught_wherever_it_points() {
    // Whole multiples of 2^32 leave the low half of an address as it should be.
    for (stray, kind) in [
        (128_i64 - 20, Kind::OutOfBounds),
        (-24, Kind::OutOfBounds),
        (1 << 31, Kind::OutOfBounds),
        (1 << 32, Kind::OutOfBounds),
        (-1 << 32, Kind::OutOfBounds),
        (2, Kind::Misaligned),
    ] {
        let aim = format!(
            "setp.eq.u32 %p0, %t, 5; selp.b64 %d0, {stray}, 0, %p0; add.u64 %d0, %d0, %mine;"
        );
        for access in ["ld.global.u32 %v, [%d0];", "st.u32 [%d0], 0;"] {
            let finding = fault(&kernel("", &format!("{aim} {access}")), 1, 32);
            assert_eq!(
                (finding.kind, finding.site.thread.thread[0]),
                (kind, 5),
                "{stray}"
            );
            crate::check(
                &kernel("", &format!("{aim} @!%p0 {access} mov.u32 %v, 1;")),
                1,
                32,
                |_| 1,
            );
        }
    }
}

//! Atomics keep their ordering, and a module targets the oldest GPU that schedules it rightly.

use crate::{assert_has, compile};

fn kernel(statements: &str) -> String {
    compile(&format!(
        "#[allow(unused_imports)] use core::sync::atomic::{{*, Ordering::*}};
        #[allow(unused)] #[kernel] pub unsafe fn k(a: &AtomicU32, b: &AtomicU8, p: *mut u32) {{ {statements}; }}"
    ))
}

#[test]
fn orderings_and_the_system_scope_reach_the_ptx() {
    for (statement, expected) in [
        ("a.swap(1, Acquire)", "atom.acquire.sys.global.exch.b32"),
        ("a.fetch_sub(1, Release)", "atom.release.sys.global.add.u32"),
        ("a.fetch_max(1, SeqCst)", "fence.sc.sys"),
        ("a.fetch_nand(1, Acquire)", "atom.acquire.sys.global.cas"),
        ("b.fetch_add(1, Release)", "atom.release.sys.global.cas"),
        ("*p = a.load(Acquire)", "ld.acquire.sys"),
        ("a.store(1, Release)", "st.release.sys"),
        ("fence(AcqRel)", "fence.acq_rel.sys"),
    ] {
        assert_has(&kernel(statement), &[expected, ".target sm_70"], &[]);
    }
    let relaxed = kernel("a.fetch_add(1, Relaxed); compiler_fence(SeqCst)");
    assert_has(
        &relaxed,
        &["atom.sys.global.add.u32", ".target sm_60"],
        &["fence"],
    );
}

#[test]
fn a_local_variable_gets_no_atomic_instruction() {
    let ptx = kernel(
        "let own = [AtomicU32::new(1), AtomicU32::new(2)];
        let _ = own[*p as usize].compare_exchange(1, 5, AcqRel, Acquire);
        *p = own[0].load(SeqCst)",
    );
    assert_has(&ptx, &["st.local"], &["atom."]);
}

#[test]
fn only_a_kernel_that_can_wait_within_a_warp_needs_volta() {
    let shuffle = "*p = cuda_ext::warp::warp_shuffle_down(!0, *p, 1, 32).0";
    let in_lock_step = |statement| format!("cuda_ext::compute_capability!(6, 0); {statement}");
    let lock = "while cuda_ext::atomic::exchange(p, 1) != 0 {}";
    for (statement, target) in [
        (lock, "sm_70"),
        (&in_lock_step("a.swap(1, Acquire)"), "sm_70"),
        ("while p.read_volatile() == 0 {}", "sm_70"),
        ("cuda_ext::warp::sync_warp(3)", "sm_70"),
        (shuffle, "sm_70"),
        (&in_lock_step(shuffle), "sm_60"),
        ("*p.add(1) = cuda_ext::atomic::add(p, 1)", "sm_60"),
        (
            "for i in 0..*p { cuda_ext::atomic::add(p.add(1), i); }",
            "sm_60",
        ),
    ] {
        assert_has(&kernel(statement), &[&format!(".target {target}")], &[]);
    }
}

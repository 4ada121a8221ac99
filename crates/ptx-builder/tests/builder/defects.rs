//! The functions that the published `cuda_std` gets wrong compile to the right instructions.

use crate::{assert_has, compile};

/// A kernel that runs `statement`.
fn kernel(statement: &str) -> String {
    format!(
        "#[allow(unused_imports)] use cuda_std::{{atomic::{{intrinsics::*, *}}, misc}};
        #[allow(unused_imports)] use core::sync::atomic::Ordering::*;
        #[kernel] pub unsafe fn k(p: *mut u32) {{ let _ = p;\n{statement};\n}}"
    )
}

#[test]
fn atomics_have_their_ordering_and_their_scope() {
    let ptx = compile(&kernel(
        "cuda_ext::compute_capability!(7, 0);
        fence_sc_device();
        fence_acqrel_block();
        atomic_store_release_32_block(p, atomic_load_acquire_32_device(p));
        atomic_fetch_add_acqrel_i64_device(p.cast(), 1);
        atomic_fetch_cas_relaxed_f32_system(p.cast(), 1.0, 2.0);
        atomic_fetch_min_volatile_i32_block(p.cast(), 1);
        mid::atomic_fetch_or_u32_device(p, Release, 1);
        (*p.cast::<SystemAtomicF32>()).fetch_add(1.0, SeqCst);
        (*p.cast::<BlockAtomicF64>()).load(Relaxed)",
    ));
    let instructions = [
        "fence.sc.gpu;",
        "fence.acq_rel.cta;",
        "ld.acquire.gpu.b32",
        "st.release.cta.b32",
        "atom.acq_rel.gpu.add.u64",
        "atom.relaxed.sys.cas.b32",
        "atom.cta.min.s32",
        "atom.release.gpu.or.b32",
        "fence.sc.sys;",
        "atom.acquire.sys.add.f32",
        "ld.relaxed.cta.b64",
    ];
    assert_has(&ptx, &instructions, &["membar", "isspacep", "call"]);
}

#[test]
fn on_pascal_an_ordering_is_made_of_fences() {
    let ptx = compile(&kernel("(*p.cast::<AtomicF32>()).fetch_add(1.0, AcqRel)"));
    let present = [".target sm_60", "membar.gl;", "atom.gpu.add.f32"];
    assert_has(&ptx, &present, &["acq_rel"]);
}

#[test]
fn a_grid_fence_reaches_other_blocks() {
    let ptx = compile(&kernel("thread::grid_fence()"));
    assert_has(&ptx, &["membar.gl;"], &["membar.cta"]);
}

#[test]
fn events_and_breakpoints_are_single_instructions() {
    let ptx = compile(&kernel("misc::profiler_counter(5); misc::breakpoint()"));
    assert_has(&ptx, &["pmevent 5;", "brkpt;"], &["pmevent 4"]);
}

#[test]
fn the_compute_capability_is_the_modules() {
    for (target, known) in [("6, 0", 60), ("7, 5", 75), ("9, 0", 80)] {
        let ptx = compile(&kernel(&format!(
            "use cuda_std::cfg::ComputeCapability as Capability;
            cuda_ext::compute_capability!({target});
            if Capability::from_cuda_arch_env() != Capability::Compute{known} {{ misc::breakpoint() }}"
        )));
        assert_has(&ptx, &[], &["brkpt", "reflect"]);
    }
}

#[test]
fn each_newer_instruction_raises_the_target() {
    let cases = [
        ("*p = cuda_ext::warp::warp_match_any(!0, *p)", "sm_70"),
        ("cuda_ext::time::nanosleep(1)", "sm_70"),
        ("cuda_ext::atomic::store_release(p, 1)", "sm_70"),
        ("cuda_ext::async_copy::commit()", "sm_80"),
        (
            "*p = cuda_ext::warp::warp_reduce(!0, *p, cuda_ext::warp::WarpReductionOp::Add)",
            "sm_80",
        ),
        (
            "cuda_ext::compute_capability!(8, 6); cuda_ext::async_copy::commit()",
            "sm_86",
        ),
    ];
    for (statement, target) in cases {
        assert_has(
            &compile(&kernel(statement)),
            &[&format!(".target {target}")],
            &[],
        );
    }
}

//! `cuda_std`'s broken functions are refused at the caller's line, and its sound ones are not.

use crate::{assert_has, compile, try_compile};

/// A kernel that has `statement` on its line 3.
fn kernel(statement: &str) -> String {
    format!(
        "#[allow(unused_imports)] use cuda_std::{{atomic::{{intrinsics::*, mid}}, mem, misc, ptr, warp}};
        #[kernel] pub unsafe fn k(p: *mut u32) {{ let _ = p;\n{statement};\n}}"
    )
}

#[test]
fn a_broken_call_is_refused_with_its_line_and_its_replacement() {
    let cases = [
        ("*p = warp::lane_id()", "cuda_ext::warp::lane_id"),
        ("*p = misc::clock() as u32", "cuda_ext::time::clock"),
        ("misc::breakpoint()", "panic!"),
        ("misc::profiler_counter(1)", "cuda_ext::atomic::add"),
        ("thread::nanosleep(*p)", "cuda_ext::time::nanosleep"),
        ("*p = mem::dynamic_smem_size()", "SharedArray::dynamic"),
        ("*p = mem::total_smem_size()", "SharedArray::dynamic"),
        (
            "*p = ptr::is_in_address_space(p, ptr::AddressSpace::Global).into()",
            "the pointer as it is",
        ),
        (
            "*p = *ptr::convert_generic_to_specific_address_space(p, ptr::AddressSpace::Global)",
            "the pointer as it is",
        ),
        ("fence_sc_device()", "cuda_ext::atomic::device_fence"),
        (
            "*p = atomic_load_acquire_32_device(p)",
            "atomic::load_acquire",
        ),
        (
            "atomic_store_release_32_block(p, 1)",
            "atomic::store_release",
        ),
        ("atomic_fetch_add_acqrel_u32_device(p, 1)", "atomic::add"),
        (
            "atomic_fetch_add_relaxed_i64_device(p.cast(), 1)",
            "atomic::add",
        ),
        ("atomic_fetch_inc_relaxed_u32_device(p)", "atomic::inc"),
        (
            "atomic_fetch_exch_relaxed_u32_device(p, 1)",
            "atomic::exchange",
        ),
        (
            "atomic_fetch_cas_relaxed_u32_device(p, 1, 2)",
            "atomic::compare_and_swap",
        ),
        (
            "mid::atomic_fetch_or_u32_device(p, core::sync::atomic::Ordering::Relaxed, 1)",
            "atomic::or",
        ),
        ("*p = GpuFloat::log2(*p as f32) as u32", "intrinsics::log2f"),
        ("*p = GpuFloat::log2(*p as f64) as u32", "intrinsics::log2f"),
        ("thread::grid_fence()", "cuda_ext::atomic::device_fence"),
        (
            "cuda_std::assert_eq!(*p, 1)",
            "use cuda_ext::{assert_eq, assert_ne};",
        ),
    ];
    for (statement, replacement) in cases {
        let error = try_compile(&kernel(statement)).expect_err(statement);
        assert_eq!(error.exit_status(), 2);
        assert_has(&error.to_string(), &["my kernel.rs:3:", replacement], &[]);
    }
}

#[test]
fn sound_neighbours_still_compile() {
    let ptx = compile(&kernel(
        "atomic_fetch_add_relaxed_f32_device(p.cast(), 1.0);
        mid::atomic_fetch_max_u32_device(p, core::sync::atomic::Ordering::SeqCst, 1);
        thread::device_fence();
        *p = GpuFloat::log10(*p as f32) as u32;
        cuda_std::println!(\"{}\", *p % 2);
        cuda_std::println!()",
    ));
    assert_has(&ptx, &["add.f32", "max.u32", "membar.gl", "vprintf"], &[]);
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

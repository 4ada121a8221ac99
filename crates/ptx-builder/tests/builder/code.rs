//! Ordinary Rust gives the instructions that a CUDA programmer expects.

use crate::{assert_has, compile, source_lines};

#[test]
fn a_barrier_between_two_guards_is_not_copied() {
    let ptx = compile(
        "#[kernel] pub unsafe fn reverse(input: &[f32], output: *mut f32) {
            let tile = cuda_std::shared_array![f32; 128];
            let i = thread::thread_idx_x() as usize;
            let in_range = i < input.len();
            if in_range { *tile.add(i) = input[i]; }
            thread::sync_threads();
            if in_range { *output.add(i) = *tile.add(input.len() - 1 - i); }
        }",
    );
    assert_eq!(source_lines(&ptx, "bar.sync"), [6]);
    assert_eq!(source_lines(&ptx, "st.shared"), [5]);
    assert_eq!(source_lines(&ptx, "ld.shared"), [7]);
    assert_has(&ptx, &["[%r"], &["shared.b32 \t[%rd", "cvta.shared"]);
}

#[test]
fn shared_memory_behind_a_mutable_reference_is_read_again_after_a_barrier() {
    let ptx = compile(
        "fn exchange(tile: &mut [u32; 32]) -> u32 {
            tile[0] = 7;
            thread::sync_threads();
            tile[0]
        }
        #[kernel] pub unsafe fn run(output: *mut u32) {
            *output = exchange(&mut *cuda_std::shared_array![u32; 32].cast());
        }",
    );
    assert_eq!(source_lines(&ptx, "ld.shared"), [4]);
}

#[test]
fn signatures_are_recorded_and_slices_take_two_parameters() {
    let ptx = compile(
        "type Real = f32;
        #[derive(Clone, Copy)] #[repr(C)] pub struct Point { x: f32, y: f32 }
        #[kernel] pub unsafe fn mix<'a>(rows: &'a [[Real; 2]], one: &[f32; 2], mut at: Point, out: *mut Real) {
            at.x += rows[0][0];
            *out = at.x * at.y + one[1];
        }",
    );
    let signature =
        "\n// signature: mix(rows: &[[f32; 2]], one: &[f32; 2], at: Point, out: *mut f32)\n";
    let present = [
        signature,
        ".align 4 .b8 mix_param_3[8]",
        "mix_param_4",
        "fma.rn.f32",
    ];
    assert_has(&ptx, &present, &["mix_param_5"]);
}

#[test]
fn only_memory_that_cannot_change_is_loaded_as_read_only() {
    let ptx = compile(
        "#[kernel] pub unsafe fn sum(a: &[u32], b: *mut u32, c: &[core::cell::Cell<u32>]) {
            let x = a[0];
            let y = *b;
            let z = c[0].get();
            *b = x + y + z;
        }",
    );
    assert_eq!(source_lines(&ptx, "ld.global.nc"), [2]);
    assert_eq!(source_lines(&ptx, "ld.global.b32"), [3, 4]);
}

#[test]
fn float4_moves_in_one_instruction_under_launch_bounds() {
    let ptx = compile(
        "use cuda_ext::{launch_bounds, Float4};
        const SIDE: usize = 16;
        #[kernel] #[launch_bounds(SIDE * SIDE, 2)]
        pub unsafe fn double(a: &[Float4], out: *mut Float4) { *out = a[0] * 2.0; }
        #[launch_bounds(64)] #[kernel]
        pub unsafe fn idle() {}",
    );
    let present = [
        "ld.global.nc.v4",
        "st.global.v4",
        ".maxntid 256",
        ".minnctapersm 2",
        ".maxntid 64",
    ];
    assert_has(&ptx, &present, &[]);
}

#[test]
fn a_struct_is_copied_as_widely_as_its_alignment_allows() {
    let ptx = compile(
        "#[derive(Clone, Copy)] #[repr(C, align(16))] pub struct Row([f32; 32]);
        #[kernel] pub unsafe fn copy(rows: &[Row; 2], row: *mut Row, points: &[[f32; 3]; 2], point: *mut [f32; 3]) {
            *row = rows[1];
            *point = points[1];
        }",
    );
    assert_eq!(source_lines(&ptx, "ld.global.nc.v4.b32"), [3; 8]);
    assert_eq!(source_lines(&ptx, "st.global.v4.b32"), [3; 8]);
    assert_eq!(source_lines(&ptx, "ld.global.nc.b32"), [4; 3]);
    assert_has(&ptx, &["+240]", "+112]"], &["bra"]);
}

#[test]
fn a_blocks_size_is_read_before_its_index() {
    let ptx = compile(
        "#[kernel] pub unsafe fn index(out: *mut u32) {
            *out = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
        }",
    );
    assert!(ptx.find("%ntid.x").unwrap() < ptx.find("%ctaid.x").unwrap());
}

#[test]
fn casts_and_simple_math_are_single_instructions() {
    let ptx = compile(
        "#[kernel] pub unsafe fn math(x: f32, y: f32, out: *mut i32) {
            *out = x.sqrt().max(y).min(9.0).abs().floor() as i32;
            *out.add(1) = i32::from(y as u8);
        }",
    );
    let present = [
        "sqrt.rn.f32",
        "max.f32",
        "min.f32",
        "cvt.rzi.s32.f32",
        "cvt.rzi.u32.f32",
    ];
    assert_has(&ptx, &present, &["setp", "selp", "call"]);
}

#[test]
fn a_register_tile_is_unrolled_whole() {
    let ptx = compile(
        "#[kernel] pub unsafe fn tile(a: *const f32, b: *const f32, out: *mut [[f32; 8]; 8]) {
            let mut sums = *out;
            for k in 0..8 { for i in 0..8 { for j in 0..8 {
                sums[i][j] += *a.add(k * 8 + i) * *b.add(k * 8 + j);
            } } }
            *out = sums;
        }",
    );
    assert_eq!(ptx.matches("fma.rn.f32").count(), 512);
    assert_has(&ptx, &[], &[".local"]);
}

#[test]
fn constant_and_dynamic_shared_memory_are_declared() {
    let ptx = compile(
        "#[address_space(constant)] #[no_mangle] static mut WEIGHTS: [f32; 4] = [0.0; 4];
        #[kernel] pub unsafe fn stage() { *cuda_std::shared::dynamic_shared_mem() = WEIGHTS[1]; }",
    );
    let constant = ".visible .const .align 4 .b8 WEIGHTS[16]";
    let shared = ".extern .shared .align 16 .b8 dynamic_shared[]";
    assert_has(&ptx, &[constant, shared, "ld.const", "st.shared"], &[]);
}

#[test]
fn a_module_can_ask_for_a_newer_gpu() {
    let kernel = "#[kernel] pub unsafe fn idle() {}";
    assert_has(&compile(kernel), &[".target sm_60\n"], &[]);
    let newer = compile(&format!("cuda_ext::compute_capability!(8, 0); {kernel}"));
    assert_has(&newer, &[".target sm_80\n"], &[]);
}

#[test]
fn cuda_stds_atomics_raise_the_target_to_what_they_need() {
    let ptx = compile(
        "#[kernel] pub unsafe fn count(total: *mut f32) {
            cuda_std::atomic::intrinsics::atomic_fetch_add_relaxed_f32_device(total, 1.0);
        }",
    );
    assert_has(&ptx, &["atom.relaxed.gpu", ".target sm_70\n"], &[]);
}

#[test]
fn printing_needs_no_heap_and_leaves_no_mangled_name() {
    let ptx = compile(
        r#"#[kernel] pub unsafe fn greet(n: u32) {
            match n { 0 => cuda_ext::println!(), _ => cuda_ext::println!("{n}% done") }
        }"#,
    );
    assert_has(&ptx, &["vprintf"], &["malloc", "_ZN", "_RN", "<library>"]);
}

#[test]
fn the_heap_and_128_bit_integers_work() {
    let ptx = compile(
        "#[kernel] pub unsafe fn wide(n: u64, out: *mut f32) {
            let squares: Vec<u128> = (0..u128::from(n)).map(|i| i * i).collect();
            *out = (squares[squares.len() / 2] / u128::from(n)) as f32;
        }",
    );
    assert_has(&ptx, &["malloc", "free"], &[]);
}

#[test]
fn nalgebra_gets_the_gpus_math() {
    let ptx = compile(
        "#[kernel] pub unsafe fn unit(v: *mut nalgebra::Vector3<f32>) {
            *v = (*v).normalize();
        }",
    );
    assert_eq!(source_lines(&ptx, "sqrt.rn.f32"), [2]);
    assert_has(&ptx, &[], &["call", ".local"]);
}

#[test]
fn a_write_that_only_may_go_through_a_shared_reference_is_kept() {
    let either = compile(
        "#[kernel] pub unsafe fn k(x: &[u32], out: *mut u32, in_place: bool) {
            *(if in_place { x.as_ptr().cast_mut() } else { out }) = x[1];
        }",
    );
    assert_has(&either, &["selp.b64", "st."], &[".nc"]);
    let copy = compile(
        "#[kernel] pub unsafe fn k(x: &[u32], out: *mut u32) {
            let mut values = alloc::borrow::Cow::Borrowed(x);
            for &i in x { if i > 7 { values.to_mut()[0] = i; } }
            *out = values[0];
        }",
    );
    assert_has(&copy, &["malloc"], &[]);
}

#[test]
fn neighbouring_elements_share_an_address() {
    let ptx = compile(
        "#[kernel] pub unsafe fn k(x: *const f32, i: usize, j: usize, out: *mut f32) {
            *out = (0..4).map(|n| *x.add((i + n) * 8 + j)).sum();
        }",
    );
    assert_has(&ptx, &["+32]", "+64]", "+96]"], &[]);
}

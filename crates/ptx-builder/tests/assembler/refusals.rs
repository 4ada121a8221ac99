//! What the assembler or the GPU would refuse is a build error at the Rust line.

use crate::{assemble, build, kernel};

#[track_caller]
fn assert_refused(source: &str, parts: &[&str]) {
    let error = build(source).expect_err(source);
    let message = error.to_string();
    assert_eq!(error.exit_status(), 2, "{message}");
    for part in parts {
        assert!(
            message.contains(part),
            "`{part}` is missing from:\n{message}"
        );
    }
}

/// Two kernels, each with half of `bytes` of its own and half in a function that both call.
fn shared(bytes: usize) -> String {
    let half = bytes / 2;
    let body = format!("let tile = cuda_ext::shared![u8; {half}]; tile.write(i, tile.read(0));");
    format!(
        "#[inline(never)] unsafe fn helper(i: usize) {{ {body} }}
        #[kernel] pub unsafe fn first(i: usize) {{ {body} helper(i) }}
        #[kernel] pub unsafe fn second(i: usize) {{ {body} helper(i) }}"
    )
}

fn constant(bytes: usize) -> String {
    format!(
        "cuda_ext::constant! {{ pub static TABLE: [u8; {bytes}] = [1; {bytes}]; }}
        #[kernel] pub unsafe fn k(i: usize, p: *mut u8) {{ *p = TABLE[i] }}"
    )
}

/// Half of `bytes` in the kernel, and half in each of two functions that it calls in turn.
fn local(bytes: usize) -> String {
    let half = bytes / 2;
    let array = format!("let mut a = [0_u8; {half}]; a.as_mut_ptr().add(i).write_volatile");
    format!(
        "#[inline(never)] unsafe fn one(i: usize) {{ {array}(1) }}
        #[inline(never)] unsafe fn other(i: usize) {{ {array}(2) }}
        #[kernel] pub unsafe fn k(i: usize) {{ {array}(3); one(i); other(i) }}"
    )
}

fn parameters(bytes: usize) -> String {
    format!(
        "#[derive(Clone, Copy)] #[repr(C)] pub struct Big([u8; {}]);
        #[kernel] pub unsafe fn k(p: *mut u8, big: Big) {{ *p = big.0[7] }}",
        bytes - 8
    )
}

fn at_the_limits() -> [String; 5] {
    let hopper = format!(
        "cuda_ext::compute_capability!(9, 0, a); {}",
        shared(227 << 10)
    );
    [
        shared(48 << 10),
        hopper,
        constant(64 << 10),
        local(512 << 10),
        parameters(4096),
    ]
}

#[test]
fn too_much_memory_is_refused() {
    let parts = [
        "`first` has 49184 bytes",
        "49152",
        "helper_SHARED` takes 24592",
        "mine.rs:2",
    ];
    assert_refused(&shared(49_184), &parts);
    assert_refused(
        &constant(80_000),
        &["`TABLE` takes 80000", "65536", "mine.rs:2"],
    );
    assert_refused(
        &local(800_000),
        &["`k` has 800000 bytes", "524288", "mine.rs:3"],
    );
    assert_refused(
        &parameters(5000),
        &["`k` has 5000 bytes", "4096", "mine.rs:2"],
    );
}

#[test]
fn all_that_fits_is_built() {
    for source in at_the_limits() {
        assert!(build(&source).unwrap().contains(".entry"));
    }
}

#[test]
#[ignore = "needs NVIDIA's assembler"]
fn all_that_fits_assembles() {
    for source in at_the_limits() {
        assert_eq!(assemble(&build(&source).unwrap()), Ok(()), "{source}");
    }
}

#[test]
fn faulty_inline_ptx_is_refused_at_its_line() {
    let cases = [
        (r#"asm!("membar.gl")"#, "`membar.gl` is not finished"),
        (
            r#"asm!("mov.u32 {}, %laneid", out(reg32) *p)"#,
            "is not finished",
        ),
        (
            r#"asm!("mov.u32 {} %laneid;", out(reg32) *p)"#,
            "cannot be read",
        ),
        (r#"asm!("frobnicate;")"#, "no instruction `frobnicate`"),
        (
            r#"asm!("and.b32.b32 {0}, {0}, 1;", inout(reg32) *p)"#,
            "no `and.b32.b32`",
        ),
        (
            r#"asm!("mul.u32 {0}, {0}, 3;", inout(reg32) *p)"#,
            "no `mul.u32`",
        ),
        (
            r#"asm!("mov.u32 {}, %lane;", out(reg32) *p)"#,
            "`%lane`, which is not declared",
        ),
        (
            r#"for _ in 0..2 { asm!(".reg .pred q;") }"#,
            "declares `q` twice",
        ),
        (
            r#"asm!("wgmma.fence.sync.aligned;", "tcgen05.fence::before_thread_sync;")"#,
            "the rest of the module needs sm_90a",
        ),
    ];
    for (body, cause) in cases {
        assert_refused(&kernel(body), &[cause, "mine.rs:2:"]);
    }
}

#[test]
fn names_that_ptx_cannot_have_are_refused() {
    let reserved = "#[kernel] pub unsafe fn function_name(p: *mut u32) { *p = 1 }";
    assert_refused(
        reserved,
        &["reserves the name `function_name`", "mine.rs:1"],
    );
    let dotted = "#[export_name = \"a.b\"] pub static mut A: u32 = 1;";
    assert_refused(
        &format!("{dotted} {}", kernel("A += 1")),
        &["`a.b` needs a name"],
    );
}

#[test]
fn a_static_cannot_point_into_shared_memory() {
    let statics = "use core::mem::MaybeUninit;
        #[cuda_std::address_space(shared)] static mut TILE: MaybeUninit<u32> = MaybeUninit::uninit();
        #[no_mangle] pub static mut START: *mut MaybeUninit<u32> = &raw mut TILE;";
    let source = format!("{statics} {}", kernel("(*START).write(1)"));
    assert_refused(&source, &["`START` starts with the address of"]);
}

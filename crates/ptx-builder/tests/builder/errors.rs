//! What cannot become PTX is refused with its cause.

use std::fs;

use ptx_builder::PtxBuilder;

use crate::{assert_has, try_compile};

#[test]
fn mistakes_in_a_kernel_are_named() {
    let cases = [
        (
            "#[kernel] pub unsafe fn k(a: &[f32]) {\n let _: u32 = a[0]; }",
            "my kernel.rs:2:15",
        ),
        ("pub fn plain() {}", "no `#[kernel]` function"),
        ("#[kernel] pub unsafe fn k<T>() {}", "cannot be generic"),
        (
            "#[kernel] pub unsafe fn a() {} #[kernel] pub unsafe fn b() { a() }",
            "`a` is called",
        ),
        (
            "extern \"C\" { fn rand(); } #[kernel] pub unsafe fn k() { rand() }",
            "`rand` is called",
        ),
        (
            "type Row = &'static [f32]; #[kernel] pub unsafe fn k(_r: Row) {}",
            "not through an alias",
        ),
        (
            "#[kernel] #[cuda_ext::launch_bounds(2048)] pub unsafe fn k() {}",
            "1 to 1024 threads",
        ),
        (
            "cuda_ext::compute_capability!(3, 0); #[kernel] pub unsafe fn k() {}",
            "(3, 0) is not",
        ),
        ("#[kernel] pub unsafe fn k(out: &mut [f32]) {}", "write `out: Out<f32>`"),
        ("#[kernel] pub unsafe fn k(out: &mut u32) {}", "`out.write(0, value)`"),
        ("type Row = cuda_ext::Out<f32>; #[kernel] pub unsafe fn k(_r: Row) {}", "not through an alias"),
        (
            "#[derive(Clone, Copy)] pub struct Out<T>(T); #[kernel] pub unsafe fn k(_o: Out<f32>) {}",
            "give a type of your own another name",
        ),
        (
            "#[derive(Clone, Copy)] #[repr(align(32))] pub struct Wide(u8);
            #[kernel] pub unsafe fn k(_w: Wide) {}",
            "aligned to 16 bytes at most",
        ),
        (
            "#[address_space(shared)] static mut SUMS: [f32; 4] = [0.0; 4];
            #[kernel] pub unsafe fn k(out: *mut f32) { *out = SUMS[1] }",
            "`SUMS` has an initial value",
        ),
        (
            "#[kernel] pub unsafe fn k(x: &[f32]) {\n *(x.as_ptr() as *mut f32).add(1) = 1.0 }",
            "my kernel.rs:2 writes through `x: &[f32]`",
        ),
        (
            "struct View(*mut u32); impl View { #[inline(never)] unsafe fn bump(self) { cuda_ext::atomic::add(self.0, 1); } }
            #[kernel] pub unsafe fn k(_n: u32, x: &[u32; 4]) { View((x.as_ptr() as usize + 4) as *mut u32).bump() }",
            "writes through `x: &[u32; 4]`",
        ),
        (
            "#[kernel] pub unsafe fn k(x: &[u8]) { x.as_ptr().cast_mut().write_bytes(0, x.len()) }",
            "writes through `x: &[u8]`",
        ),
        (
            "static TABLE: [u32; 4] = [1, 2, 3, 4];
            #[kernel] pub unsafe fn k(i: usize) { *TABLE.as_ptr().cast_mut().add(i) = 0 }",
            "writes to `TABLE`",
        ),
    ];
    for (source, expected) in cases {
        let error = try_compile(source).expect_err(source);
        assert_has(&error.to_string(), &[expected], &[]);
        assert_eq!(error.exit_status(), 2);
    }
}

#[test]
fn unusable_files_are_named_and_nothing_is_overwritten() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    fs::write(path("utf16.rs"), b"\xff\xfef\0n\0").unwrap();
    fs::write(path("broken.rs"), "fn").unwrap();
    fs::write(path("old.ptx"), "old").unwrap();
    let cases = [
        ("absent.rs", "old.ptx", "cannot read"),
        ("utf16.rs", "old.ptx", "save it as UTF-8"),
        ("old.ptx", "old.ptx", "not a Rust source file"),
        ("broken.rs", "broken.rs", "must be a .ptx file"),
        ("broken.rs", "old.ptx", "could not compile"),
    ];
    for (input, output, expected) in cases {
        let error = PtxBuilder::new(path(input))
            .copy_to(path(output))
            .build()
            .unwrap_err();
        assert_has(&error.to_string(), &[expected], &[]);
    }
    assert_eq!(fs::read_to_string(path("old.ptx")).unwrap(), "old");
    assert_eq!(fs::read_to_string(path("broken.rs")).unwrap(), "fn");
}

#[test]
fn ptx_is_ascii_whatever_the_path_and_the_names() {
    let folder = tempfile::TempDir::with_prefix("José's \"own\" ").unwrap();
    let source = folder.path().join("k.rs");
    let text = "#[cuda_std::kernel] pub unsafe fn k(größe: *mut u32) { *größe = 1 }";
    fs::write(&source, text).unwrap();
    let ptx = fs::read_to_string(&PtxBuilder::new(source).build().unwrap()[0]).unwrap();
    assert!(ptx.is_ascii(), "{ptx}");
    assert_has(&ptx, &[r"Jos\303\251's \042own\042 "], &[]);
}

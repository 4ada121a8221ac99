//! A signature's comment has the layout that rustc chose.

use crate::{assert_has, compile};

#[test]
fn each_kind_of_parameter_is_described() {
    let ptx = compile(
        "#[derive(Clone, Copy)] #[repr(C)] pub struct Inner { a: u8, b: f64 }
        #[derive(Clone, Copy)] #[repr(C)] pub struct Outer(u16, [Inner; 2]);
        #[derive(Clone, Copy)] pub struct Loose { a: u8, b: u32 }
        #[derive(Clone, Copy)] #[repr(i8)] pub enum Mode { Off = -1, On = 4 }
        #[derive(Clone, Copy)] #[repr(C)] pub struct Link { data: *mut f32, next: *const Link }
        #[allow(unused)] #[kernel] pub unsafe fn k(
            outer: &[Outer], loose: Loose, mode: Mode, link: Link, maybe: Option<f32>,
            bins: &[core::sync::atomic::AtomicU32], wide: *const [u8], out: *mut cuda_ext::Float4,
        ) {}",
    );
    let expected = [
        "outer: slice {0: u16 at 0, 1: [{a: u8 at 0, b: f64 at 8} size 16 align 8; 2] at 8} size 40 align 8\n",
        "loose: value {a: u8 at 4, b: u32 at 0} size 8 align 4\n",
        "mode: value enum i8 {Off = -1, On = 4} size 1 align 1\n",
        "link: value {data: *mut f32 at 0, next: *const {data: *mut _ at 0, next: *const _ at 8} size 16",
        "maybe: value opaque size 8 align 4\n",
        "bins: slice u32 size 4 align 4\n",
        "wide: value {data_ptr: *const u8 at 0, length: usize at 8} size 16 align 8\n",
        "out: output {x: f32 at 0, y: f32 at 4, z: f32 at 8, w: f32 at 12} size 16 align 16\n",
    ];
    assert_has(&ptx, &expected, &[]);
}

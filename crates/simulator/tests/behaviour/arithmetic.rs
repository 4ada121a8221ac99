//! Corners of arithmetic in which a GPU's answer is not the obvious one. Each value is a Hopper card's.

use crate::{check, kernel};

#[track_caller]
fn gives(body: &str, expected: u32) {
    check(&kernel("", body), 1, 1, |_| expected);
}

#[test]
fn a_subtraction_leaves_a_carry_when_it_does_not_borrow() {
    gives("sub.cc.s32 %r0, -2, 1; madc.lo.s32 %v, 0, 0xfff, 0;", 1);
    gives("sub.cc.s32 %r0, 1, 2; addc.s32 %v, 0, 0;", 0);
    gives("add.cc.u32 %r0, -1, 1; subc.u32 %v, 7, 2;", 5);
    gives("sub.cc.u32 %r0, 1, 2; subc.u32 %v, 7, 2;", 4);
}

#[test]
fn ftz_flushes_what_only_a_subnormal_step_would_round_up() {
    let (zero, least_normal) = (0, 0x0080_0000);
    for (body, expected) in [
        ("mul.rp.ftz.f32 %v, 0f00800002, 0f3F7FFFFB;", zero),
        ("mul.rp.f32 %v, 0f00800002, 0f3F7FFFFB;", least_normal),
        ("mul.rp.ftz.f32 %v, 0f00800001, 0f3F7FFFFE;", least_normal),
        ("div.rp.ftz.f32 %v, 0f00800001, 0f3F800002;", zero),
        ("rcp.rp.ftz.f32 %v, 0f7E800001;", zero),
        (
            "fma.rp.ftz.f32 %v, 0f80800002, 0f337FFFFD, 0f00800000;",
            zero,
        ),
        ("cvt.rp.ftz.f32.f64 %v, 0d380FFFFFE0000000;", zero),
        (
            "mov.b32 %r0, 0x8400; mov.b32 %r1, 0xbbff; mul.rn.ftz.f16x2 %v, %r0, %r1;",
            zero,
        ),
    ] {
        gives(body, expected);
    }
}

#[test]
fn the_quick_f64_reciprocals_take_a_nan_with_an_empty_upper_word_for_infinity() {
    for name in ["rcp", "rsqrt"] {
        let body =
            format!("{name}.approx.ftz.f64 %d0, 0d7FF0000000000002; mov.b64 {{_, %v}}, %d0;");
        gives(&body, 0);
    }
}

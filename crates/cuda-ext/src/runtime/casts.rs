//! Float-to-integer `as` casts. The link step calls these in place of LLVM's own.
//!
//! Rust's casts saturate, which LLVM spells out with comparisons. PTX's `cvt` saturates by itself.
//! It also turns NaN into 0, as Rust does, unless either type is 64 bits wide.

/// Defines a cast through one `cvt.rzi`, whose result is then adjusted.
macro_rules! cast {
    ($($symbol:ident($from:ty) -> $to:ty = $cvt:literal -> $wide:ty, $adjust:expr;)*) => {$(
        #[unsafe(no_mangle)]
        fn $symbol(value: $from) -> $to {
            unsafe extern "C" {
                #[link_name = $cvt]
                safe fn cvt(value: $from) -> $wide;
            }
            let adjust: fn($from, $wide) -> $to = $adjust;
            adjust(value, cvt(value))
        }
    )*};
}

cast! {
    __cuda_ext_f32_as_i32(f32) -> i32 = "llvm.nvvm.f2i.rz" -> i32, |_, n| n;
    __cuda_ext_f32_as_u32(f32) -> u32 = "llvm.nvvm.f2ui.rz" -> u32, |_, n| n;
    __cuda_ext_f32_as_u16(f32) -> u16 = "llvm.nvvm.f2ui.rz" -> u32, |_, n| n.min(0xffff) as u16;
    __cuda_ext_f32_as_u8(f32) -> u8 = "llvm.nvvm.f2ui.rz" -> u32, |_, n| n.min(0xff) as u8;
    __cuda_ext_f32_as_i64(f32) -> i64 = "llvm.nvvm.f2ll.rz" -> i64, |x, n| zero_if(x.is_nan(), n);
    __cuda_ext_f32_as_u64(f32) -> u64 = "llvm.nvvm.f2ull.rz" -> u64, |x, n| zero_if(x.is_nan(), n);
    __cuda_ext_f64_as_i32(f64) -> i32 = "llvm.nvvm.d2i.rz" -> i32, |x, n| zero_if(x.is_nan(), n);
    __cuda_ext_f64_as_u32(f64) -> u32 = "llvm.nvvm.d2ui.rz" -> u32, |x, n| zero_if(x.is_nan(), n);
    __cuda_ext_f64_as_i64(f64) -> i64 = "llvm.nvvm.d2ll.rz" -> i64, |x, n| zero_if(x.is_nan(), n);
    __cuda_ext_f64_as_u64(f64) -> u64 = "llvm.nvvm.d2ull.rz" -> u64, |x, n| zero_if(x.is_nan(), n);
}

// PTX has no `cvt` to 128 bits, so these convert each half. Every step is exact.

#[unsafe(export_name = "__cuda_ext_f64_as_u128")]
fn f64_as_u128(value: f64) -> u128 {
    const HALF: f64 = (1u128 << 64) as f64;
    if value >= HALF * HALF {
        return u128::MAX;
    }
    let high = (value / HALF) as u64;
    let low = (value - high as f64 * HALF) as u64;
    u128::from(high) << 64 | u128::from(low)
}

#[unsafe(export_name = "__cuda_ext_f64_as_i128")]
fn f64_as_i128(value: f64) -> i128 {
    let magnitude = f64_as_u128(value.abs());
    if value < 0.0 {
        0i128.saturating_sub_unsigned(magnitude)
    } else {
        0i128.saturating_add_unsigned(magnitude)
    }
}

#[unsafe(export_name = "__cuda_ext_f32_as_u128")]
fn f32_as_u128(value: f32) -> u128 {
    f64_as_u128(value.into())
}

#[unsafe(export_name = "__cuda_ext_f32_as_i128")]
fn f32_as_i128(value: f32) -> i128 {
    f64_as_i128(value.into())
}

fn zero_if<T: Default>(condition: bool, value: T) -> T {
    if condition { T::default() } else { value }
}

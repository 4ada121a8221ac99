//! Approximate `f32` math, in one to three instructions each: CUDA C's `__sinf` and its kin.
//!
//! Subnormal arguments and results may count as 0. On the host these are the accurate functions.

macro_rules! approximations {
    ($($(#[$doc:meta])* $name:ident($($x:ident),*) = $function:literal, $accurate:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name($($x: f32),*) -> f32 {
            #[cfg(target_os = "cuda")]
            // SAFETY: it is arithmetic, defined for every argument.
            unsafe { call!($function, ($($x: f32),*) -> f32) }
            #[cfg(not(target_os = "cuda"))]
            { $accurate }
        }
    )*};
}

approximations! {
    /// The sine. Its error is absolute, and grows outside −π to π.
    sin(x) = "__nv_fast_sinf", x.sin();
    /// The cosine. Its error is absolute, and grows outside −π to π.
    cos(x) = "__nv_fast_cosf", x.cos();
    /// The tangent, as [`sin`] over [`cos`].
    tan(x) = "__nv_fast_tanf", x.tan();
    /// e to the power `x`. Its error grows with `x`.
    exp(x) = "__nv_fast_expf", x.exp();
    /// 2 to the power `x`.
    exp2(x) = "llvm.nvvm.ex2.approx.ftz.f", x.exp2();
    /// 10 to the power `x`.
    exp10(x) = "__nv_fast_exp10f", 10f32.powf(x);
    /// The natural logarithm. Near 1 its error is absolute.
    ln(x) = "__nv_fast_logf", x.ln();
    /// The logarithm to base 2.
    log2(x) = "__nv_fast_log2f", x.log2();
    /// The logarithm to base 10.
    log10(x) = "__nv_fast_log10f", x.log10();
    /// `x` to the power `y`, as `exp2(y * log2(x))`, so NaN for a negative `x`.
    pow(x, y) = "__nv_fast_powf", x.powf(y);
    /// `x / y`, but 0 if `y` is above 2¹²⁶ in size.
    divide(x, y) = "__nv_fast_fdividef", x / y;
    /// `1 / x`.
    recip(x) = "llvm.nvvm.rcp.approx.ftz.f", x.recip();
    /// The square root.
    sqrt(x) = "llvm.nvvm.sqrt.approx.ftz.f", x.sqrt();
    /// One over the square root.
    rsqrt(x) = "llvm.nvvm.rsqrt.approx.ftz.f", x.sqrt().recip();
}

//! The functions of the `libm` crate that libdevice has only in another shape. The link step calls
//! these in their place.

use cuda_std::GpuFloat;

#[unsafe(export_name = "__cuda_ext_sincosf")]
fn sincosf(angle: f32) -> (f32, f32) {
    (GpuFloat::sin(angle), GpuFloat::cos(angle))
}

#[unsafe(export_name = "__cuda_ext_sincos")]
fn sincos(angle: f64) -> (f64, f64) {
    (GpuFloat::sin(angle), GpuFloat::cos(angle))
}

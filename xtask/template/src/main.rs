//! The host's side: copy in, launch, copy back, and compare with the CPU.

use std::process::ExitCode;

use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use launch::launch;

const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx"));

/// No multiple of `BLOCK`, so that the kernel's guard is put to the test.
const N: usize = 1000;
const BLOCK: usize = 256;

fn main() -> launch::Result<ExitCode> {
    let a = 2.5;
    let x: Vec<f32> = (0..N).map(|i| i as f32).collect();
    let y: Vec<f32> = (0..N).map(|i| (N - i) as f32).collect();

    let out = saxpy_on_device(a, &x, &y)?;

    for (i, &actual) in out.iter().enumerate() {
        let expected = a * x[i] + y[i];
        if !is_close(actual, expected) {
            eprintln!("Wrong: element {i} should be {expected}, but is {actual}.");
            return Ok(ExitCode::FAILURE);
        }
    }
    println!("Verified: all {N} elements agree with the CPU's.");
    Ok(ExitCode::SUCCESS)
}

fn saxpy_on_device(a: f32, x: &[f32], y: &[f32]) -> launch::Result<Vec<f32>> {
    let _context = cust::quick_init()?;
    let module = Module::from_ptx(PTX, &[])?;
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;

    let x = DeviceBuffer::from_slice(x)?;
    let y = DeviceBuffer::from_slice(y)?;
    // An element that the kernel misses stays NaN, which is close to nothing.
    let out = DeviceBuffer::from_slice(&vec![f32::NAN; x.len()])?;

    let (grid, block) = (x.len().div_ceil(BLOCK) as u32, BLOCK as u32);
    // SAFETY: the launch is one-dimensional, and `out` is a buffer of its own.
    unsafe { launch!(module.saxpy<<<grid, block, 0, stream>>>(a, &x, &y, &out))? };
    stream.synchronize()?;
    Ok(out.as_host_vec()?)
}

/// The device rounds `a * x + y` once where the CPU rounds twice, so the last bits may differ.
fn is_close(actual: f32, expected: f32) -> bool {
    (actual - expected).abs() <= 1e-6 * expected.abs()
}

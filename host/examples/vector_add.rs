//! A whole CUDA program: `cargo run -p host --example vector_add`.
//!
//! Its kernel is `vector_add_guarded`, in `kernels/src/vector_add.rs`.

use std::process::ExitCode;

use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use launch::{Result, launch};

/// The kernel, compiled by `cargo xtask build-ptx`.
const PTX: &str = include_str!("../../kernels/ptx/vector_add.ptx");

const N: usize = 10_000;
const BLOCK: u32 = 256;

fn add(a: &[f32], b: &[f32]) -> Result<Vec<f32>> {
    // Open the device, load the kernel, and make a queue for work.
    let _context = cust::quick_init()?;
    let module = Module::from_ptx(PTX, &[])?;
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;

    // Allocate on the device, and copy the inputs there.
    let (a, b) = (DeviceBuffer::from_slice(a)?, DeviceBuffer::from_slice(b)?);
    // SAFETY: the kernel writes every element before the host reads any.
    let c = unsafe { DeviceBuffer::<f32>::uninitialized(a.len())? };

    // Launch a thread for each element, in whole blocks.
    let blocks = (a.len() as u32).div_ceil(BLOCK);
    // SAFETY: `c` is as long as `a`, and each thread writes its own element.
    unsafe { launch!(module.vector_add_guarded<<<blocks, BLOCK, 0, stream>>>(&a, &b, &c))? };

    // Wait, and copy the result back. The buffers are freed as they go out of scope.
    stream.synchronize()?;
    Ok(c.as_host_vec()?)
}

pub fn main() -> Result<ExitCode> {
    let a: Vec<f32> = (0..N).map(|i| i as f32).collect();
    let b: Vec<f32> = (0..N).map(|i| (2 * i + 1) as f32).collect();
    let c = add(&a, &b)?;

    // Verify. NaN equals nothing, so it fails too.
    if let Some(i) = (0..N).find(|&i| c[i] != a[i] + b[i]) {
        eprintln!("wrong: c[{i}] is {}, not {}", c[i], a[i] + b[i]);
        return Ok(ExitCode::FAILURE);
    }
    println!("c = [{}, {}, ..., {}]: verified", c[0], c[1], c[N - 1]);
    Ok(ExitCode::SUCCESS)
}

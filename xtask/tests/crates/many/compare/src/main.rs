//! Runs the kernels in the PTX file that is its argument, and compares their answers with the CPU's.

use std::fmt::Debug;
use std::{env, fs};

use cust::memory::DeviceCopy;
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use launch::{Result, launch};
use many_kernels as cpu;
use shared::Particle;

const COUNT: u32 = 70;
const BLOCK: u32 = 32;
const GRID: u32 = COUNT.div_ceil(BLOCK);

trait Answer: DeviceCopy + Debug + Default {
    /// A value that does not agree with this one.
    fn spoilt(self) -> Self;
    fn agrees_with(self, expected: Self) -> bool;
}

impl Answer for f32 {
    fn spoilt(self) -> Self {
        f32::NAN
    }

    fn agrees_with(self, expected: Self) -> bool {
        (self - expected).abs() <= 1e-5 * expected.abs().max(1.0)
    }
}

impl Answer for u32 {
    fn spoilt(self) -> Self {
        !self
    }

    fn agrees_with(self, expected: Self) -> bool {
        self == expected
    }
}

fn main() -> Result<()> {
    let file = env::args_os().nth(1).expect("the argument is a PTX file");
    let ptx = fs::read_to_string(file).expect("the PTX file can be read");
    let _context = cust::quick_init()?;
    let module = Module::from_ptx(ptx, &[])?;
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;

    macro_rules! check {
        ($kernel:ident, $on_cpu:expr, $($argument:expr),*) => {
            let expected: Vec<_> = (0..COUNT).map($on_cpu).collect();
            let spoilt: Vec<_> = expected.iter().map(|answer| answer.spoilt()).collect();
            let out = DeviceBuffer::from_slice(&spoilt)?;
            // SAFETY: the launch is one-dimensional, and every buffer has `COUNT` elements.
            unsafe {
                launch!(module.$kernel<<<GRID, BLOCK, 0, stream>>>($($argument,)* out.as_device_ptr()))?;
            }
            stream.synchronize()?;
            compare(stringify!($kernel), &out.as_host_vec()?, &expected);
        };
    }
    check!(use_glam, cpu::with_glam, COUNT);
    check!(use_libm, cpu::with_libm, COUNT);
    check!(use_num_complex, cpu::with_num_complex, COUNT);
    check!(use_half, cpu::with_half, COUNT);
    check!(use_sha2, cpu::with_sha2, COUNT);
    check!(use_rand_xoshiro, cpu::with_rand_xoshiro, COUNT);

    let particles = DeviceBuffer::from_slice(&(0..COUNT).map(particle).collect::<Vec<_>>())?;
    let origin = particle(5);
    let energy = |i| particle(i).energy() - shared::square!(origin.speed);
    check!(
        use_shared,
        energy,
        particles.as_device_ptr(),
        particles.len(),
        origin
    );

    println!("Verified: every kernel agrees with the CPU.");
    Ok(())
}

fn particle(i: u32) -> Particle {
    Particle {
        kind: (i % 4) as u8,
        height: i as f32,
        speed: 0.25 * i as f32,
    }
}

fn compare<T: Answer>(kernel: &str, actual: &[T], expected: &[T]) {
    for (i, (&actual, &expected)) in actual.iter().zip(expected).enumerate() {
        assert!(
            actual.agrees_with(expected),
            "{kernel}: element {i} should be {expected:?}, but is {actual:?}"
        );
    }
}

//! What do accurate functions cost, and what do fast ones get wrong?

use std::fmt::Debug;

use bytemuck::Pod;
use clap::{Args, ValueEnum};
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use kernels::fast_math::{Function, REPEATS};
use launch::launch;

use crate::poison::{poison, poisoned};
use crate::verify::Verdict;
use crate::{Lab, Lesson, Result, Size, input, verify};

const PTX: &str = include_str!("../../../kernels/ptx/fast_math.ptx");

const BLOCK: u32 = 256;
const FUNCTIONS: [(Function, &str); 3] = [
    (Function::Sine, "sine"),
    (Function::Power, "power"),
    (Function::Division, "division"),
];

#[derive(Args)]
pub struct FastMath {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// The usual f32 functions
    Accurate,
    /// The hardware's approximations
    Approximate,
    /// The usual f64 functions
    Double,
}

impl Lesson for FastMath {
    const NAME: &str = "fast-math";
    const QUESTION: &str = "What do accurate functions cost, and what do fast ones get wrong?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 22,
        sim: 1 << 12,
    };
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        lab.require_memory(n * (3 * size_of::<f32>() + 3 * size_of::<f64>()))?;
        // An element costs a variant as much as 50,000 simple instructions.
        lab.require_time(&[n, 50_000], "a smaller --size")?;
        // From 0.5 to 3, where none of the results is near zero.
        let [x, y] = [1, 2].map(|seed| -> Vec<f32> {
            input::floats(n, seed)
                .iter()
                .map(|value| 1.75 + 1.25 * value)
                .collect()
        });
        let expected =
            lab.reference(|| FUNCTIONS.map(|(function, _)| evaluate_on_cpu(function, &x, &y)));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;

        // Allocate, and copy the inputs to the device.
        let (x_device, y_device) = (DeviceBuffer::from_slice(&x)?, DeviceBuffer::from_slice(&y)?);
        let (x, y) = (x_device.as_device_ptr(), y_device.as_device_ptr());
        let (mut singles, mut doubles) = (poisoned::<f32>(n)?, poisoned::<f64>(n)?);
        let grid = (n as u32).div_ceil(BLOCK);

        for variant in lab.variants() {
            let kernel = module.get_function(match variant {
                Variant::Accurate => "fast_math_accurate",
                Variant::Approximate => "fast_math_approximate",
                Variant::Double => "fast_math_double",
            })?;
            for step in lab.steps(FUNCTIONS.len()) {
                let (function, name) = FUNCTIONS[step];
                poison(&mut singles)?;
                poison(&mut doubles)?;

                // Launch.
                // SAFETY: the buffers are separate, and all hold `n` elements.
                let time = lab.time(&stream, || unsafe {
                    if variant == Variant::Double {
                        launch!(kernel<<<grid, BLOCK, 0, stream>>>(function, x, n, y, n, doubles.as_device_ptr(), 0_f64))
                    } else {
                        launch!(kernel<<<grid, BLOCK, 0, stream>>>(function, x, n, y, n, singles.as_device_ptr(), 0_f32))
                    }
                })?;

                // Copy back and verify.
                let allowed = allowed_ulp(variant, function);
                let (verdict, worst) = if variant == Variant::Double {
                    within_ulp(
                        &doubles.as_host_vec()?,
                        &expected[step],
                        f64::EPSILON,
                        allowed,
                    )
                } else {
                    within_ulp(
                        &singles.as_host_vec()?,
                        &expected[step],
                        f32::EPSILON.into(),
                        allowed,
                    )
                };
                let evaluations = n as f64 * f64::from(REPEATS);
                // The simulator's approximations are more accurate than the hardware's.
                lab.record(variant, time, verdict)
                    .case(name)
                    .gpu_column(
                        "billions/s",
                        format!("{:.0}", evaluations / time.seconds() / 1e9),
                    )
                    .gpu_column("worst ULP", format!("{worst:.1}"))
                    .column("allowed ULP", allowed);
            }
        }

        lab.remark(format!(
            "A ULP is the gap between neighbouring numbers at the result: about 1e-7 of it in f32, \
             and 2e-16 in f64. The device evaluates each function {REPEATS} times, and the CPU once."
        ));
        lab.remark_on_times(
            "The approximations give up a few bits for several times the speed. Take them one call \
             at a time, where you know the range of the argument.",
            "docs/course/5-performance.md",
        );
        Ok(())
    }
}

fn evaluate_on_cpu(function: Function, x: &[f32], y: &[f32]) -> Vec<f64> {
    let evaluate = |(&x, &y): (&f32, &f32)| match function {
        Function::Sine => f64::from(x).sin(),
        Function::Power => f64::from(x).powf(y.into()),
        Function::Division => f64::from(x) / f64::from(y),
    };
    x.iter().zip(y).map(evaluate).collect()
}

/// The error bounds of the CUDA C++ Programming Guide, for these inputs. They are counted from the
/// correctly rounded result, so each has a little added for that rounding.
fn allowed_ulp(variant: Variant, function: Function) -> f64 {
    match (variant, function) {
        (Variant::Approximate, Function::Sine | Function::Power) => 32.0,
        (Variant::Approximate, Function::Division) => 2.5,
        (_, Function::Division) => 0.5,
        (Variant::Accurate, Function::Power) => 4.5,
        _ => 3.0,
    }
}

/// Also gives the largest error. `epsilon` is the ULP of `T` at 1.
fn within_ulp<T: Pod + Debug + Into<f64>>(
    actual: &[T],
    expected: &[f64],
    epsilon: f64,
    allowed: f64,
) -> (Verdict, f64) {
    let mut worst = 0_f64;
    let verdict = verify::by_rule(actual, expected, |_, actual, expected| {
        let ulp = expected.abs().log2().floor().exp2() * epsilon;
        let error = (actual.into() - expected).abs() / ulp;
        worst = worst.max(error);
        error <= allowed
    });
    (verdict, worst)
}

#[cfg(test)]
mod tests {
    use super::within_ulp;

    #[test]
    fn errors_are_counted_in_gaps_between_numbers_and_nan_fails() {
        let judge = |actual: f32| within_ulp(&[actual], &[3.0], f32::EPSILON.into(), 1.5);
        let (one_off, two_off) = (judge(3_f32.next_up()), judge(3_f32.next_up().next_up()));
        assert_eq!((one_off.0.is_right(), one_off.1), (true, 1.0));
        assert_eq!((two_off.0.is_right(), two_off.1), (false, 2.0));
        assert!(!judge(f32::NAN).0.is_right());
    }
}

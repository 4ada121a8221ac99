//! When can shared memory serve a whole warp at once?

use std::collections::BTreeSet;

use clap::{Args, ValueEnum};
use cust::prelude::{CopyDestination, DeviceBuffer, Module, Stream, StreamFlags};
use kernels::banks::{BANKS, LONGEST_STRIDE, MULTIPLIER, READS, WORDS};
use launch::launch;

use crate::poison::{poison, poisoned};
use crate::{Counter, Lab, Lesson, Result, Size, format, input, parse, verify};

const PTX: &str = include_str!("../../../kernels/ptx/banks.ptx");

const BLOCK: u32 = 256;
const STRIDES: [usize; 7] = [1, 2, 3, 4, 8, 16, 32];

#[derive(Args)]
pub struct Banks {
    /// One stride for the strided variant, in words [default: several]
    #[arg(long, value_parser = parse::count(0..=LONGEST_STRIDE))]
    stride: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// Neighbouring lanes read words a stride apart
    Strided,
    /// Every lane reads the same word
    Broadcast,
    /// A warp reads a column of a 32×32 tile
    Column,
    /// The same, with rows padded to 33 words
    Padded,
}

impl Lesson for Banks {
    const NAME: &str = "banks";
    const QUESTION: &str = "When can shared memory serve a whole warp at once?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 20,
        sim: 1 << 15,
    };
    const COUNTERS: &[Counter] = &[Counter::Passes, Counter::BankConflicts];
    const EXAMPLE: Option<&str> = Some("--variant strided --stride 2");
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        lab.require_memory((n + WORDS) * size_of::<u32>())?;
        // An element costs a variant as much as 40,000 simple instructions.
        lab.require_time(&[n, 40_000], "a smaller --size")?;
        let table = input::words(WORDS, 1);

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        let grid = (n as u32).div_ceil(BLOCK);

        // Allocate, and copy the table to the device.
        let table_device = DeviceBuffer::from_slice(&table)?;
        let mut checksums_device = poisoned::<u32>(n)?;
        let mut checksums = vec![0; n];

        for variant in lab.variants() {
            // A stride is how far apart, in shared memory, the words of neighbouring lanes are.
            let (kernel, strides) = match variant {
                Variant::Strided if self.stride.is_some() => {
                    ("banks_strided", self.stride.as_slice())
                }
                Variant::Strided => ("banks_strided", &STRIDES[..]),
                Variant::Broadcast => ("banks_strided", &[0][..]),
                Variant::Column => ("banks_column", &[BANKS][..]),
                Variant::Padded => ("banks_padded", &[BANKS + 1][..]),
            };
            let kernel = module.get_function(kernel)?;
            let is_tile = matches!(variant, Variant::Column | Variant::Padded);

            for stride in lab.steps(strides.len()).map(|step| strides[step]) {
                let expected = lab.reference(|| {
                    if is_tile {
                        checksums_on_cpu(n, |lane, step| table[lane * BANKS + step % BANKS])
                    } else {
                        checksums_on_cpu(n, |lane, step| table[lane * stride + step])
                    }
                });
                poison(&mut checksums_device)?;

                // Launch.
                let (words, output) = (
                    table_device.as_device_ptr(),
                    checksums_device.as_device_ptr(),
                );
                // SAFETY: the output is an allocation of its own, of `n` values, and no stride
                // that is passed is too long.
                let time = lab.time(&stream, || unsafe {
                    if is_tile {
                        launch!(kernel<<<grid, BLOCK, 0, stream>>>(words, WORDS, n, output))
                    } else {
                        launch!(kernel<<<grid, BLOCK, 0, stream>>>(words, WORDS, stride, n, output))
                    }
                })?;

                // Copy back, and verify.
                checksums_device.copy_to(&mut checksums)?;
                let rate = (n * READS * size_of::<u32>()) as f64 / time.seconds();
                lab.record(variant, time, verify::exact(&checksums, &expected))
                    .case(format!("stride {stride}"))
                    .gpu_column("passes", passes(stride))
                    .gpu_column("shared GB/s", format::measurement(rate / 1e9));
            }
        }

        lab.remark(
            "Passes are the most words that a warp wants from any one bank, and each after the \
             first is a conflict. An odd stride needs one pass, and so does a broadcast. The \
             CPU's time is for all the rows together.",
        );
        lab.remark_on_times(
            "Time follows the passes. Column and padded give the same checksums from the same \
             number of loads, and differ only by one unused word in each row.",
            "docs/course/4-memory.md",
        );
        Ok(())
    }
}

fn checksums_on_cpu(n: usize, word: impl Fn(usize, usize) -> u32) -> Vec<u32> {
    let checksum = |i: usize| {
        (0..READS).fold(i as u32, |sum, step| {
            sum.wrapping_mul(MULTIPLIER)
                .wrapping_add(word(i % BANKS, step))
        })
    };
    (0..n).map(checksum).collect()
}

/// How many different words the busiest bank must deliver to a warp. The simulator counts
/// this itself, but a GPU does not say.
fn passes(stride: usize) -> usize {
    let words: BTreeSet<usize> = (0..BANKS).map(|lane| lane * stride).collect();
    let in_bank = |bank| words.iter().filter(|&word| word % BANKS == bank).count();
    (0..BANKS).map(in_bank).fold(0, usize::max)
}

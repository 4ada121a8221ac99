//! What does it cost when neighbouring threads are not neighbours in memory?

use std::collections::BTreeSet;

use clap::{Args, ValueEnum};
use cust::prelude::{CopyDestination, DeviceBuffer, Module, Stream, StreamFlags};
use kernels::coalescing::Particle;
use launch::launch;

use crate::poison::{poison, poisoned};
use crate::{Counter, Lab, Lesson, Result, Size, input, verify};

const PTX: &str = include_str!("../../../kernels/ptx/coalescing.ptx");

const BLOCK: u32 = 256;
const WARP: usize = 32;
/// A sector is 32 bytes.
const WORDS_PER_SECTOR: usize = 8;
const WORDS_PER_PARTICLE: usize = size_of::<Particle>() / size_of::<f32>();

const STRIDES: [usize; 5] = [2, 4, 8, 16, 32];
/// One word, and one whole sector.
const OFFSETS: [usize; 2] = [1, WORDS_PER_SECTOR];

#[derive(Args)]
pub struct Coalescing {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// Thread i copies element i
    Unit,
    /// Thread i reads element i × stride
    Strided,
    /// Thread i reads element i + offset
    Misaligned,
    /// Read from shuffled places, and write in order
    Gather,
    /// Read in order, and write to shuffled places
    Scatter,
    /// Read two fields of four, from an array of structs
    Structs,
    /// Read the same two, from a struct of arrays
    Arrays,
}

impl Lesson for Coalescing {
    const NAME: &str = "coalescing";
    const QUESTION: &str =
        "What does it cost when neighbouring threads are not neighbours in memory?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 25,
        sim: 1 << 19,
    };
    const COUNTERS: &[Counter] = &[Counter::Sectors, Counter::ExcessSectors];
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        // The particles, three more inputs, and the output.
        lab.require_memory(n * (WORDS_PER_PARTICLE + 4) * size_of::<f32>())?;
        let data = Data::new(n);

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        let grid = (n as u32).div_ceil(BLOCK);

        // Allocate, and copy the inputs to the device.
        let values_device = DeviceBuffer::from_slice(&data.values)?;
        let speeds_device = DeviceBuffer::from_slice(&data.speeds)?;
        let places_device = DeviceBuffer::from_slice(&data.places)?;
        let particles_device = DeviceBuffer::from_slice(&data.particles)?;
        let mut output_device = poisoned::<f32>(n)?;
        let (mut output, mut expected) = (vec![0.0; n], vec![f32::NAN; n]);

        let (values, speeds) = (values_device.as_device_ptr(), speeds_device.as_device_ptr());
        let (places, particles) = (
            places_device.as_device_ptr(),
            particles_device.as_device_ptr(),
        );
        let out = output_device.as_device_ptr();

        for variant in lab.variants() {
            // A gap is a stride or an offset. `words` is how many a thread needs to read and write.
            let (kernel, gaps, words): (_, &[usize], _) = match variant {
                Variant::Unit => ("coalescing_unit", &[0], 2),
                Variant::Strided => ("coalescing_strided", &STRIDES, 2),
                Variant::Misaligned => ("coalescing_misaligned", &OFFSETS, 2),
                Variant::Gather => ("coalescing_gather", &[0], 3),
                Variant::Scatter => ("coalescing_scatter", &[0], 3),
                Variant::Structs => ("coalescing_structs", &[0], 3),
                Variant::Arrays => ("coalescing_arrays", &[0], 3),
            };
            let kernel = module.get_function(kernel)?;

            for gap in lab.steps(gaps.len()).map(|step| gaps[step]) {
                lab.reference(|| data.on_cpu(variant, gap, &mut expected));
                poison(&mut output_device)?;

                // Launch.
                // SAFETY: the buffers are separate allocations of at least `n` elements, `values`
                // has room for any offset, and `places` holds each index below `n` once.
                let time = lab.time(&stream, || unsafe {
                    match variant {
                        Variant::Unit => {
                            launch!(kernel<<<grid, BLOCK, 0, stream>>>(values, n, out))
                        }
                        Variant::Strided => {
                            launch!(kernel<<<grid, BLOCK, 0, stream>>>(values, n, gap, out))
                        }
                        Variant::Misaligned => {
                            launch!(kernel<<<grid, BLOCK, 0, stream>>>(values, n + gap, gap, out))
                        }
                        Variant::Gather | Variant::Scatter => {
                            launch!(kernel<<<grid, BLOCK, 0, stream>>>(values, n, places, n, out))
                        }
                        Variant::Structs => {
                            launch!(kernel<<<grid, BLOCK, 0, stream>>>(particles, n, out))
                        }
                        Variant::Arrays => {
                            launch!(kernel<<<grid, BLOCK, 0, stream>>>(values, n, speeds, n, out))
                        }
                    }
                })?;

                // Copy back, and verify.
                output_device.copy_to(&mut output)?;
                let row = lab
                    .record(variant, time, verify::exact(&output, &expected))
                    .bytes(n * words * size_of::<f32>())
                    .gpu_column("sectors", data.sectors(variant, gap));
                match variant {
                    Variant::Strided => row.case(format!("stride {gap}")),
                    Variant::Misaligned => row.case(format!("offset {gap}")),
                    _ => row,
                };
            }
        }

        lab.remark(
            "Sectors are how many pieces of 32 bytes a warp touches in its most scattered load or \
             store. A full warp needs 4, and any more are excess. The CPU's time is for all the \
             rows together.",
        );
        lab.remark_on_times(
            "The rates count only the bytes that were wanted. Long strides and shuffled places \
             waste most of the memory's bandwidth. Misalignment, which old textbooks warn against, \
             now costs almost nothing: the cache keeps the extra sector for the next warp.",
            "docs/course/4-memory.md",
        );
        Ok(())
    }
}

/// The inputs of all the variants.
struct Data {
    /// What is copied, with a sector to spare for the offsets. These are also the masses.
    values: Vec<f32>,
    speeds: Vec<f32>,
    /// Every index once, shuffled.
    places: Vec<u32>,
    /// The same masses and speeds, as structs.
    particles: Vec<Particle>,
}

impl Data {
    fn new(n: usize) -> Self {
        let (values, speeds) = (input::floats(n + WORDS_PER_SECTOR, 1), input::floats(n, 2));
        let mut places: Vec<u32> = (0..n as u32).collect();
        for (i, random) in input::words(n, 3).into_iter().enumerate() {
            places.swap(i, random as usize % (i + 1));
        }
        let particle = |i: usize| Particle {
            x: i as f32,
            y: -(i as f32),
            speed: speeds[i],
            mass: values[i],
        };
        let particles = (0..n).map(particle).collect();
        Self {
            values,
            speeds,
            places,
            particles,
        }
    }

    fn on_cpu(&self, variant: Variant, gap: usize, output: &mut [f32]) {
        let Self {
            values,
            speeds,
            places,
            ..
        } = self;
        let n = output.len();
        for i in 0..n {
            match variant {
                Variant::Unit => output[i] = values[i],
                Variant::Strided => output[i] = values[i * gap % n],
                Variant::Misaligned => output[i] = values[i + gap],
                Variant::Gather => output[i] = values[places[i] as usize],
                Variant::Scatter => output[places[i] as usize] = values[i],
                Variant::Structs | Variant::Arrays => output[i] = values[i] * speeds[i],
            }
        }
    }

    /// How many sectors the first warp touches, in its most scattered access. The simulator counts
    /// this itself, but a GPU does not say.
    fn sectors(&self, variant: Variant, gap: usize) -> usize {
        let n = self.places.len();
        let word = |lane: usize| match variant {
            Variant::Unit | Variant::Arrays => lane,
            Variant::Strided => lane * gap % n,
            Variant::Misaligned => lane + gap,
            Variant::Gather | Variant::Scatter => self.places[lane] as usize,
            Variant::Structs => lane * WORDS_PER_PARTICLE,
        };
        let sectors = (0..n.min(WARP)).map(|lane| word(lane) / WORDS_PER_SECTOR);
        sectors.collect::<BTreeSet<_>>().len()
    }
}

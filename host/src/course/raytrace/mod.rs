//! When is constant memory faster than global memory?

mod reference;
mod scene;

use clap::{Args, ValueEnum};
use cust::prelude::{CopyDestination, DeviceBuffer, Module, Stream, StreamFlags};
use kernels::raytrace::MOST_SPHERES;
use kernels::raytrace::optics::{Camera, Sphere};
use launch::launch;

use crate::pictures::raytrace::paint;
use crate::poison::{poison, poisoned};
use crate::{Counter, Lab, Lesson, Result, Shape, Size, parse};
use reference::{Lighting, Reference};

const PTX: &str = include_str!("../../../../kernels/ptx/raytrace.ptx");

/// The side of a block of threads.
const TILE: u32 = 16;
/// A colour takes 12 bytes. The host holds three such pictures, which this allows for.
const BYTES_PER_PIXEL: usize = 24;
/// Testing a ray against a sphere that it misses, as nearly all do.
const OPERATIONS_PER_TEST: usize = 21;

#[derive(Args)]
pub struct Raytrace {
    /// How many spheres the scene has
    #[arg(long, default_value = "64", value_parser = parse::count(1..=MOST_SPHERES))]
    spheres: usize,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// The spheres in global memory
    Global,
    /// The spheres in constant memory, each broadcast to the warp
    Constant,
    /// Constant memory, with a warp's threads reading different spheres
    Scattered,
    /// Constant memory, with shadows and reflections
    Reflections,
}

impl Lesson for Raytrace {
    const NAME: &str = "raytrace";
    const QUESTION: &str = "When is constant memory faster than global memory?";
    const SIZE: Size = Size::Rectangle {
        gpu: Shape::new(1920, 1080),
        sim: Shape::new(320, 180),
    };
    const OUTPUT: Option<&str> = Some("raytrace.png");
    const COUNTERS: &[Counter] = &[Counter::ConstantPasses];
    const EXAMPLE: Option<&str> = Some("--spheres 16");
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let shape @ Shape { width, height } = lab.shape();
        lab.require_memory(shape.area() * BYTES_PER_PIXEL)?;
        // A sphere costs each pixel as much as 100 simple instructions.
        lab.require_time(
            &[shape.area(), self.spheres, 100],
            "a smaller --size or fewer --spheres",
        )?;

        let (camera, count) = (Camera { width, height }, self.spheres);
        let spheres = scene::sunflower(count);
        let plain = lab.reference(|| Reference::trace(camera, &spheres, Lighting::Plain));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;

        // Global memory is allocated, and the kernel is given its address.
        let spheres_device = DeviceBuffer::from_slice(&spheres)?;

        // Constant memory is part of the module, and is filled by name: `cudaMemcpyToSymbol`.
        let mut padded = [Sphere::NONE; MOST_SPHERES];
        padded[..count].copy_from_slice(&spheres);
        module
            .get_global::<[Sphere; MOST_SPHERES]>(c"SPHERES")?
            .copy_from(&padded)?;

        let mut picture_device = poisoned::<[f32; 3]>(shape.area())?;
        let mut picture = vec![[0.0; 3]; shape.area()];
        let (grid, block) = ((width.div_ceil(TILE), height.div_ceil(TILE)), (TILE, TILE));

        for variant in lab.variants() {
            // The kernel, and how many different spheres a warp reads at once.
            let (kernel, sweep): (_, &[u32]) = match variant {
                Variant::Global => ("raytrace_global", &[1]),
                Variant::Constant => ("raytrace_constant", &[1]),
                Variant::Scattered => ("raytrace_scattered", &[1, 4, 32]),
                Variant::Reflections => ("raytrace_reflections", &[1]),
            };
            let kernel = module.get_function(kernel)?;

            for addresses in lab.steps(sweep.len()).map(|step| sweep[step]) {
                poison(&mut picture_device)?;
                let out = picture_device.as_device_ptr();

                // SAFETY: the launch is two-dimensional, and `out` holds a colour for each pixel.
                let time = lab.time(&stream, || unsafe {
                    match variant {
                        Variant::Global => launch!(kernel<<<grid, block, 0, stream>>>(
                            camera, spheres_device.as_device_ptr(), count, out,
                        )),
                        Variant::Scattered => launch!(kernel<<<grid, block, 0, stream>>>(
                            camera, count, addresses, out,
                        )),
                        Variant::Constant | Variant::Reflections => {
                            launch!(kernel<<<grid, block, 0, stream>>>(camera, count, out))
                        }
                    }
                })?;
                picture_device.copy_to(&mut picture)?;

                if variant == Variant::Reflections {
                    let mirrored = Reference::trace(camera, &spheres, Lighting::Mirrored);
                    lab.record(variant, time, mirrored.check(&picture));
                } else {
                    let row = lab.record(variant, time, plain.check(&picture));
                    row.flops(shape.area() * count * OPERATIONS_PER_TEST);
                    if variant == Variant::Scattered {
                        row.case(format!("{addresses}-way"));
                    }
                }
            }
        }

        lab.remark(
            "All but reflections draw the same picture, and the CPU's time is for that one. The \
             file holds the last variant's. Try --spheres 500.",
        );
        lab.remark_on_times(
            "Today global memory has a cache that broadcasts too, so constant memory gains little \
             or nothing here. Its penalty remains: a warp that reads different addresses is \
             served one address at a time.",
            "docs/course/4-memory.md",
        );
        lab.save(|| paint(&picture, shape))
    }
}

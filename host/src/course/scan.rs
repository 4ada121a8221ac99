//! How can threads make running sums, when each depends on all before it?

use clap::{Args, ValueEnum};
use cust::prelude::{CopyDestination, DeviceBuffer, Module, Stream, StreamFlags};
use kernels::scan::{BLOCK, TILE, tuned};
use launch::launch;

use crate::poison::{poison, poisoned};
use crate::{Lab, Lesson, Result, Size, Time, input, verify};

const PTX: &str = include_str!("../../../kernels/ptx/scan.ptx");

#[derive(Args)]
pub struct Scan {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// One block walks the array, carrying the sum so far
    OneBlock,
    /// Scan each tile, scan the tiles' totals, then add them back
    Launches,
    /// Each tile looks back at what earlier tiles have posted
    SinglePass,
    /// Large tiles, whole rows for each access, and a cache line for each post
    Tuned,
}

impl Lesson for Scan {
    const NAME: &str = "scan";
    const QUESTION: &str = "How can threads make running sums, when each depends on all before it?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 26,
        sim: 1 << 20,
    };
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        let bytes = 2 * n * size_of::<u32>();
        lab.require_memory(bytes + n.div_ceil(TILE) * 3 * size_of::<u64>())?;

        let values = input::words(n, 1);
        let mut expected = vec![u32::MAX; n];
        lab.reference(|| scan_on_cpu(&values, &mut expected));

        let mut job = Job {
            module: Module::from_ptx(PTX, &[])?,
            stream: Stream::new(StreamFlags::DEFAULT, None)?,
            values: DeviceBuffer::from_slice(&values)?,
            sums: poisoned(n)?,
        };
        let mut sums = vec![0; n];

        for variant in lab.variants() {
            poison(&mut job.sums)?;
            let (time, launches) = match variant {
                Variant::OneBlock => (job.in_one_block(lab)?, 1),
                Variant::Launches => job.in_several_launches(lab)?,
                Variant::SinglePass => (job.in_a_single_pass(lab)?, 1),
                Variant::Tuned => (job.in_a_tuned_pass(lab)?, 1),
            };
            job.sums.copy_to(&mut sums)?;
            lab.record(variant, time, verify::exact(&sums, &expected))
                .bytes(bytes)
                .column("launches", launches)
                .answer(sums[n - 1]);
        }

        lab.remark(
            "The answer is the last running sum, wrapped to 32 bits; every one is checked. A tile \
             needs just one number from the rest of the array: the sum of all before it.",
        );
        lab.remark_on_times(
            "One block uses one multiprocessor. Several launches use them all, but move the array \
             twice. A single pass moves it once, yet in this plain form it gains little: while a \
             block waits for earlier tiles, it moves nothing. The tuned pass waits less, and moves \
             more for each wait.",
            "docs/course/3-cooperation.md",
        );
        Ok(())
    }
}

/// What every variant works with. `values` and `sums` are equally long.
struct Job {
    module: Module,
    stream: Stream,
    values: DeviceBuffer<u32>,
    sums: DeviceBuffer<u32>,
}

/// The totals of an array's tiles, and their running sums.
struct Level {
    totals: DeviceBuffer<u32>,
    running_totals: DeviceBuffer<u32>,
}

impl Job {
    fn in_one_block(&self, lab: &mut Lab<Variant>) -> Result<Time> {
        let Self {
            module,
            stream,
            values,
            sums,
        } = self;
        let (kernel, block) = (module.get_function("scan_one_block")?, BLOCK as u32);
        // SAFETY: it is one block of `BLOCK` threads, and the buffers are separate and equally long.
        lab.time(stream, || unsafe {
            launch!(kernel<<<1, block, 0, stream>>>(
                values.as_device_ptr(), values.len(), sums.as_device_ptr(),
            ))
        })
    }

    /// Also gives the number of launches.
    fn in_several_launches(&self, lab: &mut Lab<Variant>) -> Result<(Time, usize)> {
        // The totals may fill more than a tile themselves, and so on, until one tile holds a level.
        let (mut levels, mut length) = (Vec::new(), self.values.len());
        while levels.is_empty() || length > 1 {
            length = length.div_ceil(TILE);
            levels.push(Level {
                totals: poisoned(length)?,
                running_totals: poisoned(length)?,
            });
        }
        let time = lab.time(&self.stream, || {
            self.scan(&self.values, &self.sums, &levels)
        })?;
        Ok((time, 2 * levels.len() - 1))
    }

    /// Queues a scan of `values` into `sums`. `levels[0]` has an element for each of their tiles.
    fn scan(
        &self,
        values: &DeviceBuffer<u32>,
        sums: &DeviceBuffer<u32>,
        levels: &[Level],
    ) -> launch::Result<()> {
        let Self { module, stream, .. } = self;
        let Level {
            totals,
            running_totals,
        } = &levels[0];
        let (grid, block) = (totals.len() as u32, BLOCK as u32);

        let kernel = module.get_function("scan_tiles")?;
        // SAFETY: there is a block and a total for each tile, and all are separate allocations.
        unsafe {
            launch!(kernel<<<grid, block, 0, stream>>>(
                values.as_device_ptr(), values.len(), sums.as_device_ptr(), totals.as_device_ptr(),
            ))?;
        }
        if grid == 1 {
            return Ok(());
        }

        self.scan(totals, running_totals, &levels[1..])?;

        let kernel = module.get_function("scan_add_offsets")?;
        // SAFETY: there is a block for each tile, and the two are separate allocations.
        unsafe {
            launch!(kernel<<<grid, block, 0, stream>>>(
                running_totals.as_device_ptr(), running_totals.len(), sums.as_device_ptr(), sums.len(),
            ))
        }
    }

    fn in_a_single_pass(&self, lab: &mut Lab<Variant>) -> Result<Time> {
        let Self {
            module,
            stream,
            values,
            sums,
        } = self;
        let tiles = values.len().div_ceil(TILE);
        let (mut posts, mut tickets) = (poisoned::<u64>(tiles)?, poisoned::<u32>(1)?);
        let kernel = module.get_function("scan_single_pass")?;
        let (grid, block) = (tiles as u32, BLOCK as u32);
        lab.time(stream, || {
            // Every scan needs a clean slate, so this counts towards its time.
            posts.set_zero()?;
            tickets.set_zero()?;
            // SAFETY: there is a block and a cleared post for each tile, the counter is 0, and all
            // are separate allocations.
            unsafe {
                launch!(kernel<<<grid, block, 0, stream>>>(
                    values.as_device_ptr(), values.len(), sums.as_device_ptr(),
                    posts.as_device_ptr(), tickets.as_device_ptr(),
                ))
            }
        })
    }

    fn in_a_tuned_pass(&self, lab: &mut Lab<Variant>) -> Result<Time> {
        let Self {
            module,
            stream,
            values,
            sums,
        } = self;
        let tiles = values.len().div_ceil(tuned::TILE);
        // The counter follows the posts in one buffer, so that one clear serves both.
        let posts_len = tiles * tuned::POST_SPACING;
        let mut slate = poisoned::<u64>(posts_len + 1)?;
        let posts = slate.as_device_ptr();
        let tickets = slate.index(posts_len).as_device_ptr().cast::<u32>();
        let kernel = module.get_function("scan_tuned")?;
        let (grid, block) = (tiles as u32, tuned::BLOCK as u32);
        // SAFETY: there is a block and a post for each tile, and the three buffers are separate. The
        // stream clears the slate before each launch, and has finished before the slate is freed.
        lab.time(stream, || unsafe {
            slate.set_zero_async(stream)?;
            launch!(kernel<<<grid, block, 0, stream>>>(
                values.as_device_ptr(), values.len(), sums.as_device_ptr(), posts, tickets,
            ))
        })
    }
}

fn scan_on_cpu(values: &[u32], sums: &mut [u32]) {
    let mut running = 0_u32;
    for (sum, &value) in sums.iter_mut().zip(values) {
        running = running.wrapping_add(value);
        *sum = running;
    }
}

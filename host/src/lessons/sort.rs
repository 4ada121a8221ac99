//! How do thousands of threads sort one array?

use std::mem::swap;

use cust::memory::DeviceSlice;
use cust::prelude::{DeviceBuffer, Module, Stream};
use cust_ext::multiprocessors;
use kernels::sort::BLOCK;
use kernels::sort::digits::{DIGITS, PLACES};
use kernels::sort::merge::SHARE;
use kernels::sort::one_sweep::MOST_KEYS;
use kernels::sort::tile::TILE;
use launch::{Result, launch};

const THREADS: u32 = BLOCK as u32;
/// As many blocks as fit there while counting digits, which takes 32 KB of shared memory.
const COUNTING_BLOCKS_PER_MULTIPROCESSOR: u32 = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Bitonic,
    Merge,
    Radix,
    OneSweep,
}

/// `keys` in ascending order, and how many launches that took.
pub fn sort(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    keys: &[u32],
) -> Result<(Vec<u32>, usize)> {
    let mut sorter = Sorter::new(module, stream, variant, keys)?;
    let launches = sorter.launch()?;
    stream.synchronize()?;
    Ok((sorter.keys.as_host_vec()?, launches))
}

/// Keys on the device, with the memory that it takes to sort them.
pub struct Sorter<'a> {
    module: &'a Module,
    stream: &'a Stream,
    variant: Variant,
    keys: DeviceBuffer<u32>,
    /// A pass reads `keys` and writes this, and then the two change places.
    spare: DeviceBuffer<u32>,
    /// For each place and digit, the first slot of the keys that have it.
    starts: DeviceBuffer<u32>,
    /// A count or a flag for each tile and digit, and then a counter of tickets.
    table: DeviceBuffer<u32>,
}

impl<'a> Sorter<'a> {
    pub fn new(
        module: &'a Module,
        stream: &'a Stream,
        variant: Variant,
        keys: &[u32],
    ) -> Result<Self> {
        assert!((1..=MOST_KEYS).contains(&keys.len()));
        // SAFETY: each element is cleared or written before anything reads it.
        let buffer = |length| unsafe { DeviceBuffer::uninitialized(length) };
        Ok(Self {
            module,
            stream,
            variant,
            keys: DeviceBuffer::from_slice(keys)?,
            spare: buffer(keys.len())?,
            starts: buffer(PLACES * DIGITS)?,
            table: buffer(keys.len().div_ceil(TILE) * DIGITS + 1)?,
        })
    }

    /// The keys, to be read or replaced.
    pub fn keys(&mut self) -> &mut DeviceSlice<u32> {
        &mut self.keys
    }

    /// Queues the whole sort, and gives the number of launches.
    pub fn launch(&mut self) -> Result<usize> {
        match self.variant {
            Variant::Bitonic => self.launch_network(),
            Variant::Merge => self.launch_merges(),
            Variant::Radix => self.launch_digits(Self::launch_three_steps),
            Variant::OneSweep => self.launch_digits(Self::launch_one_sweep),
        }
    }

    /// Sorted runs of `run` keys become runs twice as long, until one holds them all.
    fn launch_network(&self) -> Result<usize> {
        let (module, stream, keys) = (self.module, self.stream, &self.keys);
        let grid = keys.len().div_ceil(BLOCK) as u32;
        let (mut launches, mut run) = (0, 1);
        while run < keys.len() {
            // A key meets its mirror image in the next run, and then keys at half the distance each time.
            let distances = (0..run.ilog2()).rev().map(|bit| 1_usize << bit);
            for partner_bits in [2 * run - 1].into_iter().chain(distances) {
                // SAFETY: there is a thread for each key.
                unsafe {
                    launch!(module.sort_bitonic_step<<<grid, THREADS, 0, stream>>>(keys, partner_bits))?
                };
                launches += 1;
            }
            run *= 2;
        }
        Ok(launches)
    }

    fn launch_merges(&mut self) -> Result<usize> {
        let (module, stream) = (self.module, self.stream);
        let grid = self.keys.len().div_ceil(BLOCK * SHARE) as u32;
        // SAFETY: there is a thread for each run.
        unsafe { launch!(module.sort_first_runs<<<grid, THREADS, 0, stream>>>(&self.keys))? };
        let (mut launches, mut run) = (1, SHARE);
        while run < self.keys.len() {
            // SAFETY: there is a thread for each share, and the buffers are separate and of one length.
            unsafe {
                launch!(module.sort_merge_runs<<<grid, THREADS, 0, stream>>>(&self.keys, &self.spare, run))?
            };
            swap(&mut self.keys, &mut self.spare);
            (launches, run) = (launches + 1, 2 * run);
        }
        Ok(launches)
    }

    /// Finds where each digit's keys start, and then makes a pass for each place, from the lowest.
    fn launch_digits(&mut self, launch_pass: fn(&mut Self, u32) -> Result<usize>) -> Result<usize> {
        let (module, stream) = (self.module, self.stream);
        let grid = (multiprocessors()? * COUNTING_BLOCKS_PER_MULTIPROCESSOR).min(self.tiles());
        // SAFETY: the blocks are as the kernels ask, and the stream clears the totals before they start.
        unsafe {
            self.starts.set_zero_async(stream)?;
            launch!(module.sort_count_digits<<<grid, THREADS, 0, stream>>>(&self.keys, &self.starts))?;
            launch!(module.sort_find_starts<<<PLACES as u32, THREADS, 0, stream>>>(&self.starts))?;
        }
        let mut launches = 2;
        for place in 0..PLACES as u32 {
            launches += launch_pass(self, place)?;
            swap(&mut self.keys, &mut self.spare);
        }
        Ok(launches)
    }

    fn launch_three_steps(&mut self, place: u32) -> Result<usize> {
        let (module, stream, tiles) = (self.module, self.stream, self.tiles());
        let (keys, spare) = (&self.keys, &self.spare);
        let starts = self
            .starts
            .index(place as usize * DIGITS..(place as usize + 1) * DIGITS);
        let table = self.table.index(..tiles as usize * DIGITS);
        // SAFETY: there is a block for each tile or for each digit, and the buffers are separate.
        unsafe {
            launch!(module.sort_radix_count<<<tiles, THREADS, 0, stream>>>(keys, place, &table))?;
            launch!(module.sort_radix_scan<<<DIGITS as u32, THREADS, 0, stream>>>(&starts, &table))?;
            launch!(module.sort_radix_scatter<<<tiles, THREADS, 0, stream>>>(keys, spare, place, &table))?;
        }
        Ok(3)
    }

    fn launch_one_sweep(&mut self, place: u32) -> Result<usize> {
        let (module, stream, tiles) = (self.module, self.stream, self.tiles());
        let starts = self
            .starts
            .index(place as usize * DIGITS..(place as usize + 1) * DIGITS);
        let end = tiles as usize * DIGITS;
        let (flags, tickets) = (self.table.index(..end), self.table.index(end));
        // SAFETY: there is a block for each tile, nothing overlaps, and the stream clears the flags
        // and the counter before the kernel starts.
        unsafe {
            self.table.set_zero_async(stream)?;
            launch!(module.sort_one_sweep<<<tiles, THREADS, 0, stream>>>(
                &self.keys, &self.spare, place, &starts, &flags, &tickets,
            ))?;
        }
        Ok(1)
    }

    fn tiles(&self) -> u32 {
        self.keys.len().div_ceil(TILE) as u32
    }
}

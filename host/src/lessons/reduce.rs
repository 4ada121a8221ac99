//! How do thousands of threads arrive at one sum?

use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::memory::DeviceCopy;
use cust::prelude::{DeviceBuffer, Module, Stream};
use kernels::batches::BATCH;
use kernels::reduce::{BLOCK, LARGE_BLOCK};
use launch::{Result, launch};

/// Enough threads to fill a multiprocessor.
const THREADS_PER_MULTIPROCESSOR: usize = 2048;
/// How many values a thread of the last two variants takes at a time.
pub const VALUES_PER_BATCH: usize = 4 * BATCH;

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Divergent,
    Sequential,
    Dynamic,
    Shuffle,
    GridStride,
    LastBlock,
    Batches,
    Tuned,
}

/// The sum of `values`, which are `f32`s for the tuned variant and `u32`s for the others.
pub fn sum<T: DeviceCopy + Default>(
    module: &Module,
    stream: &Stream,
    plan: &Plan,
    values: &[T],
) -> Result<T> {
    let values = DeviceBuffer::from_slice(values)?;
    let mut scratch = Scratch::new(plan)?;
    launch_sum(module, stream, plan, &values, &mut scratch)?;
    stream.synchronize()?;
    let total = &scratch.levels[scratch.levels.len() - 1];
    Ok(total.as_host_vec()?[0])
}

/// Queues the launches that leave the sum of `values` in the last level of `scratch`.
pub fn launch_sum<T: DeviceCopy>(
    module: &Module,
    stream: &Stream,
    plan: &Plan,
    values: &DeviceBuffer<T>,
    Scratch { levels, tickets }: &mut Scratch<T>,
) -> Result<()> {
    assert_eq!(values.len(), plan.n);
    assert!(levels.iter().map(|sums| sums.len()).eq(plan.levels.clone()));
    let kernel = module.get_function(plan.kernel)?;
    let (block, shared_bytes) = (plan.block as u32, plan.shared_bytes as u32);

    if plan.last_block_finishes {
        let (sums, total) = (&levels[0], &levels[1]);
        let grid = sums.len() as u32;
        // SAFETY: the buffers are separate, with a sum for each block and one total. The counter
        // starts at 0, and each launch leaves it so.
        return unsafe {
            launch!(kernel<<<grid, block, 0, stream>>>(values, sums, tickets, total))
        };
    }

    // A stream runs its launches in order, so each can read the last one's sums.
    let mut from = values;
    for sums in levels {
        let grid = sums.len() as u32;
        // SAFETY: `sums` is separate, with a value for each block, and each kernel has the block
        // size and shared memory that it asks for.
        unsafe { launch!(kernel<<<grid, block, shared_bytes, stream>>>(from, sums))? };
        from = sums;
    }
    Ok(())
}

/// How a variant is launched on `n` values.
pub struct Plan {
    n: usize,
    kernel: &'static str,
    block: usize,
    shared_bytes: usize,
    /// How many sums each level has. A block makes one, so these are the grids too.
    levels: Vec<usize>,
    /// Whether one launch makes both levels.
    last_block_finishes: bool,
}

impl Plan {
    /// `dynamic_block` is the block size of the one variant that leaves it open.
    pub fn new(variant: Variant, n: usize, dynamic_block: usize) -> Result<Self> {
        assert!((1..=i32::MAX as usize).contains(&n));
        assert!(dynamic_block.is_power_of_two() && dynamic_block > 1);
        let threads = threads_to_fill_the_device()?;
        let striding = vec![n.min(threads).div_ceil(BLOCK), 1];
        let batches = n.div_ceil(VALUES_PER_BATCH);
        let batched = vec![batches.min(threads).div_ceil(LARGE_BLOCK), 1];

        use Variant::*;
        let (kernel, block, levels) = match variant {
            Divergent => ("reduce_divergent", BLOCK, tree(n, BLOCK)),
            Sequential => ("reduce_sequential", BLOCK, tree(n, BLOCK)),
            Dynamic => ("reduce_dynamic", dynamic_block, tree(n, dynamic_block)),
            Shuffle => ("reduce_shuffle", BLOCK, tree(n, BLOCK)),
            GridStride => ("reduce_grid_stride", BLOCK, striding),
            LastBlock => ("reduce_last_block", BLOCK, striding),
            Batches => ("reduce_batches", LARGE_BLOCK, batched),
            Tuned => ("reduce_tuned", LARGE_BLOCK, batched),
        };
        let shared_values = if variant == Dynamic { block } else { 0 };
        Ok(Self {
            n,
            kernel,
            block,
            shared_bytes: shared_values * size_of::<u32>(),
            levels,
            last_block_finishes: matches!(variant, LastBlock | Batches | Tuned),
        })
    }

    /// How many blocks the first launch has.
    pub fn blocks(&self) -> usize {
        self.levels[0]
    }

    pub fn launches(&self) -> usize {
        self.levels.len() - usize::from(self.last_block_finishes)
    }
}

/// Blocks cannot wait for each other, so they leave their sums in global memory.
pub struct Scratch<T: DeviceCopy> {
    /// The blocks' sums, then the sums of those, and so on down to one.
    pub levels: Vec<DeviceBuffer<T>>,
    /// Counts the blocks that have finished, so that the last can tell that it is.
    tickets: DeviceBuffer<u32>,
}

impl<T: DeviceCopy> Scratch<T> {
    pub fn new(plan: &Plan) -> Result<Self> {
        let mut levels = Vec::new();
        for &sums in &plan.levels {
            // SAFETY: each sum is written before it is read.
            levels.push(unsafe { DeviceBuffer::uninitialized(sums)? });
        }
        let tickets = DeviceBuffer::zeroed(1)?;
        Ok(Self { levels, tickets })
    }
}

/// The levels when every block turns `block` values into one, until one is left.
fn tree(n: usize, block: usize) -> Vec<usize> {
    let next = |&sums: &usize| (sums > 1).then(|| sums.div_ceil(block));
    std::iter::successors(Some(n.div_ceil(block)), next).collect()
}

fn threads_to_fill_the_device() -> Result<usize> {
    let device = CurrentContext::get_device()?;
    let multiprocessors = device.get_attribute(DeviceAttribute::MultiprocessorCount)?;
    Ok(multiprocessors as usize * THREADS_PER_MULTIPROCESSOR)
}

//! Where does a thread write, when that depends on what all the others keep?

use cust::prelude::{DeviceBuffer, Module, Stream};
use kernels::compact::{BLOCK, FLAG_SPACING, TILE};
use launch::{Result, launch};

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Atomics,
    Warp,
    Scan,
    Tuned,
}

/// Those of `values` that are below `limit`. Only the last two variants keep their order.
pub fn compact(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    values: &[u32],
    limit: u32,
) -> Result<Vec<u32>> {
    let values = DeviceBuffer::from_slice(values)?;
    let mut compaction = Compaction::new(variant, values.len())?;
    compaction.launch(module, stream, &values, limit)?;
    stream.synchronize()?;
    // Only the device knows how much there is to copy.
    match compaction.count.as_host_vec()?[0] as usize {
        0 => Ok(Vec::new()),
        count => Ok(compaction
            .kept
            .index(..count.min(values.len()))
            .as_host_vec()?),
    }
}

/// What a compaction writes.
pub struct Compaction {
    variant: Variant,
    /// Room for every value, since all may be kept.
    kept: DeviceBuffer<u32>,
    count: DeviceBuffer<u32>,
    /// For a look-back: the tiles' flags, and then the counter of tickets.
    slate: DeviceBuffer<u64>,
}

impl Compaction {
    /// For `n` values.
    pub fn new(variant: Variant, n: usize) -> Result<Self> {
        assert!((1..1 << 31).contains(&n));
        let flags = match variant {
            Variant::Atomics | Variant::Warp => 0,
            Variant::Scan | Variant::Tuned => blocks(variant, n) as usize * FLAG_SPACING,
        };
        // SAFETY: each element is cleared or written before anything reads it.
        unsafe {
            Ok(Self {
                variant,
                kept: DeviceBuffer::uninitialized(n)?,
                count: DeviceBuffer::uninitialized(1)?,
                slate: DeviceBuffer::uninitialized(flags + 1)?,
            })
        }
    }

    /// Queues the clearing of what the kernel counts with, and then the kernel.
    pub fn launch(
        &mut self,
        module: &Module,
        stream: &Stream,
        values: &DeviceBuffer<u32>,
        limit: u32,
    ) -> Result<()> {
        let Self {
            variant,
            kept,
            count,
            slate,
        } = self;
        assert_eq!(kept.len(), values.len());
        let kernel = module.get_function(match variant {
            Variant::Atomics => "compact_atomics",
            Variant::Warp => "compact_warp",
            Variant::Scan => "compact_scan",
            Variant::Tuned => "compact_tuned",
        })?;
        let (grid, block) = (blocks(*variant, values.len()), BLOCK as u32);
        if matches!(variant, Variant::Atomics | Variant::Warp) {
            // SAFETY: there is a thread for each value, the buffers are separate, and the stream
            // clears the count before the kernel starts.
            return unsafe {
                count.set_zero_async(stream)?;
                launch!(kernel<<<grid, block, 0, stream>>>(values, limit, kept, count))
            };
        }
        let end = slate.len() - 1;
        let flags = slate.index(..end);
        let tickets = slate.index(end).as_device_ptr().cast::<u32>();
        // SAFETY: there is a block and a flag for each tile, nothing overlaps, and the stream clears
        // the slate before the kernel starts.
        unsafe {
            slate.set_zero_async(stream)?;
            launch!(kernel<<<grid, block, 0, stream>>>(values, limit, kept, count, &flags, tickets))
        }
    }
}

fn blocks(variant: Variant, n: usize) -> u32 {
    let each = if variant == Variant::Tuned {
        TILE
    } else {
        BLOCK
    };
    n.div_ceil(each) as u32
}

//! What happens when many threads update the same counter?

use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::prelude::{DeviceBuffer, Module, Stream};
use kernels::histogram::BINS;
use launch::{Result, launch};

/// Threads in a block. The larger the blocks, the fewer sets of shared bins there are to merge.
const BLOCK: u32 = 1024;
/// Enough blocks of [`BLOCK`] threads to fill a multiprocessor.
const BLOCKS_PER_MULTIPROCESSOR: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Racy,
    Global,
    Shared,
    Tuned,
}

/// How often each byte occurs.
///
/// # Safety
///
/// [`Variant::Racy`] has a data race on purpose, and is only for showing what one does. The other
/// variants ask nothing.
pub unsafe fn count(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    bytes: &[u8],
) -> Result<Vec<u64>> {
    let bytes = DeviceBuffer::from_slice(bytes)?;
    // SAFETY: the bins are cleared before anything reads them.
    let mut bins = unsafe { DeviceBuffer::uninitialized(BINS)? };
    // SAFETY: the caller answers for the variant.
    unsafe { launch_count(module, stream, variant, &bytes, &mut bins)? };
    stream.synchronize()?;
    Ok(bins.as_host_vec()?)
}

/// Queues the clearing of `bins`, and then the kernel, which only adds to them.
///
/// # Safety
///
/// As for [`count`].
pub unsafe fn launch_count(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    bytes: &DeviceBuffer<u8>,
    bins: &mut DeviceBuffer<u64>,
) -> Result<()> {
    assert_eq!(bins.len(), BINS);
    let kernel = module.get_function(match variant {
        Variant::Racy => "histogram_racy",
        Variant::Global => "histogram_global",
        Variant::Shared => "histogram_shared",
        Variant::Tuned => "histogram_tuned",
    })?;
    let blocks = blocks_to_fill_the_device()?;
    // SAFETY: only later work on this stream uses the bins.
    unsafe { bins.set_zero_async(stream)? };
    // Even an empty slice needs an address, and an empty buffer has none.
    if bytes.is_empty() {
        return Ok(());
    }
    // SAFETY: a block has a thread for each bin, the bins are cleared and separate, and an
    // allocation is aligned.
    unsafe { launch!(kernel<<<blocks, BLOCK, 0, stream>>>(bytes, bins)) }
}

fn blocks_to_fill_the_device() -> Result<u32> {
    let device = CurrentContext::get_device()?;
    let multiprocessors = device.get_attribute(DeviceAttribute::MultiprocessorCount)?;
    Ok(multiprocessors as u32 * BLOCKS_PER_MULTIPROCESSOR)
}

//! How does a value get to the device and back?

use cust::prelude::{CopyDestination, DeviceBuffer, Module, Stream};
use launch::{Result, launch};

/// `a + b`, the long way round.
pub fn add(module: &Module, stream: &Stream, a: i32, b: i32) -> Result<i32> {
    // Allocate. A kernel returns nothing, so it needs somewhere to leave the sum.
    // SAFETY: the kernel writes it before the host reads it.
    let mut sum_device = unsafe { DeviceBuffer::uninitialized(1)? };

    // Launch, and wait.
    launch_add(module, stream, a, b, &mut sum_device)?;
    stream.synchronize()?;

    // Copy back.
    let mut sum = [0];
    sum_device.copy_to(&mut sum)?;

    // Free. The end of the scope would do this too.
    drop(sum_device);
    Ok(sum[0])
}

/// Queues `sum[0] = a + b` on `stream`. `a` and `b` travel by value, and `sum` as its address, which
/// means something only on the device.
pub fn launch_add(
    module: &Module,
    stream: &Stream,
    a: i32,
    b: i32,
    sum: &mut DeviceBuffer<i32>,
) -> Result<()> {
    assert_eq!(sum.len(), 1);
    // SAFETY: one thread writes one `i32`, and `sum` holds one.
    unsafe { launch!(module.add_numbers<<<1, 1, 0, stream>>>(a, b, sum)) }
}

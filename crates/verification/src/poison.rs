//! Fills outputs with a telltale byte, so that whatever a kernel fails to write is noticed.

use bytemuck::Pod;
use cust::error::CudaResult;
use cust::memory::{DeviceBuffer, DeviceCopy, DeviceSlice};

/// Every byte of an output that nothing has written.
pub const POISON: u8 = 0xcd;

/// Allocates `count` elements of device memory and poisons them.
pub fn poisoned<T: DeviceCopy + Pod>(count: usize) -> CudaResult<DeviceBuffer<T>> {
    // SAFETY: every byte is set before the buffer is returned, and any bytes are a valid `Pod`.
    let mut buffer = unsafe { DeviceBuffer::uninitialized(count)? };
    poison(&mut buffer)?;
    Ok(buffer)
}

/// Poisons a buffer again, so that one variant cannot pass on the last one's results.
pub fn poison<T: DeviceCopy + Pod>(buffer: &mut DeviceSlice<T>) -> CudaResult<()> {
    buffer.set_8(POISON)
}

/// Whether every byte of `value` is still the poison.
pub fn is_poison<T: Pod>(value: &T) -> bool {
    bytemuck::bytes_of(value).iter().all(|&byte| byte == POISON)
}

//! Fills outputs with a telltale byte, so that whatever a kernel fails to write is noticed.
//!
//! A kernel may write that very byte, so finding it proves nothing. An element was never written
//! only if it also keeps a different byte, when the work is done again [`with_other_poison`].

use std::cell::Cell;

use bytemuck::Pod;
use cust::error::CudaResult;
use cust::memory::{DeviceBuffer, DeviceCopy, DeviceSlice};

use crate::redirect;

/// Every byte of a fresh output.
pub const POISON: u8 = 0xcd;
/// Its stand-in for a second opinion. A sum that starts from zero shows even the smallest addition.
pub const OTHER_POISON: u8 = 0;

thread_local! {
    static CURRENT: Cell<u8> = const { Cell::new(POISON) };
}

/// Allocates `count` elements of device memory and poisons them.
pub fn poisoned<T: DeviceCopy + Pod>(count: usize) -> CudaResult<DeviceBuffer<T>> {
    // SAFETY: every byte is set before the buffer is returned, and any bytes are a valid `Pod`.
    let mut buffer = unsafe { DeviceBuffer::uninitialized(count)? };
    poison(&mut buffer)?;
    Ok(buffer)
}

/// Poisons a buffer again, so that one variant cannot pass on the last one's results. The
/// simulator's checker counts it as unwritten.
pub fn poison<T: DeviceCopy + Pod>(buffer: &mut DeviceSlice<T>) -> CudaResult<()> {
    buffer.set_8(CURRENT.get())?;
    driver::mark_unwritten(
        buffer.as_device_ptr().as_raw(),
        buffer.len() * size_of::<T>(),
    );
    Ok(())
}

/// Runs `work`, and poisons whatever device memory it allocates. So `work` can be plain `cust` code.
pub fn on_allocation<T>(work: impl FnOnce() -> T) -> T {
    let usual = driver::fill_new_memory(Some(CURRENT.get()));
    let result = work();
    driver::fill_new_memory(usual);
    result
}

/// Runs `work` with [`OTHER_POISON`] as this thread's poison. What it prints has been seen once
/// already, and is discarded.
pub fn with_other_poison<T>(work: impl FnOnce() -> T) -> T {
    redirect::to_nowhere(|| with_poison(OTHER_POISON, work))
}

/// Runs `work` with `poison` as this thread's poison.
pub(crate) fn with_poison<T>(poison: u8, work: impl FnOnce() -> T) -> T {
    let usual = CURRENT.replace(poison);
    let result = work();
    CURRENT.set(usual);
    result
}

/// A test of whether every byte of a value equals the poison.
pub(crate) fn looks_like_poison<T: Pod>() -> impl Fn(&T) -> bool {
    let poison = CURRENT.get();
    move |value| bytemuck::bytes_of(value).iter().all(|&byte| byte == poison)
}

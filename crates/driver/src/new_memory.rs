//! Fills new device memory with a chosen byte, so that what a kernel leaves unwritten can be told
//! from outside the code that allocates and launches.

use std::cell::Cell;

use cuda_api::{DevicePtr, Handle, Status, status};

use crate::selection::{Kind, Selection};
use crate::sim;

thread_local! {
    static FILLER: Cell<Option<u8>> = const { Cell::new(None) };
}

/// Has this thread's later allocations start with `byte` in every place, on either device. The
/// simulator's checker still counts them as unwritten. Gives the previous choice.
pub fn fill_new_memory(byte: Option<u8>) -> Option<u8> {
    FILLER.replace(byte)
}

/// For `bytes` bytes that `driver` has just allocated at `address`.
pub(crate) fn fill(driver: &Selection, address: DevicePtr, bytes: usize) -> Status {
    let is_simulated = driver.kind() == Kind::Sim;
    let byte = match FILLER.get() {
        // The wait below could hide a missing one of the program's own, so it is not made in vain.
        Some(sim::NEW_BYTE) if is_simulated => return status::SUCCESS,
        Some(byte) => byte,
        None => return status::SUCCESS,
    };
    // SAFETY: the bytes are the device's, and nothing else knows of them yet.
    let status = unsafe {
        match (driver.table.cuMemsetD8_v2)(address, byte, bytes) {
            status::SUCCESS => (driver.table.cuStreamSynchronize)(Handle::NULL),
            failure => failure,
        }
    };
    if is_simulated {
        sim::mark_unwritten(address, bytes);
    }
    status
}

//! The program's own functions that run as a stream's work, and so may not call the driver.

use std::cell::Cell;
use std::ffi::c_void;

use cuda_api::status;

use crate::error::{Error, Result};
use crate::pointer::Pointer;

thread_local! {
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

#[derive(Clone, Copy)]
pub struct HostCall {
    pub function: unsafe extern "C" fn(*mut c_void),
    pub data: Pointer<c_void>,
}

// SAFETY: the pointer is only handed back to the function, which the API may call on any thread.
unsafe impl Sync for HostCall {}

impl HostCall {
    pub fn run(self) {
        // SAFETY: the program gave this function for this data.
        run(|| unsafe { (self.function)(self.data.raw()) });
    }
}

pub fn run(code: impl FnOnce()) {
    IS_INSIDE.set(true);
    code();
    IS_INSIDE.set(false);
}

pub fn require_outside() -> Result {
    if IS_INSIDE.get() {
        return Err(Error::new(
            status::NOT_PERMITTED,
            "a stream's host function or callback may not call the driver; have it signal a thread that does",
        ));
    }
    Ok(())
}

//! Build a guitar's fuzz pedal. It cuts off the peaks of the sound: a sample above `limit` becomes
//! `limit`, one below `-limit` becomes `-limit`, and the rest stay as they are.
//!
//! - `clean` holds the samples.
//! - `fuzzy` has room for as many, and not one more.
//! - `limit` is positive.
//!
//! Threads come in whole blocks, and recordings in any length. So the launch has at least one
//! thread for each sample, and usually a few to spare.

#![allow(unused)]
#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must be one-dimensional. `fuzzy` must be as long as `clean`, and not overlap it.
#[kernel]
pub unsafe fn fuzz(clean: &[i32], fuzzy: Out<i32>, limit: i32) {
    // TODO: clip this thread's sample, if it has one.
}

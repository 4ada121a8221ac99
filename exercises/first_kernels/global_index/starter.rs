//! The post office has more parcels than one block has threads. Price them all: a parcel costs 50,
//! plus 3 for each gram.
//!
//! - `grams` holds the weight of each parcel.
//! - `prices` has room for the price of each.
//!
//! The launch is several blocks, with exactly one thread for each parcel. The number of blocks and
//! their size change from launch to launch.

#![allow(unused)]
#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// Launch exactly one thread for each parcel, in one dimension. `prices` must be as long as
/// `grams`, and not overlap it.
#[kernel]
pub unsafe fn postage(grams: &[u32], prices: Out<u32>) {
    // TODO: work out which parcel is this thread's, and write its price.
}

//! Refuses a request that would not fit in the device's memory or the host's.

use std::hint::black_box;

use driver::{Check, Kind};
use sysinfo::System;
use util_text::format;

use crate::error::{Error, Result};

/// A refusal suggests trying `remedy`.
pub fn require(device: Kind, device_bytes: usize, remedy: &str) -> Result<()> {
    let refuse = |bytes, place, limit: String| {
        let needed = format::bytes(bytes);
        Err(Error::TooLarge(format!(
            "this needs {needed} of {place} memory, {limit}: try {remedy}"
        )))
    };
    let (free, _) = cust::memory::mem_get_info()?;
    if device_bytes > free {
        return refuse(
            device_bytes,
            "device",
            format!("and {} is free", format::bytes(free)),
        );
    }
    let host_bytes = device_bytes
        * (2 + if device == Kind::Sim {
            simulated_copies()
        } else {
            0
        });
    match available_on_host() {
        Some(free) if host_bytes > free => refuse(
            host_bytes,
            "host",
            format!("and {} is free", format::bytes(free)),
        ),
        _ if !can_reserve(host_bytes) => refuse(
            host_bytes,
            "host",
            "more than this process may have".to_owned(),
        ),
        _ => Ok(()),
    }
}

/// How many times over the simulator keeps the device's memory on the host.
fn simulated_copies() -> usize {
    let observation = driver::observation();
    let for_the_checker = if observation.check == Check::Full {
        3
    } else {
        0
    };
    let for_other_orders = if observation.schedules > 0 { 3 } else { 0 };
    1 + for_the_checker.max(for_other_orders)
}

/// Linux grants more than it has and kills the process later, so it has to be asked.
fn available_on_host() -> Option<usize> {
    let mut system = System::new();
    system.refresh_memory();
    // It is 0 where the system does not say.
    if system.total_memory() == 0 {
        return None;
    }
    // A container's own free memory leaves out the file cache, which would be given up.
    let container = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory);
    system.available_memory().min(container).try_into().ok()
}

/// Reserving touches no page, so this is instant.
fn can_reserve(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    let reserved = probe.try_reserve_exact(bytes).is_ok();
    black_box(probe);
    reserved
}

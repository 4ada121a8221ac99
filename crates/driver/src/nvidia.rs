//! Finds NVIDIA's driver and a card that can run our PTX, or says why there is none.

use cuda_api::{Status, c_int, c_uint, status};
use libloading::Library;

use crate::failure::describe;
use crate::table::Table;

const LIBRARY: &str = if cfg!(windows) {
    "nvcuda.dll"
} else {
    "libcuda.so.1"
};

/// What the PTX builder targets by default: `sm_60`, in PTX ISA 7.1, which came with CUDA 11.1.
const OLDEST_CARD: (c_int, c_int) = (6, 0);
const OLDEST_CUDA: (c_int, c_int) = (11, 1);

const COMPUTE_MODE: c_uint = 20;
const COMPUTE_MODE_PROHIBITED: c_int = 2;
const CAPABILITY_MAJOR: c_uint = 75;
const CAPABILITY_MINOR: c_uint = 76;

/// The initialised driver, and the number of the card to use: `wanted`, or the first usable one.
pub fn open(wanted: Option<u32>) -> Result<(Table, c_int), String> {
    let table = load()?;
    let count = start(&table)?;
    let candidates = match wanted.map(i64::from) {
        None => 0..count,
        Some(number) if number < count.into() => number as c_int..number as c_int + 1,
        Some(number) => {
            return Err(format!(
                "there is no GPU {number}: the driver has {count}, numbered from 0"
            ));
        }
    };
    let mut objections = Vec::new();
    for card in candidates {
        match check_card(&table, card) {
            Ok(()) => return Ok((table, card)),
            Err(objection) => objections.push(format!("GPU {card} {objection}")),
        }
    }
    Err(objections.join("; "))
}

fn load() -> Result<Table, String> {
    // SAFETY: loading runs the library's initialisers, and the system's driver is trusted.
    let library = unsafe { Library::new(LIBRARY) }
        .map_err(|error| format!("no NVIDIA driver could be loaded ({error})"))?;
    // SAFETY: a library of this name is the CUDA driver.
    Ok(unsafe { Table::of_library(Box::leak(Box::new(library))) })
}

/// Initialises the driver and counts its cards, of which there is at least one.
fn start(table: &Table) -> Result<c_int, String> {
    let (mut version, mut count) = (0, 0);
    // SAFETY: the pointers are to live integers.
    let started = unsafe {
        succeeded((table.cuInit)(0))
            .and_then(|()| succeeded((table.cuDriverGetVersion)(&mut version)))
            .and_then(|()| succeeded((table.cuDeviceGetCount)(&mut count)))
    };
    started.map_err(|cause| format!("NVIDIA's driver has no usable GPU: {cause}"))?;
    let (major, minor) = (version / 1000, version % 1000 / 10);
    if (major, minor) < OLDEST_CUDA {
        return Err(format!(
            "NVIDIA's driver supports CUDA {major}.{minor} and the kernels need {}.{}: update it",
            OLDEST_CUDA.0, OLDEST_CUDA.1
        ));
    }
    if count < 1 {
        return Err("NVIDIA's driver lists no GPU".to_owned());
    }
    Ok(count)
}

fn check_card(table: &Table, card: c_int) -> Result<(), String> {
    let attribute = |attribute| {
        let mut value = 0;
        // SAFETY: the pointer is to a live integer.
        succeeded(unsafe { (table.cuDeviceGetAttribute)(&mut value, attribute, card) })
            .map(|()| value)
            .map_err(|cause| format!("does not answer: {cause}"))
    };
    let (major, minor) = (attribute(CAPABILITY_MAJOR)?, attribute(CAPABILITY_MINOR)?);
    if (major, minor) < OLDEST_CARD {
        return Err(format!(
            "has compute capability {major}.{minor} and the kernels need {}.{}",
            OLDEST_CARD.0, OLDEST_CARD.1
        ));
    }
    if attribute(COMPUTE_MODE)? == COMPUTE_MODE_PROHIBITED {
        return Err("is set to refuse compute work".to_owned());
    }
    Ok(())
}

fn succeeded(outcome: Status) -> Result<(), String> {
    if outcome == status::SUCCESS {
        Ok(())
    } else {
        Err(describe(outcome))
    }
}

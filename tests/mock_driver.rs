//! A `libcuda.so.1` with no usable card. `MOCK_DRIVER` says what is wrong with it.

use std::env;

fn is(problem: &str) -> bool {
    env::var("MOCK_DRIVER").is_ok_and(|value| value == problem)
}

#[unsafe(no_mangle)]
extern "C" fn cuInit(_flags: u32) -> i32 {
    const NO_DEVICE: i32 = 100;
    if is("no-card") { NO_DEVICE } else { 0 }
}

#[unsafe(no_mangle)]
extern "C" fn cuDriverGetVersion(version: &mut i32) -> i32 {
    *version = if is("old-driver") { 10_020 } else { 12_000 };
    0
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetCount(count: &mut i32) -> i32 {
    *count = 1;
    0
}

/// The card is of compute capability 3.5.
#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetAttribute(value: &mut i32, attribute: u32, _device: i32) -> i32 {
    const CAPABILITY_MAJOR: u32 = 75;
    *value = if attribute == CAPABILITY_MAJOR { 3 } else { 5 };
    0
}

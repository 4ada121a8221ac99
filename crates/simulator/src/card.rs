//! The card that the simulator presents: the limits of compute capability 9.0, on 8 multiprocessors.
//!
//! The figures are those of the CUDA C++ Programming Guide, "Technical Specifications per Compute
//! Capability".

use ptx_parser::Version;

pub const NAME: &str = "Warplab simulator";
pub const COMPUTE_CAPABILITY: (u32, u32) = (9, 0);
/// The newest PTX that it reads: that of CUDA 13.0.
pub const PTX_VERSION: Version = Version { major: 9, minor: 0 };

pub const MULTIPROCESSORS: u32 = 8;
pub const THREADS_PER_MULTIPROCESSOR: u32 = 2048;
pub const BLOCKS_PER_MULTIPROCESSOR: u32 = 32;
pub const REGISTERS_PER_MULTIPROCESSOR: u32 = 65_536;
pub const SHARED_BYTES_PER_MULTIPROCESSOR: u32 = 228 * 1024;

pub const THREADS_PER_BLOCK: u32 = 1024;
pub const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
pub const SHARED_BYTES_PER_BLOCK: u32 = 48 * 1024;
/// What a block may have once its kernel opts in.
pub const SHARED_BYTES_OPT_IN: u32 = 227 * 1024;
/// The system takes this much of a multiprocessor's shared memory for each block.
pub const SHARED_BYTES_RESERVED: u32 = 1024;
pub const BARRIERS_PER_BLOCK: usize = 16;

pub const CONSTANT_BYTES: u32 = 64 * 1024;
pub const PARAMETER_BYTES: u32 = 32_764;
pub const LOCAL_BYTES_PER_THREAD: u32 = 512 * 1024;

/// How many blocks of this size one multiprocessor holds at once.
///
/// Registers play no part: PTX has no limit on them, and the simulator allocates none.
pub fn resident_blocks(threads: u32, shared_bytes: u64) -> u32 {
    if threads == 0 || threads > THREADS_PER_BLOCK || shared_bytes > SHARED_BYTES_OPT_IN.into() {
        return 0;
    }
    let shared_bytes = (shared_bytes as u32 + SHARED_BYTES_RESERVED).next_multiple_of(128);
    BLOCKS_PER_MULTIPROCESSOR
        .min(THREADS_PER_MULTIPROCESSOR / threads.next_multiple_of(32))
        .min(SHARED_BYTES_PER_MULTIPROCESSOR / shared_bytes)
}

/// A block's shared memory is handed out in multiples of this many bytes.
pub const SHARED_ALLOCATION_UNIT: u32 = 128;

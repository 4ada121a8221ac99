//! The card that the simulator presents.
//!
//! The figures are those of the CUDA C++ Programming Guide, "Technical Specifications per Compute
//! Capability". Those that cards have in common are constants.

use ptx_parser::Version;

/// The newest PTX that it reads: that of CUDA 13.0.
pub const PTX_VERSION: Version = Version { major: 9, minor: 0 };

pub const THREADS_PER_BLOCK: u32 = 1024;
pub const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
pub const SHARED_BYTES_PER_BLOCK: u32 = 48 * 1024;
pub const BARRIERS_PER_BLOCK: usize = 16;

pub const CONSTANT_BYTES: u32 = 64 * 1024;
pub const PARAMETER_BYTES: u32 = 32_764;
pub const LOCAL_BYTES_PER_THREAD: u32 = 512 * 1024;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Card {
    pub name: String,
    pub compute_capability: (u32, u32),
    pub multiprocessors: u32,
    pub threads_per_multiprocessor: u32,
    pub blocks_per_multiprocessor: u32,
    pub registers_per_multiprocessor: u32,
    pub shared_bytes_per_multiprocessor: u32,
    /// What a block may have once its kernel opts in.
    pub shared_bytes_opt_in: u32,
    /// The system takes this much of a multiprocessor's shared memory for each block.
    pub shared_bytes_reserved: u32,
    /// A block's shared memory is handed out in multiples of this many bytes.
    pub shared_allocation_unit: u32,
}

/// The limits of compute capability 9.0, on 8 multiprocessors.
impl Default for Card {
    fn default() -> Self {
        Self {
            name: "Warplab simulator".to_owned(),
            compute_capability: (9, 0),
            multiprocessors: 8,
            threads_per_multiprocessor: 2048,
            blocks_per_multiprocessor: 32,
            registers_per_multiprocessor: 65_536,
            shared_bytes_per_multiprocessor: 228 * 1024,
            shared_bytes_opt_in: 227 * 1024,
            shared_bytes_reserved: 1024,
            shared_allocation_unit: 128,
        }
    }
}

impl Card {
    /// The number in `sm_90`.
    pub fn architecture(&self) -> u32 {
        10 * self.compute_capability.0 + self.compute_capability.1
    }

    /// How many warps have room for their registers. Each of four schedulers has a quarter of them,
    /// and hands them out eight a thread.
    pub fn warps_by_registers(&self, registers: u32) -> u32 {
        4 * (self.registers_per_multiprocessor / 4 / (32 * registers.max(1).next_multiple_of(8)))
    }

    /// How many blocks of this size one multiprocessor holds at once, if each thread has so many
    /// `registers`. PTX does not say how many, and 0 leaves them out.
    pub fn resident_blocks(&self, threads: u32, shared_bytes: u64, registers: u32) -> u32 {
        if threads == 0
            || threads > THREADS_PER_BLOCK
            || shared_bytes > self.shared_bytes_opt_in.into()
        {
            return 0;
        }
        let shared_bytes = (shared_bytes as u32 + self.shared_bytes_reserved)
            .next_multiple_of(self.shared_allocation_unit);
        self.blocks_per_multiprocessor
            .min(self.threads_per_multiprocessor / threads.next_multiple_of(32))
            .min(self.warps_by_registers(registers) / threads.div_ceil(32))
            .min(self.shared_bytes_per_multiprocessor / shared_bytes.max(1))
    }
}

//! The value of each `CUdevice_attribute` on the simulated card.

use simulator::card::{self, Card};

pub fn of_device(card: &Card, attribute: u32, ordinal: u32) -> Option<u32> {
    Some(match attribute {
        1 => card::THREADS_PER_BLOCK,
        2..=4 => card::MAX_BLOCK[attribute as usize - 2],
        5..=7 => card::MAX_GRID[attribute as usize - 5],
        8 => card::SHARED_BYTES_PER_BLOCK,
        9 => card::CONSTANT_BYTES,
        10 => 32,              // warp size
        11 => i32::MAX as u32, // pitch
        12 | 82 => card.registers_per_multiprocessor,
        16 => card.multiprocessors,
        33 => ordinal, // PCI bus
        39 => card.threads_per_multiprocessor,
        75 => card.compute_capability.0,
        76 => card.compute_capability.1,
        81 => card.shared_bytes_per_multiprocessor,
        97 => card.shared_bytes_opt_in,
        106 => card.blocks_per_multiprocessor,
        111 => card.shared_bytes_reserved,

        // Nominal figures, there only because programs divide by them.
        13 | 36 => 1_000_000, // core and memory clocks, kHz
        37 => 64,             // memory bus, bits
        38 => 1 << 20,        // L2 cache, bytes
        87 => 2,              // f32 speed over f64 speed

        // Alignments and largest extents of textures and surfaces.
        14 | 30 => 512,
        51 => 32,
        21 | 22 | 56 | 70 => 131_072,
        23 | 57 => 65_536,
        24..=26 | 58..=60 => 16_384,
        27 | 28 | 42 | 52 | 53 | 55 | 61 | 63 | 64 | 66 | 67 => 32_768,
        29 | 43 | 62 | 65 => 2048,
        54 | 68 => 2046,
        69 => 1 << 28,
        71 => 65_000,
        72 => 2_097_120,

        // Present: mapped and registered host memory, unified addressing, stream priorities,
        // managed memory, cooperative launches.
        19 | 41 | 78 | 83 | 89 | 91 | 95 | 99 => 1,
        // Absent: the rest, concurrent kernels and copy engines among them.
        15..=147 => 0,
        _ => return None,
    })
}

//! A seed becomes a kernel and its inputs.
//!
//! Every instruction under test writes a register of its own, and the kernel ends by storing them
//! all. So the first register on which two devices differ names the instruction at fault. Only
//! what the PTX manual gives one answer is generated; an [`Agreement`] states the exceptions.

mod atomics;
mod builder;
mod compute;
mod control;
mod edges;
mod memory;
mod warp;

use ptx_parser::Type;

use self::builder::Builder;
pub use self::builder::{FRAME, HEADER};
use crate::agreement::Agreement;

/// A function runs as one block of two warps.
pub const THREADS: usize = 64;

/// The global memory that a function may use as it likes: an area a thread, and one for the block.
pub const SCRATCH_BYTES: usize = (THREADS + 1) * memory::AREA_BYTES;

const STATEMENTS: usize = 24;

pub struct Function {
    pub ptx: String,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
}

/// A register that is loaded from the host's data.
pub struct Input {
    pub register: String,
    /// One for each thread.
    pub values: Vec<u64>,
}

/// A register that is compared between the devices.
pub struct Output {
    pub register: String,
    pub ty: Type,
    pub agreement: Agreement,
    /// The PTX that writes it.
    pub instruction: String,
}

impl Function {
    pub fn new(seed: u64) -> Self {
        let mut builder = Builder::new(seed);
        builder.prepare_memory();
        builder.statements(STATEMENTS);
        if builder.one_in(8) {
            builder.call(true);
        }
        builder.finish()
    }

    /// The inputs as the kernel reads them: a row for each, and eight bytes a thread.
    pub fn input_words(&self) -> Vec<u64> {
        let rows = self.inputs.iter();
        rows.flat_map(|input| &input.values).copied().collect()
    }

    /// Changes when the generator does, so that an old recording is noticed.
    pub fn fingerprint(&self) -> u32 {
        crc32fast::hash(self.ptx.as_bytes()) ^ crate::recording::digest(&self.input_words())
    }
}

impl Builder {
    fn statements(&mut self, count: usize) {
        for _ in 0..count {
            let can_nest = self.depth < 3;
            match self.rng.u32(0..100) {
                0..3 => self.carry_chain(),
                3..5 => self.pack_or_unpack(),
                5..9 => self.store(),
                9..14 => self.load(),
                14 => self.load_read_only(),
                15 => self.copy_asynchronously(),
                16..20 => self.private_atomic(),
                20 => self.special_register(),
                21..23 => self.call(false),
                23..28 => self.warp_instruction(),
                28..30 if self.depth == 0 => self.shuffle(),
                30..32 if self.depth == 0 => self.contended_atomic(),
                32..34 if self.depth == 0 => self.barrier(),
                34..38 if can_nest => self.branch(),
                38..41 if can_nest => self.repeat(),
                41 if can_nest => self.switch(),
                _ => self.compute(),
            }
        }
    }
}

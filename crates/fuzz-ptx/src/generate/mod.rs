//! A seed becomes a kernel and its inputs.
//!
//! Every instruction under test writes a register of its own, and the kernel ends by storing them
//! all. So the first register on which two devices differ names the instruction at fault. Only
//! what the PTX manual gives one answer is generated; an `Agreement` states the exceptions.

mod atomics;
mod builder;
mod compute;
mod control;
mod edges;
mod function;
mod memory;
mod warp;

use self::builder::Builder;

pub use self::builder::{FRAME, HEADER};
pub use self::function::{Function, Input, Output, THREADS};

/// The global memory that a function may use as it likes: an area a thread, and one for the block.
pub const SCRATCH_BYTES: usize = (THREADS + 1) * memory::AREA_BYTES;

const STATEMENTS: usize = 24;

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

//! A generated kernel, with its inputs and its outputs.

use ptx_parser::Type;

use crate::agreement::Agreement;

/// A function runs as one block of two warps.
pub const THREADS: usize = 64;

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
    /// The inputs as the kernel reads them: a row for each, and eight bytes a thread.
    pub fn input_words(&self) -> Vec<u64> {
        let rows = self.inputs.iter();
        rows.flat_map(|input| &input.values).copied().collect()
    }

    /// Changes when the generator does, so that an old recording is noticed.
    pub fn fingerprint(&self) -> u32 {
        crc32fast::hash(self.ptx.as_bytes()) ^ crate::digest::digest(&self.input_words())
    }
}

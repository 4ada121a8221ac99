//! The instruction set: which instructions exist, and the architecture and version that each needs.
//!
//! The tables follow the syntax and the "Target ISA notes" of each instruction in
//! [the PTX manual](https://docs.nvidia.com/cuda/parallel-thread-execution/#instructions).

mod ages;
mod forms;
mod pattern;
mod predefined;

pub use ages::{Age, ages, ages_of_opcode};
pub use forms::{is_instruction, is_listed_form, is_malformed};
pub use predefined::{RESERVED_NAMES, is_predefined};

fn lines(table: &str) -> impl Iterator<Item = &str> {
    let lines = table.lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
}

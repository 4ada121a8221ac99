//! Instructions that only compute: from registers to registers.
//!
//! Each has one [`Definition`], written for a single lane and for every type and modifier, in the
//! module of its family. The few forms that kernels spend their time in also have a SIMD version
//! in [`vectorised`], and a property test holds the two to the same answers.

mod atomic;
mod bits;
mod class;
mod compare;
mod convert;
mod definition;
mod float;
mod format;
mod integer;
mod narrow;
mod numbers;
mod opcode;
mod packed;
#[cfg(test)]
mod tests;

pub mod parts;
pub mod vectorised;

pub use self::atomic::{AtomicUpdate, atomic_update, bulk_update};
pub use self::class::class;
pub use self::definition::{Compute, Definition, Flag, Inputs};
pub use self::float::double_fma;
pub use self::format::Format;
pub use self::numbers::{Extension, extend};
pub use self::opcode::Opcode;

/// The definition of an opcode, if it is a computing instruction that the simulator has.
pub fn define(text: &str) -> Option<Definition> {
    let families = [
        integer::define,
        bits::define,
        float::define,
        compare::define,
        convert::define,
        packed::define,
        narrow::define,
    ];
    families.into_iter().find_map(|family| {
        let mut opcode = Opcode::new(text);
        family(&mut opcode).filter(|_| opcode.is_used_up())
    })
}

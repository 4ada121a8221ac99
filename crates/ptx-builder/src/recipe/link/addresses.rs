//! Lets neighbouring accesses share one address, each with a constant offset: `[%r1+16]`.
//!
//! LLVM has a pass for this, which is turned off because it changes the meaning of narrow indices.

use crate::llvm::{Machine, Module, Result};

pub fn share(module: &mut Module, machine: &Machine) -> Result<()> {
    module.separate_constant_offsets();
    module.run_passes("function(early-cse,dce)", machine)
}

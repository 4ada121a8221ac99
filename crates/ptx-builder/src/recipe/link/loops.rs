//! Gives Rust's loops the shape of C's, which is what LLVM's optimiser for GPUs expects.
//!
//! A `for` loop makes an `Option` in one branch and tests it in the next. Jump threading joins the
//! two, but LLVM skips that pass for a GPU. The loop's length then stays hidden, it is not unrolled,
//! and an array that it walks stays in local memory. So the pass runs here, unaware of the target.
//! An option forbids it to copy any instruction, so a barrier stays one barrier.

use crate::llvm::{Module, Result};

/// Inlines small functions, such as `next`, and threads the jumps. `simplifycfg` must wait, or it
/// would turn them into selects that every thread pays for. The last pass drops an `Option<&T>`'s
/// test for null while it is still known to be needless: of a static's address, it is not.
const THREAD_JUMPS: &str = "cgscc(inline,function(\
    sroa,early-cse,instcombine<no-verify-fixpoint>,jump-threading,simplifycfg,\
    instcombine<no-verify-fixpoint>))";

/// Moves each loop's test from its top to its bottom. LLVM would take an early `return` or `break`
/// at the bottom to be that test, and leave the loop as it is, unless the way back is a block.
const TEST_AT_THE_BOTTOM: &str = "function(break-crit-edges,loop(loop-rotate))";

pub fn straighten(module: &mut Module) -> Result<()> {
    module.run_portable_passes(&format!("globaldce,{THREAD_JUMPS},{TEST_AT_THE_BOTTOM}"))
}

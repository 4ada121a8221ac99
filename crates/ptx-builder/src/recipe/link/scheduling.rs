//! Decides whether a module needs Volta, the first architecture to schedule each thread by itself.
//!
//! Before it, a warp's threads run in lock-step: one that waits for another of its warp waits for
//! ever, and a warp function works only if all its lanes are at the same instruction. PTX that
//! targets Pascal gets that scheduling on newer cards too.

use ptx_parser::isa;

use crate::llvm::{Function, Instruction, Module, Operation, Ordering};
use crate::recipe::Arch;

/// Parts of the names of warp functions, in LLVM's intrinsics and in inline PTX.
const WARP_FUNCTIONS: [&str; 4] = ["shfl.", "vote.", "bar.warp.", "activemask"];

/// `runs_in_lock_step` is the author's promise that no thread waits for another of its warp.
pub fn oldest_arch(module: &Module, runs_in_lock_step: bool) -> Arch {
    let needs_volta = |function: Function| {
        function.instructions().into_iter().any(|instruction| {
            let may_need_own_schedule =
                may_wait(function, instruction) || is_warp_function(instruction);
            orders_memory(instruction) || may_need_own_schedule && !runs_in_lock_step
        })
    };
    let for_scheduling = match module.functions().into_iter().any(needs_volta) {
        true => Arch::Sm70,
        false => Arch::Sm35,
    };
    let intrinsics = module.functions().into_iter().filter_map(arch_of_intrinsic);
    intrinsics.fold(for_scheduling, Arch::max)
}

/// LLVM aborts on an intrinsic that its target lacks. Most are named after their instruction.
fn arch_of_intrinsic(function: Function) -> Option<Arch> {
    let name = function.is_used().then(|| function.name())?;
    let opcode = name.strip_prefix("llvm.nvvm.")?;
    Arch::all().find(|arch| isa::ages_of_opcode(opcode).all(|age| arch.has(age)))
}

/// Whether it may look again and again at what another thread writes, as a lock does.
fn may_wait(function: Function, instruction: Instruction) -> bool {
    let in_assembly = |text: String| text.contains("atom.") || text.contains("ld.volatile");
    let sees_other_threads = instruction.is_volatile_load()
        || (instruction.as_atomic()).is_some_and(|atomic| atomic.operation != Operation::Store)
        || instruction.callee_text().is_some_and(in_assembly);
    if !sees_other_threads {
        return false;
    }
    let dependents = instruction.dependents();
    if !function.is_kernel() {
        // It may be called from a loop.
        return !dependents.is_empty();
    }
    // What is stored, or passed to a function, may come back to decide a branch.
    let may_steer = |user: Instruction| {
        let is_call = (user.callee_text()).is_some_and(|name| !name.starts_with("llvm."));
        (user.is_branch() || user.is_write() || is_call) && user.is_in_loop()
    };
    instruction.is_in_loop() && dependents.into_iter().any(may_steer)
}

/// Acquire and release came with Volta's memory model.
fn orders_memory(instruction: Instruction) -> bool {
    let is_ordered = |ordering| ordering != Ordering::Relaxed;
    instruction.is_fence()
        || instruction
            .as_atomic()
            .is_some_and(|atomic| match atomic.operation {
                Operation::CompareExchange { on_failure } if is_ordered(on_failure) => true,
                _ => is_ordered(atomic.ordering),
            })
}

fn is_warp_function(instruction: Instruction) -> bool {
    let text = instruction.callee_text().unwrap_or_default();
    WARP_FUNCTIONS.iter().any(|part| text.contains(part))
}

//! Tells LLVM the rules that CUDA code follows and Rust code does not state.

use super::names;
use crate::llvm::{Callee, Module};
use crate::recipe::Options;

pub fn adopt_cuda_rules(module: &Module, options: Options) {
    for function in module
        .functions()
        .into_iter()
        .filter(|function| function.is_defined())
    {
        // The link step chooses the architecture, whatever the function was compiled for.
        function.remove_property("target-cpu");
        function.remove_property("target-features");
        // Any function may hold a barrier, which all threads must reach by the same instruction, so
        // a call must not be copied into branches. LLVM lifts this where it sees no need.
        function.add_attribute("convergent");
        if options.ftz {
            function.set_property("denormal-fp-math-f32", "preserve-sign,preserve-sign");
        }
        let path = names::demangle(&function.name());
        if path.contains("core::fmt::") || path.contains("cuda_ext::print::") {
            // Printing is slow whatever is done to it, so it may as well be short.
            function.add_attribute("optsize");
            function.add_attribute("minsize");
        }
        for instruction in function.instructions() {
            if options.fma_contraction {
                // As nvcc does, let `a * b + c` be one instruction with one rounding.
                instruction.allow_contraction();
            }
            if let Some(call) = instruction.as_call()
                && let Callee::Pointer
                | Callee::Assembly {
                    has_side_effects: true,
                } = call.callee()
            {
                call.add_attribute("convergent");
            }
        }
    }
}

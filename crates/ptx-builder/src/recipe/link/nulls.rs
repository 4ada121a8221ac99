//! Keeps a null pointer null, so that `None` and `Some(&local)` stay apart.
//!
//! LLVM's code generator takes null to belong to any address space. Given a pointer that is either
//! null or a local variable's, it converts null to a local address. PTX leaves that undefined: the
//! result may equal a variable's address, and does not convert back to null.

use crate::llvm::Module;

/// Global addresses are generic ones as they stand, so null survives a conversion to this space.
const GLOBAL: u32 = 1;

/// Says that each null is a global address. A pointer that may be that, or local or shared, then
/// stays generic.
pub fn pin_to_global_memory(module: &Module) {
    for instruction in module.instructions() {
        instruction.place_nulls_in(GLOBAL);
    }
}

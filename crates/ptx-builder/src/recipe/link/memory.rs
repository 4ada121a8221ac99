//! Puts each static that `#[address_space]` marked into that kind of memory.

use super::names;
use crate::llvm::{Linkage, Module, Result};

// LLVM's numbers for the address spaces.
const GLOBAL: u32 = 1;
const SHARED: u32 = 3;
const CONSTANT: u32 = 4;

pub fn place_statics(module: &Module) -> Result<()> {
    for global in module.globals() {
        let name = global.name();
        if name == "_Zcuda_std_dyn_shared" {
            global
                .move_to_unsized(SHARED, 16)
                .set_name("dynamic_shared");
            continue;
        }
        let section = global.section().unwrap_or_default();
        match section
            .strip_prefix("cuda_ext.space.")
            .and_then(|space| space.parse().ok())
        {
            None => {}
            Some(SHARED) => {
                // Each block gets its own, which nothing can fill beforehand or look up.
                let moved = global.move_to(SHARED);
                moved.discard_initial_value();
                // A read must stay a read even if no thread writes first, or all write the same.
                moved.set_contents_unknown();
                moved.set_linkage(Linkage::Internal);
            }
            Some(space @ (GLOBAL | CONSTANT)) => global.move_to(space).set_contents_unknown(),
            Some(_) => {
                let name = names::demangle(&name);
                return Err(format!(
                    "the static `{name}` cannot be in local memory; use `let`"
                ));
            }
        }
    }
    Ok(())
}

//! Refuses a write through a shared reference, such as `*(input.as_ptr() as *mut f32) = 1.0`.
//!
//! That is undefined behaviour in Rust, and the optimiser would delete the write without a word. So
//! the search is made in a copy of the module, in which nothing is marked as read-only.

use std::collections::HashSet;

use super::names;
use super::notes::Notes;
use crate::llvm::{Instruction, Linkage, Machine, Module, Origin, Result, space};
use crate::recipe::rustc::LIBRARY_PATH;

/// Enough to see where most pointers come from, in a fraction of the optimiser's time.
const FIRST_LOOK: &str = "globaldce,cgscc(inline,function(sroa,early-cse,simplifycfg)),globaldce";

/// Memory that a kernel may only read, by names that are the same in the copy.
#[derive(PartialEq, Eq, Hash)]
enum Memory {
    Parameter { kernel: String, index: usize },
    Static(String),
}

pub fn check_writes(module: &Module, machine: &Machine, notes: &Notes) -> Result<()> {
    let read_only = read_only_memory(module);
    let is_read_only = |origin: &Origin| name(origin).is_some_and(|it| read_only.contains(&it));
    let mut copy = module.duplicate();
    allow_writes_to_parameters(&copy);
    for global in copy.globals() {
        if global.is_defined() && is_read_only(&Origin::Static(global)) {
            global.make_mutable();
            // Or a write that nothing reads would be dropped.
            global.set_linkage(Linkage::External);
        }
    }
    copy.run_passes(FIRST_LOOK, machine)?;
    if !writes(&copy).any(|write| write.origins().iter().any(is_read_only)) {
        return Ok(());
    }

    // The write may be in code that never runs, as the owned half of a borrowed `Cow` is.
    copy.run_passes("default<O3>", machine)?;
    for write in writes(&copy) {
        let origins = write.origins();
        if origins.iter().all(is_read_only)
            && let Some(memory) = origins.first().and_then(name)
        {
            return Err(refusal(write, &memory, notes));
        }
    }
    // What remains may or may not go to a parameter. If it does, it must not be lost.
    allow_writes_to_parameters(module);
    Ok(())
}

fn read_only_memory(module: &Module) -> HashSet<Memory> {
    let kernels = module
        .functions()
        .into_iter()
        .filter(|function| function.is_kernel());
    let parameters = kernels
        .flat_map(|kernel| kernel.parameters())
        .filter(|parameter| parameter.has_attribute("readonly"))
        .map(Origin::Parameter);
    let statics = (module.globals().into_iter())
        .filter(|global| global.is_constant() || global.space() == space::CONSTANT)
        .map(Origin::Static);
    parameters
        .chain(statics)
        .filter_map(|origin| name(&origin))
        .collect()
}

fn name(origin: &Origin) -> Option<Memory> {
    match origin {
        Origin::Parameter(parameter) => Some(Memory::Parameter {
            kernel: parameter.function.name(),
            index: parameter.index,
        }),
        Origin::Static(global) => Some(global.name())
            .filter(|name| !name.is_empty())
            .map(Memory::Static),
        Origin::Stack | Origin::Unknown => None,
    }
}

fn allow_writes_to_parameters(module: &Module) {
    let defined = module
        .functions()
        .into_iter()
        .filter(|function| function.is_defined());
    for parameter in defined.flat_map(|function| function.parameters()) {
        if parameter.has_attribute("readonly") {
            for promise in ["readonly", "noalias", "captures"] {
                parameter.remove_attribute(promise);
            }
        }
    }
}

fn writes<'m>(module: &'m Module) -> impl Iterator<Item = Instruction<'m>> {
    module
        .instructions()
        .into_iter()
        .filter(|instruction| instruction.is_write())
}

fn refusal(write: Instruction, memory: &Memory, notes: &Notes) -> String {
    let line = write.attribute_to(|file| !file.starts_with(LIBRARY_PATH));
    let place = line.map_or("a kernel".into(), |line| {
        format!("{}:{}", line.file, line.number)
    });
    match memory {
        Memory::Parameter { kernel, index } => format!(
            "{place} writes through `{}`, a shared reference, which `{kernel}` may only read. \
             Declare that parameter as a `cuda_ext::Out<T>`, or as a raw pointer, `*mut T`",
            (notes.parameter(kernel, *index)).map_or(String::new(), ToString::to_string)
        ),
        Memory::Static(name) => format!(
            "{place} writes to `{}`, a constant, which a kernel may only read. Keep what changes \
             in a `static mut` in global memory, or in a buffer passed as `Out<T>` or `*mut T`",
            names::last_word(name)
        ),
    }
}

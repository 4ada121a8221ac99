//! Cuts a crate's bitcode into its modules, each of which gets PTX of its own.

use super::Job;
use super::notes::{self, Notes};
use crate::llvm::{Linkage, Llvm, Module, Result, Value};

pub fn join(llvm: &'static Llvm, crates: &[Vec<u8>]) -> Result<Vec<u8>> {
    let (first, rest) = match crates {
        [only] => return Ok(only.clone()),
        _ => crates.split_first().ok_or(notes::NO_KERNEL)?,
    };
    let context = llvm.context();
    let mut module = Module::parse(&context, first)?;
    rest.iter().try_for_each(|other| module.link(other))?;
    Ok(module.to_bitcode())
}

pub fn modules(llvm: &'static Llvm, bitcode: &[u8]) -> Result<Vec<String>> {
    let context = llvm.context();
    let kernels = Notes::read(&Module::open(&context, bitcode)?, "")?.kernels;
    let top_module = |path: &str| path.split("::").take(2).collect::<Vec<_>>().join("::");
    let mut paths: Vec<_> = kernels
        .iter()
        .map(|kernel| top_module(&kernel.module_path))
        .collect();
    paths.sort();
    paths.dedup();
    Ok(paths)
}

/// The result depends on nothing else in the crate, so it is the same after an edit elsewhere.
pub fn extract(llvm: &'static Llvm, job: &Job) -> Result<Vec<u8>> {
    let context = llvm.context();
    let mut whole = Module::open(&context, job.bitcode)?;
    let wanted = Notes::read(&whole, job.scope)?.symbols;
    whole.delete_globals(|global| global.name().starts_with("llvm."));
    whole.offer_on_demand();
    export(&whole, |symbol| wanted.contains(&symbol.name()));
    let mut part = Module::parse_text(&context, "")?;
    part.absorb(whole)?;
    // The host may look up the statics that came along.
    export(&part, |symbol| symbol.is_defined() && symbol.is_exported());
    // Inline PTX notes its offset in all the source that rustc read, which an edit anywhere moves.
    part.remove_metadata(c"srcloc");
    Ok(part.to_bitcode())
}

fn export(module: &Module, is_chosen: impl Fn(&Value) -> bool) {
    let chosen = module.symbols().into_iter().filter(is_chosen);
    chosen.for_each(|symbol| symbol.set_linkage(Linkage::External));
}

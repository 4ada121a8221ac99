//! The link step: gives `cuda_std` what it expects of its code generator, and emits PTX.
//!
//! With `WARPLAB_DUMP_IR` set to a directory, the LLVM assembly after each stage is written there.

mod addresses;
mod atomics;
mod copies;
mod loops;
mod memory;
mod names;
mod notes;
mod nulls;
mod orderings;
mod panics;
mod read_only;
mod scheduling;
mod semantics;
mod substitutes;

use std::cell::Cell;
use std::path::Path;
use std::{env, fs};

pub use notes::Kernel;
use notes::Notes;

use super::{Arch, LIBRARY_PATH, Unit};
use crate::Error;
use crate::llvm::{Callee, Context, Linkage, Llvm, Machine, Module, Result};

/// The functions that the driver supplies when it loads a module.
const DRIVER_FUNCTIONS: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

/// The outcome of linking.
pub struct Linked {
    pub ptx: String,
    pub kernels: Vec<Kernel>,
}

/// Turns a unit's bitcode into PTX.
pub fn link(
    llvm: &'static Llvm,
    unit: &Unit,
    bitcode: &[u8],
    library: &[u8],
    arch: Arch,
) -> crate::Result<Linked> {
    let failed = |stage| {
        move |cause| Error::Link {
            input: unit.label.clone(),
            stage,
            cause,
        }
    };
    let context = llvm.context();
    let mut module = Module::parse(&context, bitcode).map_err(failed("read"))?;
    let notes = Notes::read(&module, unit).map_err(failed("read"))?;
    let arch = notes.arch.max(arch);
    let machine = machine_for(&context, arch).map_err(failed("read"))?;
    module.set_machine(&machine);

    let needed = Cell::new(arch);
    let mut count = 0;
    let mut stage = |name, work: &dyn Fn(&mut Module) -> Result<()>| {
        count += 1;
        work(&mut module)
            .and_then(|()| dump(&module, unit, count, name))
            .map_err(failed(name))
    };
    stage("kernels", &|module| {
        substitutes::redirect(module);
        notes.apply(module, &machine)
    })?;
    stage("library", &|module| add_library(module, library))?;
    stage("memory", &|module| memory::place_statics(module))?;
    stage("semantics", &|module| {
        semantics::adopt_cuda_rules(module);
        panics::inline_panics(module);
        module.verify()
    })?;
    stage("writes", &|module| {
        read_only::check_writes(module, &machine, &notes)
    })?;
    stage("loops", &loops::straighten)?;
    stage("optimise", &|module| {
        module.run_passes("default<O3>", &machine)
    })?;
    stage("atomics", &|module| {
        needed.set(scheduling::oldest_arch(module, notes.runs_in_lock_step));
        orderings::complete(module, &machine)
    })?;
    stage("copies", &|module| {
        copies::widen(module);
        module.verify()
    })?;
    stage("addresses", &|module| addresses::share(module, &machine))?;
    stage("lines", &|module| point_at_user_lines(module, &machine))?;
    stage("nulls", &|module| {
        nulls::pin_to_global_memory(module);
        Ok(())
    })?;
    stage("names", &|module| {
        require_definitions(module)?;
        names::make_plain(module);
        Ok(())
    })?;
    let machine = machine_for(&context, arch.max(needed.get())).map_err(failed("emit"))?;
    let ptx = module.emit(&machine).map_err(failed("emit"))?;
    Ok(Linked {
        ptx,
        kernels: notes.kernels,
    })
}

/// Joins the library's parts into one module, from which a unit takes only what it uses.
pub fn merge_library(llvm: &'static Llvm, parts: &[Vec<u8>]) -> Result<Vec<u8>> {
    let context = llvm.context();
    let (first, rest) = parts.split_first().ok_or("the library is empty")?;
    let mut library = Module::parse(&context, first)?;
    library.set_machine(&machine_for(&context, Arch::default())?);
    rest.iter().try_for_each(|part| library.link(part))?;
    library.absorb(Module::parse_text(&context, &atomics::definitions())?)?;
    library.delete_globals(|global| global.name().starts_with("llvm."));
    substitutes::redirect(&library);
    let functions = library.functions().into_iter().map(|function| *function);
    functions
        .chain(library.globals().into_iter().map(|global| *global))
        .filter(|symbol| symbol.is_defined() && symbol.is_exported())
        .for_each(|symbol| symbol.set_linkage(Linkage::OnDemand));
    Ok(library.to_bitcode())
}

fn machine_for(context: &Context, arch: Arch) -> Result<Machine<'_>> {
    Machine::new(context, &arch.to_string(), arch.ptx_version())
}

/// Links in the library, and hides all of it from the driver.
fn add_library(module: &mut Module, library: &[u8]) -> Result<()> {
    // What `Notes::apply` left exported are the statics that the host may look up.
    let exported = module
        .globals()
        .into_iter()
        .filter(|global| global.is_defined() && global.is_exported());
    let for_host: Vec<_> = exported.map(|global| global.name()).collect();
    module.link(library)?;
    for function in module.functions() {
        if function.is_defined() && !function.is_kernel() {
            function.set_linkage(Linkage::Internal);
        }
    }
    for global in module.globals() {
        if global.is_defined() && !for_host.contains(&global.name()) {
            global.set_linkage(Linkage::Internal);
        }
    }
    Ok(())
}

/// Attributes code inlined from libraries to the user's line that called it, panics included.
fn point_at_user_lines(module: &mut Module, machine: &Machine) -> Result<()> {
    for function in module.functions() {
        for instruction in function.instructions() {
            let line = instruction.attribute_to(|file| !file.starts_with(LIBRARY_PATH));
            if let Some(call) = instruction.as_call()
                && let Callee::Function(callee) = call.callee()
                && callee.name() == panics::REPORT
            {
                panics::complete_report(call, line);
            }
        }
    }
    panics::shorten_reports(module, machine)
}

/// Fails now on what the driver would refuse at load time.
fn require_definitions(module: &Module) -> Result<()> {
    let undefined = module
        .functions()
        .into_iter()
        .filter(|function| !function.is_defined() && function.is_used());
    let mut names = undefined.map(|function| function.name());
    match names
        .find(|name| !name.starts_with("llvm.") && !DRIVER_FUNCTIONS.contains(&name.as_str()))
    {
        Some(name) => Err(format!(
            "`{}` is called, but does not exist on the GPU",
            names::demangle(&name)
        )),
        None => Ok(()),
    }
}

fn dump(module: &Module, unit: &Unit, count: u32, stage: &str) -> Result<()> {
    let Some(directory) = env::var_os("WARPLAB_DUMP_IR") else {
        return Ok(());
    };
    let name = unit.module_path.replace("::", "-");
    let file = Path::new(&directory).join(format!("{name}.{count}-{stage}.ll"));
    fs::create_dir_all(&directory)
        .and_then(|()| fs::write(&file, module.to_text()))
        .map_err(|error| format!("cannot write {}: {error}", file.display()))
}

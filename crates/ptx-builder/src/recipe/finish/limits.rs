//! Refuses a module that declares more memory than a GPU has.

use std::cmp::Reverse;

use ptx_parser::{Function, Module, Space, Variable};

use super::report::Report;
use super::uses::{Uses, declared, instructions, names};
use crate::recipe::Arch;

const KIB: u64 = 1024;
const CONSTANT_BYTES: u64 = 64 * KIB;
const LOCAL_BYTES: u64 = 512 * KIB;
const PARAMETER_BYTES: u64 = 4 * KIB;

/// How many of the largest items a report lists.
const MOST_LISTED: usize = 5;

/// A block can have more only as dynamic shared memory, unless the module is for one generation.
fn shared_bytes(arch: Arch) -> u64 {
    match arch {
        Arch::Sm120a | Arch::Sm121a => 99 * KIB,
        _ if arch.is_specific() => 227 * KIB,
        _ => 48 * KIB,
    }
}

pub fn check(module: &Module, arch: Arch) -> Result<(), Report> {
    let uses = Uses::new(module);
    check_constant(module)?;
    for kernel in module.functions.iter().filter(|each| each.is_kernel) {
        check_parameters(kernel)?;
        check_shared(module, kernel, &uses, shared_bytes(arch))?;
        check_local(kernel, &uses)?;
    }
    Ok(())
}

fn check_constant(module: &Module) -> Result<(), Report> {
    let statics: Vec<_> = (module.variables.iter())
        .filter(|variable| variable.space == Space::Constant)
        .collect();
    let bytes = total(statics.iter().copied());
    if bytes <= CONSTANT_BYTES {
        return Ok(());
    }
    Err(with_largest(
        format!(
            "this module has {bytes} bytes of constant memory, and the limit is {CONSTANT_BYTES}"
        ),
        "keep a large table in global memory: make it a plain `static`, or pass it as a slice",
        statics,
        &module.functions.iter().collect::<Vec<_>>(),
    ))
}

fn check_parameters(kernel: &Function) -> Result<(), Report> {
    let bytes = total(&kernel.parameters);
    if bytes <= PARAMETER_BYTES {
        return Ok(());
    }
    Err(Report::new(
        format!(
            "the kernel `{}` has {bytes} bytes of parameters, and the limit is {PARAMETER_BYTES}",
            kernel.name
        ),
        Some(kernel.line),
        "copy a large value to the device, and pass it as `&T` or `&[T]`",
    ))
}

fn check_shared(module: &Module, kernel: &Function, uses: &Uses, limit: u64) -> Result<(), Report> {
    let reached = uses.reached_from(&kernel.name);
    let functions: Vec<_> = (module.functions.iter())
        .filter(|function| reached.contains(&*function.name))
        .collect();
    let statics: Vec<_> = (module.variables.iter())
        .filter(|variable| reached.contains(&*variable.name))
        .chain(functions.iter().flat_map(|function| declared(function)))
        .filter(|variable| variable.space == Space::Shared && !variable.is_extern)
        .collect();
    let bytes = total(statics.iter().copied());
    if bytes <= limit {
        return Ok(());
    }
    Err(with_largest(
        format!(
            "the kernel `{}` has {bytes} bytes of static shared memory, and the limit is {limit}",
            kernel.name
        ),
        "use smaller tiles, or `cuda_ext::SharedArray::dynamic()`, whose size the launch gives",
        statics,
        &functions,
    ))
}

fn check_local(kernel: &Function, uses: &Uses) -> Result<(), Report> {
    let mut chain = uses.costliest_calls(&kernel.name, stack_bytes);
    let bytes = stack_bytes(&chain);
    if bytes <= LOCAL_BYTES {
        return Ok(());
    }
    chain.retain(|function| frame_bytes(function) > 0);
    chain.sort_by_key(|function| Reverse(frame_bytes(function)));
    let report = Report::new(
        format!(
            "the kernel `{}` has {bytes} bytes of local memory in each thread, and the limit is \
             {LOCAL_BYTES}",
            kernel.name
        ),
        Some(chain[0].line),
        "every thread has its own copy of a local array; keep a large one in a device buffer",
    );
    let largest = chain.into_iter().take(MOST_LISTED);
    Err(largest.fold(report, |report, function| {
        let (name, bytes) = (&function.name, frame_bytes(function));
        let note = format!("the variables of `{name}` take {bytes} bytes");
        report.note(note, Some(function.line))
    }))
}

/// A report at the first use of the largest static, since PTX has no line for a declaration.
fn with_largest(
    message: String,
    help: &'static str,
    mut statics: Vec<&Variable>,
    users: &[&Function],
) -> Report {
    let first_use = |variable: &Variable| {
        let mut all = users.iter().flat_map(|function| instructions(function));
        let user = all.find(|instruction| names(instruction).contains(&&*variable.name));
        user.map(|instruction| instruction.line)
    };
    statics.sort_by_key(|variable| Reverse(variable.bytes()));
    let report = Report::new(message, first_use(statics[0]), help);
    let largest = statics.into_iter().take(MOST_LISTED);
    largest.fold(report, |report, variable| {
        let note = format!("`{}` takes {} bytes", variable.name, variable.bytes());
        report.note(note, first_use(variable))
    })
}

/// The size of `variables`, laid out in order.
fn total<'m>(variables: impl IntoIterator<Item = &'m Variable>) -> u64 {
    variables.into_iter().fold(0, |end: u64, variable| {
        end.next_multiple_of(variable.align.into()) + variable.bytes()
    })
}

fn frame_bytes(function: &Function) -> u64 {
    total(declared(function).filter(|variable| variable.space == Space::Local))
}

fn stack_bytes(chain: &[&Function]) -> u64 {
    chain.iter().map(|function| frame_bytes(function)).sum()
}

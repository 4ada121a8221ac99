//! What launches need to know of a kernel, from all the routines that it can reach.

use std::collections::BTreeSet;
use std::sync::Arc;

use ptx_parser::Function;
use ptx_parser::signature::{Layout, Role, Signature};
use sim_events::RoutineId;
use simulator::memory::SharedLayout;
use simulator::program::Program;
use simulator::variables::SharedVariable;
use simulator::{Contact, Kernel, LoadError, card};

use crate::decode::{self, Uses};

/// A kernel's syntax, the PTX that it is in, and the architecture which that was written for.
pub struct Source<'a> {
    pub function: &'a Function,
    pub ptx: &'a str,
    pub target: u32,
}

/// `uses` has an entry for each routine of `program`.
pub fn describe(
    Source {
        function,
        ptx,
        target,
    }: Source<'_>,
    routine: RoutineId,
    program: &Program,
    uses: &[Uses],
    shared: &[SharedVariable],
) -> Result<Kernel, LoadError> {
    let reached = reachable(routine, program, uses);
    Ok(Kernel {
        name: function.name.clone(),
        parameters: decode::kernel_parameters(function)?,
        max_threads: function
            .max_threads
            .map_or(card::THREADS_PER_BLOCK, |most| {
                most.min(card::THREADS_PER_BLOCK)
            }),
        static_shared_bytes: static_shared_bytes(function, &reached, shared)?,
        local_bytes: program.routines[routine.0].stack_bytes,
        target,
        unsupported: (reached.callees.iter()).find_map(|&it| uses[it].unsupported.clone()),
        indexes: reached.indexes,
        recurses: recurses(&reached.callees, uses),
        required_block: function.required_block,
        register_limit: function.register_limit(),
        routine,
        rust_names: rust_names(ptx, function),
        elements: elements(ptx, function).unwrap_or_default(),
        cooperates: reached.cooperates || !reached.shared_slots.is_empty(),
        communicates: reached.communicates,
        syncs_grid: reached.syncs_grid,
        signals_host: reached.signals_host,
        contact: contact(&reached, program),
        uses_heap: reached.heap,
        starts_jobs: reached.async_proxy,
        shared_layout: shared_layout(&reached, shared),
        shared_slots: reached.shared_slots,
    })
}

fn contact(reached: &Uses, program: &Program) -> Contact {
    let routines = reached
        .callees
        .iter()
        .map(|&index| &program.routines[index]);
    let mut code = routines.flat_map(|routine| &routine.code);
    if !reached.communicates || !code.clone().any(|instruction| instruction.op.polls()) {
        Contact::None
    } else if code.any(|instruction| instruction.op.orders()) {
        Contact::Ordered
    } else {
        Contact::Relaxed
    }
}

/// What a kernel and everything that it may call use between them.
fn reachable(kernel: RoutineId, program: &Program, uses: &[Uses]) -> Uses {
    let mut total = Uses::default();
    let mut pending = vec![kernel.0];
    while let Some(routine) = pending.pop() {
        if !total.callees.insert(routine) {
            continue;
        }
        let used = &uses[routine];
        total.shared_slots.extend(&used.shared_slots);
        total.indexes = [0, 1, 2].map(|axis| total.indexes[axis] | used.indexes[axis]);
        total.cooperates |= used.cooperates;
        total.communicates |= used.communicates;
        total.syncs_grid |= used.syncs_grid;
        total.signals_host |= used.signals_host;
        total.heap |= used.heap;
        total.async_proxy |= used.async_proxy;
        total.packs_shared |= used.packs_shared;
        pending.extend(&used.callees);
        if used.calls_pointers && !std::mem::replace(&mut total.calls_pointers, true) {
            pending.extend((0..uses.len()).filter(|&other| !program.routines[other].is_kernel));
        }
    }
    total
}

/// Takes away the routines that call none of the others, until only circles are left.
fn recurses(routines: &BTreeSet<usize>, uses: &[Uses]) -> bool {
    let mut left = routines.clone();
    loop {
        let calls_another = |routine: &usize| !uses[*routine].callees.is_disjoint(&left);
        let callers: BTreeSet<usize> = left.iter().copied().filter(calls_another).collect();
        if callers.len() == left.len() {
            return !left.is_empty();
        }
        left = callers;
    }
}

fn shared_layout(uses: &Uses, shared: &[SharedVariable]) -> SharedLayout {
    let slots = uses.shared_slots.iter().filter(|_| uses.packs_shared);
    SharedLayout::packed(slots.map(|&slot| (slot, shared[slot].bytes, shared[slot].align)))
}

fn static_shared_bytes(
    kernel: &Function,
    uses: &Uses,
    shared: &[SharedVariable],
) -> Result<u32, LoadError> {
    let variables = uses.shared_slots.iter().map(|&slot| &shared[slot]);
    let bytes = variables.fold(0_u64, |end, variable| {
        end.next_multiple_of(variable.align.into()) + variable.bytes.unwrap_or(0)
    });
    if bytes > card::SHARED_BYTES_PER_BLOCK.into() {
        let cause = format!(
            "`{}` declares {bytes} bytes of shared memory, and the limit is {}",
            kernel.name,
            card::SHARED_BYTES_PER_BLOCK
        );
        return Err(LoadError::malformed(kernel.line, cause));
    }
    Ok(bytes as u32)
}

/// The Rust name behind each of a kernel's PTX parameters, if `ptx` records a signature that fits it.
/// A driver loads a module whatever its comments say, so refusing one that does not is left to launches.
fn rust_names(ptx: &str, kernel: &Function) -> Option<Vec<String>> {
    let signature = Signature::read(ptx, &kernel.name, &kernel.parameters).ok()?;
    let parameters = signature.parameters?.into_iter();
    let names = parameters.flat_map(|each| each.slots.map(move |_| each.name.clone()));
    Some(names.collect())
}

fn elements(ptx: &str, kernel: &Function) -> Option<Vec<Option<Arc<Layout>>>> {
    let signature = Signature::read(ptx, &kernel.name, &kernel.parameters).ok()?;
    let elements = signature.parameters?.into_iter().flat_map(|each| {
        let element = each
            .layout
            .filter(|_| each.role != Role::Value)
            .map(Arc::new);
        each.slots.map(move |_| element.clone())
    });
    Some(elements.collect())
}

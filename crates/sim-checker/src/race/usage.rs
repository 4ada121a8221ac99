//! Reads the code around an access, to see where its values come from and what is done with them.

use sim_events::{Class, Instruction, Pc, Register, RowId};

/// What some path does with a loaded value, before it next writes memory or meets a barrier.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// It decides whether some instruction is executed.
    pub decides: bool,
    /// It decides, and the address is loaded again.
    pub polls: bool,
    /// It decides, and a fence follows.
    pub leads_to_fence: bool,
    /// It is what a compare-and-swap on the same address expects.
    pub seeds_compare_and_swap: bool,
    /// Something computed from it is stored to the same address.
    pub is_stored_back: bool,
    /// It decides, and this instruction stores something else to the same address.
    pub guarded_store: Option<Pc>,
}

/// How many instructions are read for one load.
const REACH: usize = 256;

#[derive(Clone)]
struct Path {
    pc: Pc,
    /// The rows that depend on the value.
    derived: Vec<RowId>,
    has_decided: bool,
    /// The load's address register still holds what it did.
    keeps_address: bool,
}

#[inline]
fn rows<'a>(registers: impl IntoIterator<Item = &'a Register>) -> impl Iterator<Item = RowId> {
    let rows = registers.into_iter().flat_map(|it| [it.low, it.high]);
    rows.filter(|&row| row != RowId::ZERO)
}

#[inline]
fn places(instruction: &Instruction) -> impl Iterator<Item = (Register, i64)> {
    instruction.addresses.iter().map(|it| (it.base, it.offset))
}

#[inline]
fn is_compare_and_swap(instruction: &Instruction) -> bool {
    instruction.class == Class::Atomic && instruction.reads.len() == 2
}

#[inline]
pub fn has_compare_and_swap(code: &[Instruction]) -> bool {
    code.iter().any(is_compare_and_swap)
}

#[inline]
pub fn of_load(code: &[Instruction], pc: Pc) -> Usage {
    let (load, mut usage) = (&code[pc], Usage::default());
    let address_rows: Vec<_> = rows(load.addresses.iter().map(|it| &it.base)).collect();
    let keeps_address = |it: &Instruction| !rows(&it.writes).any(|row| address_rows.contains(&row));
    let start = |&pc| Path {
        pc,
        derived: rows(&load.writes).collect(),
        has_decided: false,
        keeps_address: keeps_address(load),
    };
    let mut pending: Vec<_> = load.successors.iter().map(start).collect();
    let mut seen = Vec::new();
    while let Some(mut path) = pending.pop()
        && seen.len() < REACH
    {
        if seen.contains(&path.pc) {
            continue;
        }
        seen.push(path.pc);
        let next = &code[path.pc];
        let is_derived = |it: &[Register]| rows(it).any(|row| path.derived.contains(&row));
        let uses_value = is_derived(&next.reads);
        path.has_decided |=
            is_derived(next.guard.as_slice()) || uses_value && next.class == Class::Branch;
        usage.decides |= path.has_decided;
        let is_same_address = path.keeps_address && places(next).eq(places(load));

        let goes_on = match next.class {
            Class::Load if is_same_address => {
                usage.polls |= path.has_decided;
                false
            }
            Class::Store if is_same_address && uses_value => {
                usage.is_stored_back = true;
                false
            }
            Class::Store if is_same_address && path.has_decided => {
                usage.guarded_store = Some(path.pc);
                false
            }
            Class::Atomic => {
                usage.seeds_compare_and_swap |=
                    is_same_address && is_compare_and_swap(next) && is_derived(&next.reads[..1]);
                false
            }
            Class::Fence => {
                usage.leads_to_fence |= path.has_decided;
                true
            }
            Class::Store | Class::Barrier | Class::Call => false,
            _ => true,
        };
        if goes_on {
            if uses_value {
                path.derived.extend(rows(&next.writes));
            } else if next.guard.is_none() {
                path.derived
                    .retain(|&row| !rows(&next.writes).any(|it| it == row));
            }
            path.keeps_address &= keeps_address(next);
            let successors = next.successors.iter();
            pending.extend(successors.map(|&pc| Path { pc, ..path.clone() }));
        }
    }
    usage
}

/// Whether a store writes what was computed from memory to a place that was not. Threads that agree
/// on such a value are repeating each other's work, and lack an index of their own.
#[cold]
pub fn stores_a_result(code: &[Instruction], pc: Pc) -> bool {
    let address = code[pc].addresses.iter().map(|it| &it.base);
    comes_from_memory(code, rows(&code[pc].reads).collect())
        && !comes_from_memory(code, rows(address).collect())
}

#[cold]
fn comes_from_memory(code: &[Instruction], mut pending: Vec<RowId>) -> bool {
    let mut is_followed = vec![false; code.len()];
    while let Some(row) = pending.pop() {
        let sources = code
            .iter()
            .filter(|it| rows(&it.writes).any(|it| it == row));
        for source in sources {
            if matches!(source.class, Class::Load | Class::Atomic | Class::Texture) {
                return true;
            }
            if !std::mem::replace(&mut is_followed[source.pc], true) {
                pending.extend(rows(&source.reads));
            }
        }
    }
    false
}

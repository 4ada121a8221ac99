//! Makes room for a module's global, constant and shared variables.

use std::sync::Arc;

use ptx_parser::{Initial, Operand, Space, Variable};
use simulator::card;
use simulator::load_error::LoadError;
use simulator::memory::{Allocation, Kind, Pool, address};
use simulator::variables::{SharedVariable, Variables};

/// Makes room for a global or constant variable; also gives its address in its own space.
pub fn allocate(
    variables: &mut Variables,
    variable: &Variable,
    pool: &Arc<Pool>,
) -> Result<(Arc<Allocation>, u64), LoadError> {
    let (name, bytes) = (variable.name.clone(), variable.bytes());
    let is_constant = variable.space == Space::Constant;
    if is_constant && variables.constant_bytes() + bytes > card::CONSTANT_BYTES.into() {
        let cause = format!(
            "`{name}` takes constant memory to {} bytes, and the limit is {}",
            variables.constant_bytes() + bytes,
            card::CONSTANT_BYTES
        );
        return Err(LoadError::malformed(variable.line, cause));
    }
    let allocation = variables
        .memory
        .allocate(bytes, Kind::Variable(name.clone()), pool)
        .ok_or(LoadError::OutOfMemory { name, bytes })?;
    // A constant that is all zeros is a place for the host to fill.
    let is_zero = |(_, value): &(u64, Initial)| {
        matches!(
            value,
            Initial::Literal(Operand::Integer(0) | Operand::F32(0) | Operand::F64(0))
        )
    };
    if !is_constant || !variable.initial.iter().all(is_zero) {
        allocation.mark_written(0, bytes);
    }
    variables.allocations.push(Arc::clone(&allocation));
    let address = if is_constant {
        address::of_slot(add_slot(
            &mut variables.constants,
            Arc::clone(&allocation),
            variable,
        )?)
    } else {
        allocation.start
    };
    Ok((allocation, address))
}

/// The slot of a shared variable. All dynamic ones are the same memory, and so have one slot.
pub fn declare_shared(variables: &mut Variables, variable: &Variable) -> Result<usize, LoadError> {
    let bytes = (!variable.is_extern).then(|| variable.bytes());
    if let Some(slot) = bytes
        .is_none()
        .then(|| {
            variables
                .shared
                .iter()
                .position(|other| other.bytes.is_none())
        })
        .flatten()
    {
        variables.shared[slot].align = variables.shared[slot].align.max(variable.align);
        return Ok(slot);
    }
    add_slot(
        &mut variables.shared,
        SharedVariable {
            name: variable.name.clone(),
            bytes,
            align: variable.align,
        },
        variable,
    )
}

fn add_slot<T>(slots: &mut Vec<T>, value: T, variable: &Variable) -> Result<usize, LoadError> {
    if slots.len() == address::SLOTS {
        return Err(LoadError::Unsupported {
            line: variable.line,
            what: format!("more than {} variables of one space", address::SLOTS),
        });
    }
    slots.push(value);
    Ok(slots.len() - 1)
}

//! What each name at the top level of a module stands for, and its variables' initial values.

use std::sync::Arc;

use ptx_parser::{Function, Initial, Module, Space, Statement, Type, Variable};
use rustc_hash::FxHashMap;
use sim_events::{Register, RoutineId};
use simulator::load_error::{LoadError, Result};
use simulator::memory::{Allocation, Cells, Pool, address};
use simulator::variables::Variables;

use super::literal::literal_bits;
use super::variables::{allocate, declare_shared};

#[derive(Debug, Clone, Copy)]
pub enum Symbol {
    Register(Register, Type),
    /// Something at a fixed address of a space.
    Variable {
        space: Space,
        address: u64,
    },
    /// A local variable, or an argument or result of a call.
    Stack {
        offset: u32,
        bytes: u32,
    },
    Function(RoutineId),
}

/// A unit is one of the PTX texts being linked. It sees its own names first, then the others'.
pub struct Symbols<'a> {
    units: Vec<FxHashMap<&'a str, Symbol>>,
    /// By [`RoutineId`].
    pub functions: Vec<&'a Function>,
    /// The names of dynamic shared memory.
    pub dynamic_arrays: Vec<&'a str>,
    /// Some kernel may have a `SharedLayout` of its own.
    pub may_pack_shared: bool,
}

/// Every function that has a body, with its unit, in the order of their [`RoutineId`]s.
pub fn definitions(units: &[Module]) -> impl Iterator<Item = (usize, &Function)> {
    let all = units.iter().enumerate().flat_map(|(unit, module)| {
        module
            .functions
            .iter()
            .map(move |function| (unit, function))
    });
    all.filter(|(_, function)| function.body.is_some())
}

fn has_tiles(function: &Function) -> bool {
    function.body.iter().flatten().any(|statement| {
matches!(statement, Statement::Instruction(it) if it.opcode.starts_with("wgmma.") || it.opcode.contains(".tensor"))
})
}

impl<'a> Symbols<'a> {
    pub fn define(
        units: &'a [Module],
        variables: &mut Variables,
        pool: &Arc<Pool>,
    ) -> Result<Self> {
        let mut symbols = Self {
            units: vec![FxHashMap::default(); units.len()],
            functions: Vec::new(),
            dynamic_arrays: Vec::new(),
            may_pack_shared: definitions(units).any(|(_, function)| has_tiles(function)),
        };
        for (index, (unit, function)) in definitions(units).enumerate() {
            symbols.add(
                unit,
                &function.name,
                function.line,
                Symbol::Function(RoutineId(index)),
            )?;
            symbols.functions.push(function);
        }

        let mut to_fill = Vec::new();
        for (unit, module) in units.iter().enumerate() {
            for variable in &module.variables {
                if variable.space == Space::Shared && variable.is_extern {
                    symbols.dynamic_arrays.push(&variable.name);
                }
                let address = match variable.space {
                    Space::Shared => address::of_slot(declare_shared(variables, variable)?),
                    Space::Global | Space::Constant if variable.is_extern => continue,
                    Space::Global | Space::Constant => {
                        let (allocation, address) = allocate(variables, variable, pool)?;
                        to_fill.push((unit, variable, allocation));
                        address
                    }
                    _ => {
                        return Err(LoadError::malformed(
                            variable.line,
                            format!("`{}` must be declared inside a function", variable.name),
                        ));
                    }
                };
                symbols.add(
                    unit,
                    &variable.name,
                    variable.line,
                    Symbol::Variable {
                        space: variable.space,
                        address,
                    },
                )?;
            }
        }
        for (unit, variable, allocation) in to_fill {
            symbols.fill(unit, variable, &allocation)?;
        }
        Ok(symbols)
    }

    pub fn get(&self, unit: usize, name: &str) -> Option<Symbol> {
        std::iter::once(&self.units[unit])
            .chain(&self.units)
            .find_map(|names| names.get(name))
            .copied()
    }

    /// What one unit defines.
    pub fn of_unit(&self, unit: usize) -> impl Iterator<Item = (&'a str, Symbol)> {
        (self.units[unit].iter()).map(|(&name, &symbol)| (name, symbol))
    }

    fn add(&mut self, unit: usize, name: &'a str, line: u32, symbol: Symbol) -> Result<()> {
        match self.units[unit].insert(name, symbol) {
            Some(_) => Err(LoadError::malformed(
                line,
                format!("`{name}` is defined twice"),
            )),
            None => Ok(()),
        }
    }

    fn fill(&self, unit: usize, variable: &Variable, allocation: &Allocation) -> Result<()> {
        let wrong = |cause: String| LoadError::malformed(variable.line, cause);
        let bytes = variable.element.bytes();
        for (index, initial) in &variable.initial {
            let value = match initial {
                Initial::Literal(literal) => literal_bits(literal, variable.element),
                Initial::Address {
                    name,
                    generic,
                    offset,
                    mask,
                } => {
                    let address = match self.get(unit, name) {
                        Some(Symbol::Variable { space, address }) if *generic => {
                            address + address::window(space)
                        }
                        Some(Symbol::Variable { address, .. }) => address,
                        Some(Symbol::Function(routine)) => address::of_function(routine.0),
                        _ => return Err(wrong(format!("`{name}` is not defined"))),
                    };
                    Some((address.wrapping_add_signed(*offset) & mask) >> mask.trailing_zeros())
                }
            };
            let offset = index * u64::from(bytes);
            let value = value.filter(|_| bytes <= 8 && offset < allocation.bytes);
            let value = value.ok_or_else(|| {
                wrong(format!(
                    "an initial value does not suit `{}`",
                    variable.name
                ))
            })?;
            // SAFETY: the allocation is a whole number of elements, and this is one of them.
            unsafe { Cells::Exact.store(allocation.host().add(offset as usize), bytes, value) };
        }
        Ok(())
    }
}

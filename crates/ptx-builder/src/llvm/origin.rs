//! Follows a pointer back to the memory that it points into.

use std::collections::HashSet;

use super::instruction::Instruction;
use super::opcode;
use super::raw::non_null;
use super::value::{Function, Global, Value};

/// Where a pointer comes from.
#[derive(Clone, Copy)]
pub enum Origin<'m> {
    /// A kernel was given it.
    Parameter(Parameter<'m>),
    Static(Global<'m>),
    /// A local variable.
    Stack,
    /// It was read from memory, or a function returned it.
    Unknown,
}

/// One of a function's parameters.
#[derive(Clone, Copy)]
pub struct Parameter<'m> {
    pub function: Function<'m>,
    pub index: usize,
}

impl<'m> Function<'m> {
    pub fn parameters(self) -> impl Iterator<Item = Parameter<'m>> {
        (0..self.parameter_count()).map(move |index| Parameter {
            function: self,
            index,
        })
    }
}

impl<'m> Parameter<'m> {
    pub fn has_attribute(self, name: &str) -> bool {
        let (this, kind) = (self.function.0, self.function.attribute_kind(name));
        // SAFETY: it is a function, and the slot is one of its parameters'.
        !unsafe { (this.api().GetEnumAttributeAtIndex)(this.raw, self.slot(), kind) }.is_null()
    }

    /// Removes it from the function and from every call of it.
    pub fn remove_attribute(self, name: &str) {
        let (this, kind) = (self.function.0, self.function.attribute_kind(name));
        // SAFETY: the first is a function, and the others are calls of it.
        unsafe {
            (this.api().RemoveEnumAttributeAtIndex)(this.raw, self.slot(), kind);
            for site in self
                .function
                .users()
                .into_iter()
                .filter(|&user| self.is_called_by(user))
            {
                (this.api().RemoveCallSiteEnumAttribute)(site.raw, self.slot(), kind);
            }
        }
    }

    /// Attribute 0 is the result's.
    fn slot(self) -> u32 {
        self.index as u32 + 1
    }

    fn of(argument: Value<'m>) -> Option<Self> {
        // SAFETY: only an argument is asked for its function, and each index is below the count.
        unsafe {
            let raw = non_null((argument.api().IsAArgument)(argument.raw))?;
            let function = Function(argument.sibling((argument.api().GetParamParent)(raw)));
            function
                .parameters()
                .find(|each| (argument.api().GetParam)(function.raw, each.index as u32) == raw)
        }
    }

    /// What is passed for it, unless the function can be called through a pointer too.
    fn arguments(self) -> Option<Vec<Value<'m>>> {
        let argument = |user| self.is_called_by(user).then(|| user.operand(self.index));
        self.function.users().into_iter().map(argument).collect()
    }

    fn is_called_by(self, user: Value) -> bool {
        // SAFETY: only a call is asked for its callee.
        Instruction(user).as_call().is_some()
            && unsafe { (user.api().GetCalledValue)(user.raw) } == self.function.raw
            && self.index + 1 < user.operands().len()
    }
}

/// Every place that `pointer` may come from, through offsets, casts, choices and calls.
pub(super) fn origins(pointer: Value) -> Vec<Origin> {
    let (mut pending, mut seen, mut found) = (vec![pointer], HashSet::new(), Vec::new());
    while let Some(value) = pending.pop() {
        if seen.insert(value.raw) {
            match sources(value) {
                Ok(earlier) => pending.extend(earlier),
                Err(origin) => found.push(origin),
            }
        }
    }
    found
}

/// The values that `value` is one step from, or else its origin.
fn sources(value: Value) -> Result<Vec<Value>, Origin> {
    use opcode::*;
    // SAFETY: any value can be asked its kind.
    if !unsafe { (value.api().IsAGlobalVariable)(value.raw) }.is_null() {
        return Err(Origin::Static(Global(value)));
    }
    if let Some(parameter) = Parameter::of(value) {
        return match parameter {
            _ if parameter.has_attribute("byval") => Err(Origin::Unknown),
            _ if parameter.function.is_kernel() => Err(Origin::Parameter(parameter)),
            _ => parameter.arguments().ok_or(Origin::Unknown),
        };
    }
    match value.opcode().ok_or(Origin::Unknown)? {
        ALLOCA => Err(Origin::Stack),
        GET_ELEMENT_PTR | ADDR_SPACE_CAST | INT_TO_PTR | PTR_TO_INT | EXTRACT_VALUE | FREEZE => {
            Ok(vec![value.operand(0)])
        }
        PHI => Ok(value.operands()),
        SELECT => Ok(value.operands().split_off(1)),
        // Arithmetic on `pointer as usize`.
        operation @ (ADD | SUB) => {
            let is_address = |term: &Value| term.opcode() == Some(PTR_TO_INT);
            let (left, right) = (value.operand(0), value.operand(1));
            match (is_address(&left), is_address(&right)) {
                (true, false) => Ok(vec![left]),
                (false, true) if operation == ADD => Ok(vec![right]),
                _ => Err(Origin::Unknown),
            }
        }
        _ => Err(Origin::Unknown),
    }
}

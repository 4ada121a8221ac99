//! What each argument of a launch must be. A slice, an `Out` or an `Atomics` takes two.

use ptx_parser::signature::{Layout, Parameter, Role, Signature};
use ptx_parser::{Type, Variable};

/// One argument's place.
#[derive(Debug)]
pub struct Slot {
    /// How a message refers to it.
    pub label: String,
    pub is_pointer: bool,
    /// It is the length that goes with the pointer before it.
    pub is_length: bool,
    /// The type of the value or, for a pointer, of what that points to. Empty if it is not recorded.
    pub type_name: String,
    /// Of that type, if it is known.
    pub layout: Option<Layout>,
    pub bytes: usize,
}

impl Slot {
    pub fn all(signature: &Signature) -> Vec<Self> {
        match &signature.parameters {
            Some(parameters) => (parameters.iter())
                .flat_map(|parameter| Self::recorded(parameter, &signature.slots))
                .collect(),
            None => signature.slots.iter().map(Self::declared).collect(),
        }
    }

    fn recorded(parameter: &Parameter, declared: &[Variable]) -> Vec<Self> {
        let name = &parameter.name;
        let first = |label| Self {
            label,
            is_pointer: parameter.role != Role::Value,
            is_length: false,
            type_name: parameter.element_type().to_owned(),
            layout: parameter.layout.clone(),
            bytes: declared[parameter.slots.start].bytes() as usize,
        };
        match parameter.role {
            Role::Slice | Role::OutputSlice => vec![
                first(format!("the pointer of `{name}`")),
                Self {
                    is_length: true,
                    ..Self::number(format!("the length of `{name}`"), "usize", size_of::<u64>())
                },
            ],
            _ => vec![first(format!("`{name}`"))],
        }
    }

    /// PTX declares an address and any integer alike, so only a float has a type here.
    fn declared(variable: &Variable) -> Self {
        let is_float = variable.count == 1 && matches!(variable.element, Type::F32 | Type::F64);
        let type_name = if is_float {
            variable.element.name()
        } else {
            ""
        };
        Self::number(
            format!("`{}`", variable.name),
            type_name,
            variable.bytes() as usize,
        )
    }

    fn number(label: String, type_name: &str, bytes: usize) -> Self {
        Self {
            label,
            is_pointer: false,
            is_length: false,
            type_name: type_name.to_owned(),
            layout: Layout::named(type_name),
            bytes,
        }
    }
}

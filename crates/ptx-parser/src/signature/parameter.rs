//! One of a kernel's parameters, as it is written in Rust.

use std::fmt::{self, Display};
use std::ops::Range;

use super::layout::Layout;

pub const VERSION: u32 = 4;

#[derive(Debug, Clone, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub rust_type: String,
    pub role: Role,
    /// Of the value, or of one element of the buffer, if it is recorded or the type's name shows it.
    pub layout: Option<Layout>,
    /// Which of the kernel's slots it fills.
    pub slots: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Value,
    /// A `&[T]`, which fills two slots: the address, and then the length.
    Slice,
    /// A `&T` or a `*const T`.
    Input,
    /// A `*mut T`.
    Output,
    /// An `Out<T>` or an `Atomics<T>`, which fills two slots as a slice does.
    OutputSlice,
}

impl Parameter {
    /// One for each `(name, type)`, with all that the type's name shows.
    pub fn list<'a>(written: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<Self> {
        Self::list_in(VERSION, written)
    }

    pub(super) fn list_in<'a>(
        version: u32,
        written: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Vec<Self> {
        let mut next = 0;
        let parameter = |(name, rust_type): (&str, &str)| {
            let (role, element) = match role_and_element(rust_type) {
                // Until then, a type of that name was the author's own.
                (Role::OutputSlice, _) if version < 3 => (Role::Value, rust_type),
                found => found,
            };
            let first = next;
            next += 1 + usize::from(role.has_length());
            Self {
                name: name.to_owned(),
                rust_type: rust_type.to_owned(),
                role,
                layout: Layout::named(element),
                slots: first..next,
            }
        };
        written.into_iter().map(parameter).collect()
    }

    /// The type that `layout` is of.
    pub fn element_type(&self) -> &str {
        match self.role {
            Role::Value => &self.rust_type,
            _ => role_and_element(&self.rust_type).1,
        }
    }
}

fn role_and_element(rust_type: &str) -> (Role, &str) {
    if let Some(("Out" | "Atomics", rest)) = rust_type.split_once('<')
        && let Some(element) = rest.strip_suffix('>')
        && split_outside_brackets(element, ',').count() == 1
    {
        return (Role::OutputSlice, element);
    }
    let sigils = [
        ("&", Role::Input),
        ("*const ", Role::Input),
        ("*mut ", Role::Output),
    ];
    let pointer = |(sigil, role)| Some((role, rust_type.strip_prefix::<&str>(sigil)?));
    let Some((role, target)) = sigils.into_iter().find_map(pointer) else {
        return (Role::Value, rust_type);
    };
    let inside = (target.strip_prefix('[')).and_then(|target| target.strip_suffix(']'));
    match inside.filter(|inside| split_outside_brackets(inside, ';').count() == 1) {
        Some(element) if rust_type.starts_with('&') => (Role::Slice, element),
        // `#[kernel]` splits only `&[T]`. Any other wide pointer is one value of two words.
        Some(_) => (Role::Value, rust_type),
        None if target == "str" || target.starts_with("dyn ") => (Role::Value, rust_type),
        None => (role, target),
    }
}

pub fn split_outside_brackets(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut depth = 0usize;
    text.split(move |character| {
        match character {
            '(' | '[' | '<' => depth += 1,
            ')' | ']' | '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == separator && depth == 0
    })
}

impl Display for Parameter {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.name, self.rust_type)
    }
}

impl Role {
    /// Whether a length follows the address.
    pub fn has_length(self) -> bool {
        matches!(self, Self::Slice | Self::OutputSlice)
    }
}

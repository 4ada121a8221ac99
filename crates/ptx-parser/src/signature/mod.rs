//! What a kernel takes: the one model that launches, `warplab run` and findings all go by.
//!
//! The builder records it in comments. The first line is the signature as written in Rust. Each of
//! the others gives a parameter's role, and the layout of its value or of its buffer's elements:
//!
//! ```text
//! // signature: step(bodies: &[Body], dt: f32, out: Out<f32>)
//! //   bodies: slice {mass: f32 at 0, place: [f32; 3] at 4} size 16 align 4
//! //   dt: value f32 size 4 align 4
//! //   out: output-slice f32 size 4 align 4
//! ```
//!
//! Version 2 of the format has no `output-slice`. Version 1 has only the first line, and other
//! compilers' PTX not even that.

mod comment;
mod layout;
mod notation;

use std::fmt::{self, Display};
use std::ops::Range;

pub use comment::FORMAT_COMMENT;
pub use layout::{Field, Layout, Leaf, Number, Shape};

use crate::{Error, Outline, Variable};

#[derive(Debug, Clone, PartialEq)]
pub struct Signature {
    pub kernel: String,
    /// As they were written in Rust, if that is recorded.
    pub parameters: Option<Vec<Parameter>>,
    /// The kernel's `.param` list, which is what the driver is given.
    pub slots: Vec<Variable>,
}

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

impl Role {
    /// Whether a length follows the address.
    pub fn has_length(self) -> bool {
        matches!(self, Self::Slice | Self::OutputSlice)
    }
}

impl Signature {
    /// The signature of `kernel` in any text that a driver has loaded.
    pub fn find(ptx: &str, kernel: &str) -> Result<Self, Error> {
        let mut kernels = Outline::of(ptx).kernels.into_iter();
        match kernels.find(|entry| entry.name == kernel) {
            Some(entry) => Self::read(ptx, kernel, &entry.parameters?),
            None => Err(Error::new(1, format!("there is no kernel `{kernel}`"))),
        }
    }

    /// The signature of `kernel`, whose `.param` list in `ptx` is `slots`. Fails if its comment
    /// cannot be read, or is of other parameters than those.
    pub fn read(ptx: &str, kernel: &str, slots: &[Variable]) -> Result<Self, Error> {
        let recorded = comment::find(ptx, kernel)?;
        if let Some((line, parameters)) = &recorded {
            require_fit(parameters, slots).map_err(|cause| {
                Error::new(
                    *line,
                    format!("the signature does not fit the kernel: {cause}"),
                )
            })?;
        }
        Ok(Self {
            kernel: kernel.to_owned(),
            parameters: recorded.map(|(_, parameters)| parameters),
            slots: slots.to_vec(),
        })
    }

    /// The comment that records `parameters`, without a final line break.
    pub fn comment(kernel: &str, parameters: &[Parameter]) -> String {
        comment::write(kernel, parameters)
    }
}

fn require_fit(parameters: &[Parameter], slots: &[Variable]) -> Result<(), String> {
    let needed = parameters.last().map_or(0, |last| last.slots.end);
    if needed != slots.len() {
        let declared = slots.len();
        return Err(format!(
            "it fills {needed} `.param`s, and the kernel has {declared}"
        ));
    }
    for parameter in parameters {
        let size = match parameter.role {
            Role::Value => parameter.layout.as_ref().map(|layout| layout.size),
            _ => Some(8),
        };
        let mut bytes = slots[parameter.slots.clone()].iter().map(Variable::bytes);
        if let Some(size) = size
            && let Some(bytes) = bytes.find(|&bytes| bytes != size)
        {
            return Err(format!(
                "`{parameter}` takes {size} bytes, and its `.param` has {bytes}"
            ));
        }
    }
    Ok(())
}

impl Parameter {
    /// One for each `(name, type)`, with all that the type's name shows.
    pub fn list<'a>(written: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<Self> {
        Self::list_in(comment::VERSION, written)
    }

    fn list_in<'a>(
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

fn split_outside_brackets(text: &str, separator: char) -> impl Iterator<Item = &str> {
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

/// As it was written in Rust, or else as PTX declares it.
impl Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let declared = |slot: &Variable| match slot.count {
            1 => format!(".{} {}", slot.element.name(), slot.name),
            count => format!(".{} {}[{count}]", slot.element.name(), slot.name),
        };
        let list: Vec<_> = match &self.parameters {
            Some(parameters) => parameters.iter().map(Parameter::to_string).collect(),
            None => self.slots.iter().map(declared).collect(),
        };
        write!(formatter, "{}({})", self.kernel, list.join(", "))
    }
}

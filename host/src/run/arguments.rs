//! Matches each `--arg`, which is `[NAME=][TYPE:]WHAT`, with one of the kernel's parameters.

use std::path::Path;

use super::buffer::{Buffer, KINDS};
use super::kernel::{Kernel, Parameter, Role};
use super::number::{Element, Scalar, TYPE_NAMES};
use crate::typed::{excerpt, suggestion};

const ADDRESS_BYTES: usize = size_of::<u64>();

#[derive(Default)]
pub struct Arguments {
    /// One for each parameter of the PTX.
    pub slots: Vec<Slot>,
    pub buffers: Vec<Buffer>,
}

/// The bytes of one parameter of the PTX.
#[derive(Default)]
pub struct Slot {
    /// What the user knows it as.
    pub name: String,
    pub bytes: Vec<u8>,
    /// Where in `bytes` an address goes, and the index of the buffer that it is of.
    pub addresses: Vec<(usize, usize)>,
}

/// One `--arg`.
#[derive(Clone, Copy)]
struct Typed<'a> {
    whole: &'a str,
    name: Option<&'a str>,
    value: &'a str,
}

impl Arguments {
    pub fn bind(kernel: &Kernel, typed: &[&str]) -> Result<Self, String> {
        let placed = place(kernel, typed)?;
        let mut arguments = Self::default();
        for (index, (parameter, typed)) in kernel.parameters.iter().zip(placed).enumerate() {
            let name = typed.name.or(parameter.name.as_deref());
            let name = name.map_or_else(|| format!("arg{}", index + 1), str::to_owned);
            arguments
                .add(parameter, &name, typed.value)
                .map_err(|cause| {
                    format!("--arg {}, for `{name}`: {cause}", excerpt(typed.whole))
                })?;
        }
        Ok(arguments)
    }

    fn add(&mut self, parameter: &Parameter, name: &str, text: &str) -> Result<(), String> {
        let mut slot = Slot {
            name: name.to_owned(),
            ..Slot::default()
        };
        let (type_name, what) = split_type(text)?;
        let takes_buffer = match parameter.role {
            Role::Value => false,
            Role::Word { .. } => is_buffer(what) || what.contains(','),
            Role::Slice | Role::Pointer { .. } => true,
        };
        if !takes_buffer {
            self.lay_out_value(&mut slot, parameter, text)?;
            self.slots.push(slot);
            return Ok(());
        }

        let what = match what {
            _ if is_buffer(what) => what.to_owned(),
            _ if what.contains(',') => format!("list:{what}"),
            _ => return Err(not_a_buffer(what)),
        };
        let element = buffer_element(parameter, type_name, &what)?;
        let buffer = self.add_buffer(&mut slot, name.to_owned(), &what, element)?;
        buffer.is_mutable = parameter.role == Role::Pointer { is_mutable: true };
        let length = buffer.length as u64;
        self.slots.push(slot);
        if parameter.role == Role::Slice {
            self.slots.push(Slot {
                name: name.to_owned(),
                bytes: length.to_le_bytes().into(),
                addresses: Vec::new(),
            });
        }
        Ok(())
    }

    /// Makes a buffer, and leaves room for its address at the end of `slot`.
    fn add_buffer(
        &mut self,
        slot: &mut Slot,
        name: String,
        what: &str,
        element: Element,
    ) -> Result<&mut Buffer, String> {
        let (index, offset) = (
            self.buffers.len(),
            slot.bytes.len().next_multiple_of(ADDRESS_BYTES),
        );
        slot.bytes.resize(offset + ADDRESS_BYTES, 0);
        slot.addresses.push((offset, index));
        // Each has a seed of its own, so that two random inputs differ.
        let buffer = Buffer::parse(name, what, element, index as u32 + 1)?;
        Ok(self.buffers.push_mut(buffer))
    }

    /// Lays out a number, or a struct's fields as C does. A field with no type has the last one's.
    fn lay_out_value(
        &mut self,
        slot: &mut Slot,
        parameter: &Parameter,
        text: &str,
    ) -> Result<(), String> {
        let known = parameter.element.map(|element| element.scalar);
        let is_number = parameter.element.is_some_and(|element| element.lanes == 1);
        let expected = format!("this parameter is {}", parameter.type_name);
        if is_number && text.contains(',') {
            return Err(format!("{expected}, and takes one number, with no comma"));
        }
        let mut current = parameter.element;
        let fields = text.trim_matches(['{', '}', '[', ']', '(', ')']).split(',');
        for (index, field) in fields.enumerate() {
            let (type_name, what) = split_type(field.trim())?;
            current = type_name.and_then(Element::named).or(current);
            if is_buffer(what) && (known.is_some() || parameter.bytes < ADDRESS_BYTES) {
                return Err(format!("{expected}, and takes a number, not a buffer"));
            }
            let Some(element) = current else {
                let what = excerpt(what);
                return Err(format!(
                    "{expected}, so say which type `{what}` is, as in `f32:{what}` or `u32:{what}`"
                ));
            };
            if is_buffer(what) {
                let name = format!("{}.{}", slot.name, index + 1);
                self.add_buffer(slot, name, what, element)?;
                continue;
            }
            let scalar = match (known, element.scalar) {
                (Some(known), given) if !agrees(parameter, known, given) => {
                    return Err(format!("{expected}, not {given}"));
                }
                // PTX does not say whether C's integer was signed.
                (_, Scalar::Unsigned(bytes))
                    if !parameter.is_rust
                        && type_name.is_none()
                        && is_number
                        && what.starts_with('-') =>
                {
                    Scalar::Signed(bytes)
                }
                (_, given) => given,
            };
            let bits = scalar.parse(what)?;
            if parameter.role
                == (Role::Word {
                    seems_address: true,
                })
                && type_name.is_none()
                && bits != 0
            {
                return Err(format!(
                    "{}. To pass the number itself, write `u64:{what}`",
                    not_a_buffer(what)
                ));
            }
            slot.bytes
                .resize(slot.bytes.len().next_multiple_of(scalar.bytes()), 0);
            slot.bytes.extend(&bits.to_le_bytes()[..scalar.bytes()]);
        }
        let given = slot.bytes.len();
        let align = if known.is_some() { 1 } else { parameter.align };
        if given > parameter.bytes || given.next_multiple_of(align) < parameter.bytes {
            return Err(format!(
                "the parameter takes {} bytes, and this gives {given}",
                parameter.bytes
            ));
        }
        slot.bytes.resize(parameter.bytes, 0);
        Ok(())
    }
}

/// Puts the arguments in the parameters' order: those with a parameter's name where they belong,
/// and the others in the places left.
fn place<'a>(kernel: &Kernel, typed: &[&'a str]) -> Result<Vec<Typed<'a>>, String> {
    let parameters = &kernel.parameters;
    let names = || parameters.iter().filter_map(|each| each.name.as_deref());
    let mut places = vec![None; parameters.len()];
    let (mut others, mut seen) = (Vec::new(), Vec::new());
    for argument in typed.iter().map(|text| split_name(text)) {
        let Some(name) = argument.name else {
            others.push(argument);
            continue;
        };
        if seen.contains(&name) {
            return Err(format!("`{name}` is given twice"));
        }
        seen.push(name);
        match parameters
            .iter()
            .position(|each| each.name.as_deref() == Some(name))
        {
            Some(index) => places[index] = Some(argument),
            // Where the parameters have no names, the user may give them some.
            None if names().next().is_none() => others.push(argument),
            None => {
                let (kernel, advice) = (kernel.name, suggestion(name, names()));
                return Err(format!("`{kernel}` has no parameter `{name}`{advice}"));
            }
        }
    }
    let mut others = others.into_iter();
    let placed: Vec<_> = places
        .into_iter()
        .map(|place| place.or_else(|| others.next()))
        .collect();
    if typed.len() == parameters.len() {
        return Ok(placed.into_iter().flatten().collect());
    }
    let detail = match placed.iter().position(Option::is_none) {
        Some(index) if !typed.is_empty() => {
            format!(": nothing is left for `{}`", parameters[index])
        }
        None if parameters.iter().any(|each| each.role == Role::Slice) => {
            ". A slice takes one, which gives its length too".to_owned()
        }
        _ => String::new(),
    };
    Err(format!(
        "`{}` takes {} --arg, and was given {}{detail}",
        kernel.name,
        parameters.len(),
        typed.len()
    ))
}

fn split_name(whole: &str) -> Typed<'_> {
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let (name, value) = match whole.split_once('=') {
        Some((name, value)) if is_name(name.trim()) => (Some(name.trim()), value),
        _ => (None, whole),
    };
    Typed {
        whole,
        name,
        value: value.trim(),
    }
}

/// Takes off the `TYPE:`, if there is one, and refuses a word that is neither type nor buffer.
fn split_type(text: &str) -> Result<(Option<&str>, &str), String> {
    let (type_name, what) = match text.split_once(':') {
        Some((word, rest)) if Element::named(word).is_some() => (Some(word), rest),
        _ => (None, text),
    };
    match what.split_once(':') {
        _ if what.is_empty() => Err("a value is missing".to_owned()),
        Some((word, _)) if !is_buffer(what) && !word.contains(',') => Err(format!(
            "`{}` is not a kind of buffer, nor a type{}\nThe types are {TYPE_NAMES}.",
            excerpt(word),
            suggestion(word, KINDS.into_iter())
        )),
        _ => Ok((type_name, what)),
    }
}

fn is_buffer(what: &str) -> bool {
    KINDS.contains(&what.split(':').next().unwrap_or(what))
}

fn not_a_buffer(what: &str) -> String {
    if Path::new(what).is_file() {
        format!("to read that file, write `file:{what}` for text or `raw:{what}` for binary")
    } else {
        "this parameter takes a buffer, such as `zeros:100` or `list:1,2,3`".to_owned()
    }
}

fn agrees(parameter: &Parameter, known: Scalar, given: Scalar) -> bool {
    let is_alike = known.bytes() == given.bytes() && (given.is_float() || !known.is_float());
    known == given || !parameter.is_rust && is_alike
}

fn buffer_element(
    parameter: &Parameter,
    type_name: Option<&str>,
    what: &str,
) -> Result<Element, String> {
    let known = parameter.element.filter(|_| parameter.is_rust);
    let (declared, what) = (&parameter.type_name, excerpt(what));
    // A slice's length is in elements, so a struct's size must be said outright.
    let needs_lanes =
        parameter.role == Role::Slice && !type_name.is_some_and(|name| name.contains('x'));
    match (known, type_name.and_then(Element::named)) {
        (Some(known), Some(given)) if given != known && given != known.scalar.into() => Err(
            format!("this parameter is {declared}, not a buffer of {given}"),
        ),
        (Some(known), _) => Ok(known),
        (None, Some(given)) if !needs_lanes => Ok(given),
        (None, _) if parameter.is_rust => Err(format!(
            "this parameter is {declared}, so say what an element holds: for three f32s, `f32x3:{what}`"
        )),
        (None, _) => Err(format!(
            "the PTX does not say what this buffer holds, so put its type first, as in `f32:{what}`"
        )),
    }
}

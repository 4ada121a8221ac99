//! Reads from PTX what a kernel expects to be given.
//!
//! The PTX builder records each kernel's Rust signature in a comment:
//! `// signature: scale(values: &[f32], factor: f32)`. Other PTX has only its `.param` list.

use std::ops::Range;

use ptx_parser::{RustParameter, RustSignature};

/// The arguments that a launch must supply.
#[derive(Debug)]
pub struct Signature {
    /// The kernel's name and parameters, for showing to the user.
    pub text: String,
    pub slots: Vec<Slot>,
    /// The parameters as written in Rust, if they were recorded.
    pub recorded: Option<Vec<Parameter>>,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub rust_type: String,
    /// Which of the signature's slots it fills.
    pub slots: Range<usize>,
}

/// One argument's place. A slice parameter has two.
#[derive(Debug)]
pub struct Slot {
    /// How a message refers to it.
    pub label: String,
    pub kind: Kind,
    pub bytes: usize,
}

#[derive(Debug, PartialEq)]
pub enum Kind {
    /// A device pointer to the named type.
    Pointer(String),
    /// A value of the named type.
    Value(String),
    /// Anything of the right size.
    Bytes,
}

impl Signature {
    /// The signature of `kernel`, if `ptx` declares it in a form that we can read.
    pub fn find(ptx: &str, kernel: &str) -> Option<Self> {
        let declared = Self::declared(ptx, kernel)?;
        Some(Self::recorded(ptx, kernel, &declared).unwrap_or(declared))
    }

    fn declared(ptx: &str, kernel: &str) -> Option<Self> {
        let code: Vec<&str> = ptx
            .lines()
            .filter_map(|line| line.split("//").next())
            .collect();
        let code = code.join("\n");
        let list = code.split(".entry").skip(1).find_map(|entry| {
            let list = entry
                .trim_start()
                .strip_prefix(kernel)?
                .trim_start()
                .strip_prefix('(')?;
            Some(list.split_once(')')?.0)
        })?;
        let parameters: Vec<String> = list
            .split(',')
            .map(|parameter| parameter.split_whitespace().collect::<Vec<_>>().join(" "))
            .filter(|parameter| !parameter.is_empty())
            .collect();
        Some(Self {
            text: format!("{kernel}({})", parameters.join(", ")),
            slots: parameters
                .iter()
                .map(|text| declared_slot(text))
                .collect::<Option<_>>()?,
            recorded: None,
        })
    }

    fn recorded(ptx: &str, kernel: &str, declared: &Self) -> Option<Self> {
        let signature = RustSignature::all(ptx).find(|found| found.kernel == kernel)?;
        let (mut expected, mut parameters) = (Vec::new(), Vec::new());
        for parameter in signature.parameters {
            let first = expected.len();
            expected.extend(recorded_slots(parameter));
            parameters.push(Parameter {
                name: parameter.name.to_owned(),
                rust_type: parameter.rust_type.to_owned(),
                slots: first..expected.len(),
            });
        }
        // A type alias can hide a slice, and then only the `.param` list is right.
        if expected.len() != declared.slots.len() {
            return None;
        }
        let slots =
            (expected.into_iter().zip(&declared.slots)).map(|((label, kind), declared)| Slot {
                label,
                kind,
                bytes: declared.bytes,
            });
        Some(Self {
            text: signature.text.to_owned(),
            slots: slots.collect(),
            recorded: Some(parameters),
        })
    }
}

/// Reads `.param .u32 name` or `.param .align 8 .b8 name[24]`.
fn declared_slot(parameter: &str) -> Option<Slot> {
    let (declaration, count) = match parameter.split_once('[') {
        Some((declaration, count)) => (
            declaration,
            count.trim_end_matches(']').trim().parse().ok()?,
        ),
        None => (parameter, 1usize),
    };
    let (ptx_type, bits) = declaration.split(['.', ' ']).find_map(|word| {
        Some((
            word,
            word.strip_prefix(['b', 'u', 's', 'f'])?
                .parse::<usize>()
                .ok()?,
        ))
    })?;
    let is_float = count == 1 && matches!(ptx_type, "f32" | "f64");
    Some(Slot {
        label: format!("`{}`", declaration.split_whitespace().last()?),
        kind: if is_float {
            Kind::Value(ptx_type.to_owned())
        } else {
            Kind::Bytes
        },
        bytes: count.checked_mul(bits / 8)?,
    })
}

fn recorded_slots(parameter: RustParameter) -> Vec<(String, Kind)> {
    let RustParameter { name, rust_type } = parameter;
    let Some(pointee) = parameter.pointee() else {
        return vec![(format!("`{name}`"), Kind::Value(rust_type.to_owned()))];
    };
    match parameter.slice_element() {
        Some(element) => vec![
            (
                format!("the pointer of `{name}`"),
                Kind::Pointer(element.to_owned()),
            ),
            (
                format!("the length of `{name}`"),
                Kind::Value("usize".to_owned()),
            ),
        ],
        None => vec![(format!("`{name}`"), Kind::Pointer(pointee.to_owned()))],
    }
}

//! What findings call a piece of memory: in the words of the Rust source where the PTX records a
//! signature, and otherwise in those of the PTX.

use std::collections::HashMap;
use std::iter::repeat_n;

use ptx_parser::{Function, RustSignature};

use crate::decode::SharedVariable;
use crate::memory::Kind;
use crate::{Launch, Parameter};

/// For each kernel with a recorded signature, the Rust name behind each of its PTX parameters.
pub struct RustNames<'a>(HashMap<&'a str, RustSignature<'a>>);

impl<'a> RustNames<'a> {
    pub fn recorded_in(texts: &[&'a str]) -> Self {
        let signatures = texts.iter().flat_map(|text| RustSignature::all(text));
        Self(signatures.map(|found| (found.kernel, found)).collect())
    }

    /// `None` also if the signature does not fit the kernel, as after an edit of the PTX.
    pub fn of(&self, kernel: &Function) -> Option<Vec<String>> {
        let parameters = self.0.get(kernel.name.as_str())?.parameters.iter();
        let names: Vec<_> = parameters
            .flat_map(|parameter| {
                let halves = 1 + usize::from(parameter.slice_element().is_some());
                repeat_n(parameter.name.to_owned(), halves)
            })
            .collect();
        (names.len() == kernel.parameters.len()).then_some(names)
    }
}

impl Launch<'_> {
    /// Names an allocation by the argument that points into it, if one does.
    pub(crate) fn name_global(&self, kind: &Kind, start: u64, bytes: u64) -> String {
        let points_into = |parameter: &Parameter| {
            let (words, _) = self.arguments[parameter.offset..][..parameter.bytes].as_chunks();
            words
                .iter()
                .any(|&word| u64::from_le_bytes(word).wrapping_sub(start) < bytes)
        };
        let parameters = &self.kernel.parameters;
        let pointing: Vec<_> = (0..parameters.len())
            .filter(|&index| points_into(&parameters[index]))
            .collect();
        match (pointing.first(), &self.kernel.rust_names) {
            (None, _) => kind.to_string(),
            (Some(first), None) => format!("{kind} (argument {})", first + 1),
            // One buffer passed twice is often the very mistake, so every name is given.
            (Some(_), Some(names)) => {
                let quoted = pointing.iter().map(|&index| format!("`{}`", names[index]));
                format!("{kind} ({})", quoted.collect::<Vec<_>>().join(" and "))
            }
        }
    }

    /// The PTX does not record the variable to which `shared!` was assigned. Where the kernel has
    /// several arrays, the finding's source line shows which is meant.
    pub(crate) fn name_shared(&self, slot: usize) -> String {
        let shared = &self.module.variables.shared;
        let SharedVariable { name, bytes, .. } = &shared[slot];
        if bytes.is_none() {
            return "dynamic shared memory".to_owned();
        }
        if self.kernel.rust_names.is_none() || !is_from_macro(name) {
            return format!("the shared `{name}`");
        }
        let has_others = self.kernel.shared_slots.iter().any(|&other| other != slot);
        let article = if has_others { "a" } else { "the" };
        format!("{article} shared array")
    }
}

/// `shared!` calls every array `SHARED`. The builder puts a path before that, and may number it.
fn is_from_macro(symbol: &str) -> bool {
    symbol
        .trim_end_matches(|last: char| last.is_ascii_digit() || last == '_')
        .ends_with("_SHARED")
}

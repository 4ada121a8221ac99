//! What findings call a piece of memory: in the words of the Rust source where the PTX records a
//! signature, and otherwise in those of the PTX.

use crate::decode::SharedVariable;
use crate::launch::Launch;
use crate::memory::Kind;
use crate::program::Parameter;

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

//! What findings call a piece of memory: in the words of the Rust source where the PTX records a
//! signature, and otherwise in those of the PTX.

use std::sync::Arc;

use ptx_parser::signature::Layout;
use ptx_parser::statics::Static;
use sim_events::Buffer;

use crate::launch::Launch;
use crate::memory::{Allocation, Kind};
use crate::program::Parameter;
use crate::variables::SharedVariable;

impl Launch<'_> {
    /// What may be addresses in one of the kernel's parameters.
    pub(crate) fn words_of(&self, parameter: usize) -> impl Iterator<Item = u64> {
        let Parameter { offset, bytes } = self.kernel.parameters[parameter];
        let (words, _) = self.arguments[offset..][..bytes].as_chunks();
        words.iter().map(|&word| u64::from_le_bytes(word))
    }

    /// The parameters that point into an allocation, and where.
    fn pointers_into(&self, start: u64, bytes: u64) -> impl Iterator<Item = (usize, u64)> {
        (0..self.kernel.parameters.len()).filter_map(move |index| {
            let address = self
                .words_of(index)
                .find(|word| word.wrapping_sub(start) < bytes)?;
            Some((index, address))
        })
    }

    /// Gives an allocation the name and the type that the host has given it, or else its parameter's.
    pub(crate) fn label_global(&self, allocation: &Allocation, buffer: &mut Buffer) {
        if let Kind::Variable(symbol) = &allocation.kind
            && let Some(recorded) = self.recorded(symbol)
        {
            buffer.label = recorded.name.clone();
        }
        if let Some(label) = allocation.label.get() {
            (buffer.label, buffer.element) = (label.name.clone(), Some(Arc::clone(&label.element)));
            return;
        }
        buffer.element = self.element_of_static(&allocation.kind);
        let pointers = Vec::from_iter(self.pointers_into(buffer.start, buffer.bytes));
        let Some(&(index, origin)) = pointers.iter().min_by_key(|(_, address)| address) else {
            return;
        };
        let name = |index: usize| match &self.kernel.rust_names {
            Some(names) => names[index].clone(),
            None => format!("arg{}", index + 1),
        };
        let twins = pointers.iter().filter(|it| it.0 != index && it.1 == origin);
        (buffer.label, buffer.aliases) = (name(index), twins.map(|it| name(it.0)).collect());
        buffer.origin = origin;
        buffer.element = self.kernel.elements.get(index).cloned().flatten();
    }

    /// The Rust name and type of one of the module's variables.
    pub(crate) fn recorded(&self, symbol: &str) -> Option<&Static> {
        let is_ours = |it: &Static| it.kernel.as_ref().is_none_or(|it| *it == self.kernel.name);
        (self.module.statics.iter()).find(|it| it.symbol == symbol && is_ours(it))
    }

    pub(crate) fn element_of_static(&self, kind: &Kind) -> Option<Arc<Layout>> {
        match kind {
            Kind::Variable(symbol) => Some(Arc::new(self.recorded(symbol)?.element.clone())),
            _ => None,
        }
    }

    /// The Rust name of a shared array. If a kernel has several of one name, later ones are numbered.
    fn rust_name_of_shared(&self, slot: usize) -> Option<String> {
        let name_of = |slot: usize| {
            let recorded = self.recorded(&self.module.variables.shared[slot].name)?;
            Some(&recorded.name).filter(|name| !name.is_empty())
        };
        let name = name_of(slot)?;
        let earlier = self.kernel.shared_slots.range(..slot);
        Some(
            match earlier.filter(|&&it| name_of(it) == Some(name)).count() {
                0 => name.clone(),
                count => format!("{name}_{}", count + 1),
            },
        )
    }

    pub(crate) fn label_shared(&self, slot: usize) -> String {
        if let Some(name) = self.rust_name_of_shared(slot) {
            return name;
        }
        let name = &self.module.variables.shared[slot].name;
        let mut slots = self.kernel.shared_slots.iter();
        match (is_from_macro(name), slots.len()) {
            (false, _) => name.clone(),
            (true, 1) => "shared".to_owned(),
            (true, _) => format!(
                "shared{}",
                slots.position(|&it| it == slot).unwrap_or(0) + 1
            ),
        }
    }

    /// Names an allocation by the argument that points into it, if one does.
    pub(crate) fn name_global(&self, kind: &Kind, start: u64, bytes: u64) -> String {
        let pointing = Vec::from_iter(self.pointers_into(start, bytes).map(|(index, _)| index));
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

    /// Where the PTX does not record the variable to which `shared!` was assigned, and the kernel has
    /// several arrays, the finding's source line shows which is meant.
    pub(crate) fn name_shared(&self, slot: usize) -> String {
        let shared = &self.module.variables.shared;
        let SharedVariable { name, bytes, .. } = &shared[slot];
        if bytes.is_none() {
            return "dynamic shared memory".to_owned();
        }
        if let Some(name) = self.rust_name_of_shared(slot) {
            return format!("the shared `{name}`");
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

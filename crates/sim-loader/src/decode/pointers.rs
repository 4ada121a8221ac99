//! What the decoder makes of a pointer's [provenance](super::provenance).

use std::ops::Range;

use ptx_parser::Operand;

use super::Decoder;
use super::provenance::Source;
use super::symbols::Symbol;

impl<'a> Decoder<'a> {
    /// Which of the arrays in dynamic shared memory an access through `address` is meant for.
    pub(super) fn dynamic_array(&self, address: &Operand) -> Option<u32> {
        let Operand::Address { base, .. } = address else {
            return None;
        };
        match self.provenance.sources.get(base.as_deref()?)? {
            &Source::Dynamic(array) => Some(array),
            _ => None,
        }
    }

    /// The part of the function's stack that an access through `address` must stay in, if known.
    pub(super) fn local_variable(&mut self, address: &Operand) -> Option<Range<u32>> {
        let Operand::Address { base, .. } = address else {
            return None;
        };
        let &Source::Variable(name, start) = self.provenance.sources.get(base.as_deref()?)? else {
            return None;
        };
        let Symbol::Stack { offset, bytes } = self.find(name)? else {
            return None;
        };
        let Some(start) = start else {
            return Some(offset..offset + bytes);
        };
        let start = u32::try_from(start).ok().filter(|&start| start < bytes)?;
        let next = self.provenance.starts.range(i64::from(start) + 1..).next();
        let end = next.map_or(bytes, |&next| next.min(bytes.into()) as u32);
        Some(offset + start..offset + end)
    }
}

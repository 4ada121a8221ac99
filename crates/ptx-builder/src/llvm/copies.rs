//! Rewrites calls of `memcpy` and `memmove` as loads and stores.

use super::instruction::{Call, Callee};
use super::module::Module;
use super::raw::non_null;

// The positions of their arguments.
const TO: u32 = 0;
const FROM: u32 = 1;
const BYTES: u32 = 2;
const IS_VOLATILE: u32 = 3;

impl Module<'_> {
    /// Splits each copy of a constant length into pieces of `width(bytes, alignment)` bytes, if that
    /// gives one. It must be 4, 8 or 16, and divide both numbers.
    pub fn split_copies(&mut self, width: impl Fn(u64, u64) -> Option<u64>) {
        let instructions = self.instructions().into_iter();
        for copy in instructions.filter_map(|instruction| instruction.as_call()) {
            if let Some(bytes) = copied_bytes(copy)
                && let Some(width) = width(bytes, alignment(copy, TO).min(alignment(copy, FROM)))
            {
                // SAFETY: the list has each call once, and `&mut self` shows that no caller holds it.
                unsafe { split(copy, bytes / width, width as u32) };
            }
        }
    }
}

/// How many bytes a call copies, if it is an ordinary copy of a constant length.
fn copied_bytes(copy: Call) -> Option<u64> {
    let Callee::Function(callee) = copy.callee() else {
        return None;
    };
    let name = callee.name();
    let is_copy = name.starts_with("llvm.memcpy.p") || name.starts_with("llvm.memmove.p");
    let constant = |index| copy.integer_argument(index);
    (is_copy && constant(IS_VOLATILE)? == 0).then(|| constant(BYTES))?
}

fn alignment(Call(this): Call, argument: u32) -> u64 {
    // Attribute 0 is the result's.
    let (index, kind) = (argument + 1, this.attribute_kind("align"));
    // SAFETY: it is a call, and the attribute is read only if it is there.
    unsafe {
        non_null((this.api().GetCallSiteEnumAttribute)(this.raw, index, kind))
            .map_or(1, |attribute| (this.api().GetEnumAttributeValue)(attribute))
    }
}

/// Deletes the call. Every load comes before any store, so the two places may overlap.
///
/// # Safety
///
/// No copy of `copy` may be used afterwards.
unsafe fn split(copy: Call, pieces: u64, width: u32) {
    let Call(this) = copy;
    let (context, unnamed) = (this.module.context.raw, c"".as_ptr());
    // SAFETY: the builder is freed after its last use, each address has the one index that is
    // counted, and a copy has no result that could still be in use.
    unsafe {
        let word = (this.api().Int32TypeInContext)(context);
        let piece = match width / 4 {
            1 => word,
            words => (this.api().VectorType)(word, words),
        };
        let builder = (this.api().CreateBuilderInContext)(context);
        (this.api().PositionBuilderBefore)(builder, this.raw);
        let address = |argument, index| {
            let (start, index) = (
                copy.argument(argument),
                (this.api().ConstInt)(word, index, 0),
            );
            (this.api().BuildInBoundsGEP2)(builder, piece, start, &raw const index, 1, unnamed)
        };
        let load = |index| (this.api().BuildLoad2)(builder, piece, address(FROM, index), unnamed);
        let loads: Vec<_> = (0..pieces).map(load).collect();
        for (index, load) in (0..).zip(loads) {
            let store = (this.api().BuildStore)(builder, load, address(TO, index));
            (this.api().SetAlignment)(load, width);
            (this.api().SetAlignment)(store, width);
        }
        (this.api().DisposeBuilder)(builder);
        (this.api().InstructionEraseFromParent)(this.raw);
    }
}

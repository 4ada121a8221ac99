//! Rewrites calls of `memcpy` and `memmove` as loads and stores.

use super::Module;
use super::instruction::{Call, Callee};
use super::non_null;
use super::value::call;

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
                split(copy, bytes / width, width as u32);
            }
        }
    }
}

/// How many bytes a call copies, if it is an ordinary copy of a constant length.
fn copied_bytes(copy: Call) -> Option<u64> {
    let Call(this) = copy;
    let Callee::Function(callee) = copy.callee() else {
        return None;
    };
    let name = callee.name();
    let is_copy = name.starts_with("llvm.memcpy.p") || name.starts_with("llvm.memmove.p");
    let constant = |index| {
        let number = non_null(call!(this, IsAConstantInt(copy.argument(index))))?;
        Some(call!(this, ConstIntGetZExtValue(number)))
    };
    (is_copy && constant(IS_VOLATILE)? == 0).then(|| constant(BYTES))?
}

fn alignment(Call(this): Call, argument: u32) -> u64 {
    // Attribute 0 is the result's.
    let (index, kind) = (argument + 1, this.attribute_kind("align"));
    non_null(call!(this, GetCallSiteEnumAttribute(this.raw, index, kind)))
        .map_or(1, |attribute| call!(this, GetEnumAttributeValue(attribute)))
}

/// Deletes the call. Every load comes before any store, so the two places may overlap.
fn split(copy: Call, pieces: u64, width: u32) {
    let Call(this) = copy;
    let (context, unnamed) = (this.module.context.raw, c"".as_ptr());
    let word = call!(this, Int32TypeInContext(context));
    let piece = match width / 4 {
        1 => word,
        words => call!(this, VectorType(word, words)),
    };
    let builder = call!(this, CreateBuilderInContext(context));
    call!(this, PositionBuilderBefore(builder, this.raw));
    let address = |argument, index| {
        let (start, index) = (
            copy.argument(argument),
            call!(this, ConstInt(word, index, 0)),
        );
        call!(
            this,
            BuildInBoundsGEP2(builder, piece, start, &raw const index, 1, unnamed)
        )
    };
    let load = |index| {
        call!(
            this,
            BuildLoad2(builder, piece, address(FROM, index), unnamed)
        )
    };
    let loads: Vec<_> = (0..pieces).map(load).collect();
    for (index, load) in (0..).zip(loads) {
        let store = call!(this, BuildStore(builder, load, address(TO, index)));
        call!(this, SetAlignment(load, width));
        call!(this, SetAlignment(store, width));
    }
    call!(this, DisposeBuilder(builder));
    call!(this, InstructionEraseFromParent(this.raw));
}

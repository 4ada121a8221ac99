//! Instructions that read or write memory, and the atomic ones among them.

use super::instruction::{Callee, Instruction};
use super::opcode::{ATOMIC_RMW, CMPXCHG, FENCE, LOAD, STORE};
use super::origin::{Origin, origins};
use super::value::{Value, call};
use super::{Module, c_string, copy_bytes, non_null, take_message};

/// What an atomic access promises about the accesses around it, as in Rust.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ordering {
    Relaxed,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Load,
    Store,
    /// An `atomicrmw`, by LLVM's name for it.
    Modify(&'static str),
    CompareExchange {
        on_failure: Ordering,
    },
}

/// An atomic access, apart from its operands.
#[derive(Clone, Debug, PartialEq)]
pub struct Atomic {
    pub operation: Operation,
    /// The type of the value, in LLVM assembly.
    pub ty: String,
    pub ordering: Ordering,
    /// Whether it is atomic for the host and other devices too, as all of `core`'s are.
    pub is_system_wide: bool,
}

const MODIFICATIONS: [&str; 17] = [
    "xchg",
    "add",
    "sub",
    "and",
    "nand",
    "or",
    "xor",
    "max",
    "min",
    "umax",
    "umin",
    "fadd",
    "fsub",
    "fmax",
    "fmin",
    "uinc_wrap",
    "udec_wrap",
];

fn ordering(number: i32) -> Option<Ordering> {
    Some(match number {
        0 => return None,
        4 => Ordering::Acquire,
        5 => Ordering::Release,
        6 => Ordering::AcqRel,
        7 => Ordering::SeqCst,
        _ => Ordering::Relaxed,
    })
}

impl<'m> Instruction<'m> {
    pub fn as_atomic(self) -> Option<Atomic> {
        const SYSTEM: u32 = 1;
        let Self(this) = self;
        let own_ordering = || ordering(call!(this, GetOrdering(this.raw)));
        let (operation, ordering, value) = match this.opcode()? {
            LOAD => (Operation::Load, own_ordering()?, this),
            STORE => (Operation::Store, own_ordering()?, this.operand(0)),
            ATOMIC_RMW => {
                let name = MODIFICATIONS.get(call!(this, GetAtomicRMWBinOp(this.raw)) as usize)?;
                (Operation::Modify(name), own_ordering()?, this)
            }
            CMPXCHG => {
                let on_success = ordering(call!(this, GetCmpXchgSuccessOrdering(this.raw)))?;
                let on_failure = ordering(call!(this, GetCmpXchgFailureOrdering(this.raw)))?;
                let operation = Operation::CompareExchange { on_failure };
                (operation, on_success, this.operand(1))
            }
            _ => return None,
        };
        let ty = call!(this, PrintTypeToString(call!(this, TypeOf(value.raw))));
        Some(Atomic {
            operation,
            // SAFETY: LLVM hands the string over.
            ty: unsafe { take_message(this.module.context.api, ty) },
            ordering,
            is_system_wide: call!(this, GetAtomicSyncScopeID(this.raw)) == SYSTEM,
        })
    }

    /// Whether it is a fence between threads.
    pub fn is_fence(self) -> bool {
        self.0.opcode() == Some(FENCE) && !self.is_compiler_fence()
    }

    fn is_compiler_fence(self) -> bool {
        const SINGLE_THREAD: u32 = 0;
        let Self(this) = self;
        this.opcode() == Some(FENCE) && call!(this, GetAtomicSyncScopeID(this.raw)) == SINGLE_THREAD
    }

    pub fn is_volatile_load(self) -> bool {
        let Self(this) = self;
        this.opcode() == Some(LOAD) && call!(this, GetVolatile(this.raw)) != 0
    }

    /// Whether it is a store, an atomic operation other than a load, a copy or a fill.
    pub fn is_write(self) -> bool {
        self.address().is_some() && self.0.opcode() != Some(LOAD)
    }

    /// Where its address may come from. Of a copy, that is the destination's.
    pub fn origins(self) -> Vec<Origin<'m>> {
        self.address().map(origins).unwrap_or_default()
    }

    /// For a call: the name of the function, or the text of the inline PTX.
    pub fn callee_text(self) -> Option<String> {
        let Self(this) = self;
        match self.as_call()?.callee() {
            Callee::Function(function) => Some(function.name()),
            Callee::Assembly { .. } => {
                let (assembly, mut len) = (call!(this, GetCalledValue(this.raw)), 0);
                let start = call!(this, GetInlineAsmAsmString(assembly, &raw mut len));
                // SAFETY: LLVM gave that length.
                Some(String::from_utf8_lossy(&unsafe { copy_bytes(start, len) }).into_owned())
            }
            Callee::Pointer => None,
        }
    }

    fn address(self) -> Option<Value<'m>> {
        let Self(this) = self;
        let is_bulk = |name: String| {
            let names = ["llvm.memcpy.", "llvm.memmove.", "llvm.memset."];
            names.iter().any(|bulk| name.starts_with(bulk))
        };
        match this.opcode()? {
            STORE => Some(this.operand(1)),
            LOAD | ATOMIC_RMW | CMPXCHG => Some(this.operand(0)),
            _ => self
                .callee_text()
                .is_some_and(is_bulk)
                .then(|| this.operand(0)),
        }
    }
}

impl Module<'_> {
    pub fn delete_compiler_fences(&mut self) {
        let instructions = self.instructions().into_iter();
        for Instruction(fence) in instructions.filter(|each| each.is_compiler_fence()) {
            call!(fence, InstructionEraseFromParent(fence.raw));
        }
    }

    /// Replaces each access for which `function` gives a name by a call of that function, which is
    /// declared to take the same operands, with a generic address.
    pub fn replace_accesses(&mut self, mut function: impl FnMut(Instruction) -> Option<String>) {
        for access in self.instructions() {
            if let Some(address) = access.address()
                && let Some(name) = function(access)
            {
                replace_by_call(access, address, &name);
            }
        }
    }
}

/// Deletes the access.
fn replace_by_call(Instruction(this): Instruction, address: Value, name: &str) {
    let (context, name, unnamed) = (this.module.context.raw, c_string(name), c"".as_ptr());
    let builder = call!(this, CreateBuilderInContext(context));
    call!(this, PositionBuilderBefore(builder, this.raw));
    let generic = call!(this, PointerTypeInContext(context, 0));
    let argument = |operand: Value| match operand.raw {
        raw if raw == address.raw => call!(this, BuildPointerCast(builder, raw, generic, unnamed)),
        raw => raw,
    };
    let arguments: Vec<_> = this.operands().into_iter().map(argument).collect();
    let types: Vec<_> = arguments
        .iter()
        .map(|&each| call!(this, TypeOf(each)))
        .collect();
    let (result, count) = (call!(this, TypeOf(this.raw)), types.len() as u32);
    let ty = call!(this, FunctionType(result, types.as_ptr(), count, 0));
    let function = non_null(call!(
        this,
        GetNamedFunction(this.module.raw, name.as_ptr())
    ))
    .unwrap_or_else(|| call!(this, AddFunction(this.module.raw, name.as_ptr(), ty)));
    let new = call!(
        this,
        BuildCall2(builder, ty, function, arguments.as_ptr(), count, unnamed)
    );
    call!(this, DisposeBuilder(builder));
    call!(this, ReplaceAllUsesWith(this.raw, new));
    call!(this, InstructionEraseFromParent(this.raw));
}

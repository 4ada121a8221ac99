//! Instructions that read or write memory, and the atomic ones among them.

use super::instruction::{Callee, Instruction};
use super::module::Module;
use super::opcode::{ATOMIC_RMW, CMPXCHG, FENCE, LOAD, STORE};
use super::origin::{Origin, origins};
use super::raw::{c_string, copy_bytes, non_null, take_message};
use super::value::Value;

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
        // SAFETY: the opcode says which questions apply, and LLVM hands the type's text over.
        unsafe {
            let own_ordering = || ordering((this.api().GetOrdering)(this.raw));
            let (operation, ordering, value) = match this.opcode()? {
                LOAD => (Operation::Load, own_ordering()?, this),
                STORE => (Operation::Store, own_ordering()?, this.operand(0)),
                ATOMIC_RMW => {
                    let name =
                        MODIFICATIONS.get((this.api().GetAtomicRMWBinOp)(this.raw) as usize)?;
                    (Operation::Modify(name), own_ordering()?, this)
                }
                CMPXCHG => {
                    let on_success = ordering((this.api().GetCmpXchgSuccessOrdering)(this.raw))?;
                    let on_failure = ordering((this.api().GetCmpXchgFailureOrdering)(this.raw))?;
                    let operation = Operation::CompareExchange { on_failure };
                    (operation, on_success, this.operand(1))
                }
                _ => return None,
            };
            let ty = (this.api().PrintTypeToString)((this.api().TypeOf)(value.raw));
            Some(Atomic {
                operation,
                ty: take_message(this.module.context.api, ty),
                ordering,
                is_system_wide: (this.api().GetAtomicSyncScopeID)(this.raw) == SYSTEM,
            })
        }
    }

    /// Whether it is a fence between threads.
    pub fn is_fence(self) -> bool {
        self.0.opcode() == Some(FENCE) && !self.is_compiler_fence()
    }

    fn is_compiler_fence(self) -> bool {
        const SINGLE_THREAD: u32 = 0;
        let Self(this) = self;
        // SAFETY: only a fence is asked its scope.
        this.opcode() == Some(FENCE)
            && unsafe { (this.api().GetAtomicSyncScopeID)(this.raw) } == SINGLE_THREAD
    }

    pub fn is_volatile_load(self) -> bool {
        let Self(this) = self;
        // SAFETY: only a load is asked.
        this.opcode() == Some(LOAD) && unsafe { (this.api().GetVolatile)(this.raw) } != 0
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
        // SAFETY: only inline assembly is asked for its text, whose length LLVM gives.
        unsafe {
            match self.as_call()?.callee() {
                Callee::Function(function) => Some(function.name()),
                Callee::Assembly { .. } => {
                    let (assembly, mut len) = ((this.api().GetCalledValue)(this.raw), 0);
                    let start = (this.api().GetInlineAsmAsmString)(assembly, &raw mut len);
                    Some(String::from_utf8_lossy(&copy_bytes(start, len)).into_owned())
                }
                Callee::Pointer => None,
            }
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
            // SAFETY: a fence has no users, and `&mut self` shows that no caller holds it.
            unsafe { (fence.api().InstructionEraseFromParent)(fence.raw) };
        }
    }

    /// Replaces each access for which `function` gives a name by a call of that function, which is
    /// declared to take the same operands, with a generic address.
    pub fn replace_accesses(&mut self, mut function: impl FnMut(Instruction) -> Option<String>) {
        for access in self.instructions() {
            if let Some(address) = access.address()
                && let Some(name) = function(access)
            {
                // SAFETY: the list has each access once, and `function` cannot keep it.
                unsafe { replace_by_call(access, address, &name) };
            }
        }
    }
}

/// Deletes the access.
///
/// # Safety
///
/// No copy of the access may be used afterwards.
unsafe fn replace_by_call(Instruction(this): Instruction, address: Value, name: &str) {
    let (context, name, unnamed) = (this.module.context.raw, c_string(name), c"".as_ptr());
    // SAFETY: both arrays hold `count` elements, the builder is freed after its last use, and the
    // access has lost its users by the time that it is erased.
    unsafe {
        let builder = (this.api().CreateBuilderInContext)(context);
        (this.api().PositionBuilderBefore)(builder, this.raw);
        let generic = (this.api().PointerTypeInContext)(context, 0);
        let argument = |operand: Value| match operand.raw {
            raw if raw == address.raw => {
                (this.api().BuildPointerCast)(builder, raw, generic, unnamed)
            }
            raw => raw,
        };
        let arguments: Vec<_> = this.operands().into_iter().map(argument).collect();
        let types: Vec<_> = arguments
            .iter()
            .map(|&each| (this.api().TypeOf)(each))
            .collect();
        let (result, count) = ((this.api().TypeOf)(this.raw), types.len() as u32);
        let ty = (this.api().FunctionType)(result, types.as_ptr(), count, 0);
        let function = non_null((this.api().GetNamedFunction)(
            this.module.raw,
            name.as_ptr(),
        ))
        .unwrap_or_else(|| (this.api().AddFunction)(this.module.raw, name.as_ptr(), ty));
        let new =
            (this.api().BuildCall2)(builder, ty, function, arguments.as_ptr(), count, unnamed);
        (this.api().DisposeBuilder)(builder);
        (this.api().ReplaceAllUsesWith)(this.raw, new);
        (this.api().InstructionEraseFromParent)(this.raw);
    }
}

//! The instructions in a function's body, and the source lines they came from.

use std::collections::HashSet;
use std::ffi::CStr;
use std::path::PathBuf;

use super::api::Ref;
use super::opcode::{ALLOCA, PHI, SELECT, STORE};
use super::value::{Function, Global, Linkage, Value, WHOLE_FUNCTION, call};
use super::{Module, copy_bytes, non_null};

/// What a call instruction calls.
pub enum Callee<'m> {
    Function(Function<'m>),
    Assembly { has_side_effects: bool },
    Pointer,
}

/// A line of source.
pub struct Line {
    pub file: String,
    pub number: u32,
}

/// An instruction in a function's body.
#[derive(Clone, Copy)]
pub struct Instruction<'m>(pub(super) Value<'m>);

impl<'m> Instruction<'m> {
    /// If it is a float addition, subtraction or multiplication, lets it become part of an `fma`.
    pub fn allow_contraction(self) {
        const ADD_SUB_MUL: [i32; 3] = [9, 11, 13];
        const CONTRACT: u32 = 1 << 5;
        let Self(this) = self;
        if ADD_SUB_MUL.contains(&call!(this, GetInstructionOpcode(this.raw))) {
            let flags = call!(this, GetFastMathFlags(this.raw));
            call!(this, SetFastMathFlags(this.raw, flags | CONTRACT));
        }
    }

    /// If it is `%` on two `f32`s or two `f64`s, their width.
    pub fn float_remainder_bits(self) -> Option<u32> {
        const REMAINDER: i32 = 19;
        const FLOAT: i32 = 2;
        const DOUBLE: i32 = 3;
        let Self(this) = self;
        let kind = call!(this, GetTypeKind(call!(this, TypeOf(this.raw))));
        match (call!(this, GetInstructionOpcode(this.raw)), kind) {
            (REMAINDER, FLOAT) => Some(32),
            (REMAINDER, DOUBLE) => Some(64),
            _ => None,
        }
    }

    /// Gives its users the result of calling the function `name` on its operands, and stays behind
    /// unused.
    pub fn redirect_to(self, name: &CStr) {
        let Self(this) = self;
        let count = call!(this, GetNumOperands(this.raw)) as u32;
        let operands: Vec<_> = (0..count)
            .map(|index| call!(this, GetOperand(this.raw, index)))
            .collect();
        let type_of = |&value: &Ref| call!(this, TypeOf(value));
        let types: Vec<_> = operands.iter().map(type_of).collect();
        let ty = call!(
            this,
            FunctionType(type_of(&this.raw), types.as_ptr(), count, 0)
        );
        let callee = non_null(call!(
            this,
            GetNamedFunction(this.module.raw, name.as_ptr())
        ))
        .unwrap_or_else(|| call!(this, AddFunction(this.module.raw, name.as_ptr(), ty)));

        let builder = call!(this, CreateBuilderInContext(this.module.context.raw));
        call!(this, PositionBuilderBefore(builder, this.raw));
        let result = call!(
            this,
            BuildCall2(builder, ty, callee, operands.as_ptr(), count, c"".as_ptr())
        );
        call!(this, DisposeBuilder(builder));
        call!(this, ReplaceAllUsesWith(this.raw, result));
    }

    /// If it compares pointers or chooses between them, has each generic null among its operands
    /// converted from the null of the address space `space`.
    pub fn place_nulls_in(self, space: u32) {
        const COMPARE: i32 = 42;
        let Self(this) = self;
        if !matches!(this.opcode(), Some(COMPARE | PHI | SELECT)) {
            return;
        }
        let pointer = |space| call!(this, PointerTypeInContext(this.module.context.raw, space));
        let null = |space| call!(this, ConstNull(pointer(space)));
        for (index, operand) in (0..).zip(this.operands()) {
            if operand.raw == null(0) {
                let converted = call!(this, ConstAddrSpaceCast(null(space), pointer(0)));
                call!(this, SetOperand(this.raw, index, converted));
            }
        }
    }

    pub fn is_stack_slot(self) -> bool {
        self.0.opcode() == Some(ALLOCA)
    }

    pub fn is_return(self) -> bool {
        const RETURN: i32 = 1;
        self.0.opcode() == Some(RETURN)
    }

    /// The instruction as a call, if it is one.
    pub fn as_call(self) -> Option<Call<'m>> {
        let Self(this) = self;
        non_null(call!(this, IsACallInst(this.raw))).map(|_| Call(this))
    }

    /// Attributes it to the innermost of the calls it was inlined through whose file is wanted, or
    /// to none. Returns that line.
    pub fn attribute_to(self, is_wanted: impl Fn(&str) -> bool) -> Option<Line> {
        let Self(this) = self;
        let innermost = non_null(call!(this, InstructionGetDebugLoc(this.raw)))?;
        let outward = |&frame: &Ref| non_null(call!(this, DILocationGetInlinedAt(frame)));
        std::iter::successors(Some(innermost), outward).find_map(|frame| {
            let file = non_null(call!(
                this,
                DIScopeGetFile(call!(this, DILocationGetScope(frame)))
            ))?;
            let api = this.module.context.api;
            let parts = [api.DIFileGetDirectory, api.DIFileGetFilename].map(|part| {
                let mut len = 0;
                // SAFETY: `file` is a file's description, and LLVM gives the length of its text.
                let bytes = unsafe { copy_bytes(part(file, &mut len), len as usize) };
                String::from_utf8_lossy(&bytes).into_owned()
            });
            let file = PathBuf::from_iter(parts).display().to_string();
            let number = call!(this, DILocationGetLine(frame));
            (number != 0 && is_wanted(&file)).then(|| {
                call!(this, InstructionSetDebugLoc(this.raw, frame));
                Line { file, number }
            })
        })
    }
}

impl Module<'_> {
    /// Deletes the calls that `choose` gives, except any whose result is used. Returns how many.
    pub fn delete_calls(
        &mut self,
        choose: impl for<'m> FnOnce(&'m Self) -> Vec<Call<'m>>,
    ) -> usize {
        let unused = choose(self).into_iter().filter(|call| !call.0.is_used());
        let unused: HashSet<_> = unused.map(|call| call.0.raw).collect();
        for &raw in &unused {
            // SAFETY: nothing refers to it, in the module or outside it.
            unsafe { (self.context.api.InstructionEraseFromParent)(raw) };
        }
        unused.len()
    }
}

/// A call instruction.
#[derive(Clone, Copy)]
pub struct Call<'m>(pub(super) Value<'m>);

impl<'m> Call<'m> {
    pub fn callee(self) -> Callee<'m> {
        let Self(this) = self;
        let callee = call!(this, GetCalledValue(this.raw));
        if !call!(this, IsAFunction(callee)).is_null() {
            Callee::Function(Function(this.sibling(callee)))
        } else if !call!(this, IsAInlineAsm(callee)).is_null() {
            Callee::Assembly {
                has_side_effects: call!(this, GetInlineAsmHasSideEffects(callee)) != 0,
            }
        } else {
            Callee::Pointer
        }
    }

    pub fn add_attribute(self, name: &str) {
        let Self(this) = self;
        call!(
            this,
            AddCallSiteAttribute(this.raw, WHOLE_FUNCTION, this.attribute(name))
        );
    }

    pub fn remove_attribute(self, name: &str) {
        let Self(this) = self;
        call!(
            this,
            RemoveCallSiteEnumAttribute(this.raw, WHOLE_FUNCTION, this.attribute_kind(name))
        );
    }

    /// The global whose address is passed as argument `index`, if it is one's.
    pub fn global_argument(self, index: u32) -> Option<Global<'m>> {
        let Self(this) = self;
        let global = non_null(call!(this, IsAGlobalVariable(self.argument(index))))?;
        Some(Global(this.sibling(global)))
    }

    /// Panics if there is no such argument.
    pub fn argument_value(self, index: u32) -> Value<'m> {
        self.0.sibling(self.argument(index))
    }

    /// Argument `index`, if it is a constant integer.
    pub fn integer_argument(self, index: u32) -> Option<u64> {
        let Self(this) = self;
        let number = non_null(call!(this, IsAConstantInt(self.argument(index))))?;
        Some(call!(this, ConstIntGetZExtValue(number)))
    }

    /// Each function whose address is stored between the last call or branch and this call, with
    /// the value that is stored just before it. Calls of LLVM's intrinsics do not count.
    pub fn stored_with_functions(self) -> Vec<(Value<'m>, Function<'m>)> {
        let previous = |this: &Value<'m>| {
            non_null(call!(this, GetPreviousInstruction(this.raw))).map(|raw| this.sibling(raw))
        };
        let is_call = |&earlier: &Value| {
            (Instruction(earlier).callee_text()).is_some_and(|name| !name.starts_with("llvm."))
        };
        let latest_first: Vec<_> = std::iter::successors(previous(&self.0), previous)
            .take_while(|earlier| !is_call(earlier))
            .filter(|earlier| earlier.opcode() == Some(STORE))
            .map(|store| store.operand(0))
            .collect();
        (latest_first.windows(2).rev())
            .filter(|pair| !call!(self.0, IsAFunction(pair[0].raw)).is_null())
            .map(|pair| (pair[1], Function(pair[0])))
            .collect()
    }

    /// Reads a pointer, just before the call.
    pub fn load_pointer(self, address: Value<'m>) -> Value<'m> {
        self.load(address, call!(address, TypeOf(address.raw)))
    }

    /// Reads a float of 32 or 64 bits, just before the call.
    pub fn load_float(self, address: Value<'m>, bits: u32) -> Value<'m> {
        let context = self.0.module.context.raw;
        let ty = match bits {
            32 => call!(self.0, FloatTypeInContext(context)),
            _ => call!(self.0, DoubleTypeInContext(context)),
        };
        self.load(address, ty)
    }

    /// Reads an integer just before the call, and widens it to at least 32 bits.
    pub fn load_integer(self, address: Value<'m>, bits: u32, is_signed: bool) -> Value<'m> {
        let Self(this) = self;
        let ty = |bits| call!(this, IntTypeInContext(this.module.context.raw, bits));
        let (narrow, wide) = (self.load(address, ty(bits)).raw, ty(bits.max(32)));
        self.precede_with(|builder| {
            let is_signed = is_signed.into();
            call!(
                this,
                BuildIntCast2(builder, narrow, wide, is_signed, c"".as_ptr())
            )
        })
    }

    fn load(self, address: Value<'m>, ty: Ref) -> Value<'m> {
        self.precede_with(|builder| {
            call!(self.0, BuildLoad2(builder, ty, address.raw, c"".as_ptr()))
        })
    }

    /// Puts inline PTX before the call. In `text`, `$0` is the register of the first of `operands`,
    /// which must be numbers of 32 or 64 bits.
    pub fn precede_with_assembly(self, text: &str, operands: &[Value<'m>]) {
        let Self(this) = self;
        let values: Vec<_> = operands.iter().map(|operand| operand.raw).collect();
        let types: Vec<_> = values.iter().map(|&raw| call!(this, TypeOf(raw))).collect();
        let layout = call!(this, GetModuleDataLayout(this.module.raw));
        let class = |&ty: &Ref| match call!(this, ABISizeOfType(layout, ty)) {
            4 => "r",
            _ => "l",
        };
        let classes = types.iter().map(class).collect::<Vec<_>>().join(",");
        let void = call!(this, VoidTypeInContext(this.module.context.raw));
        let count = values.len() as u32;
        let ty = call!(this, FunctionType(void, types.as_ptr(), count, 0));
        let has_side_effects = 1;
        let assembly = call!(
            this,
            GetInlineAsm(
                ty,
                text.as_ptr(),
                text.len(),
                classes.as_ptr(),
                classes.len(),
                has_side_effects,
                0,
                0,
                0
            )
        );
        let inserted = self.precede_with(|builder| {
            call!(
                this,
                BuildCall2(builder, ty, assembly, values.as_ptr(), count, c"".as_ptr())
            )
        });
        Self(inserted).add_attribute("nounwind");
    }

    fn precede_with(self, build: impl FnOnce(Ref) -> Ref) -> Value<'m> {
        let Self(this) = self;
        let builder = call!(this, CreateBuilderInContext(this.module.context.raw));
        call!(this, PositionBuilderBefore(builder, this.raw));
        let built = build(builder);
        call!(this, DisposeBuilder(builder));
        this.sibling(built)
    }

    /// Passes a number in place of the integer argument `index`.
    pub fn set_integer_argument(self, index: u32, number: u64) {
        let Self(this) = self;
        let number = call!(
            this,
            ConstInt(call!(this, TypeOf(self.argument(index))), number, 0)
        );
        call!(this, SetOperand(this.raw, index, number));
    }

    /// Passes a new C string, called `name`, in place of the pointer argument `index`.
    pub fn set_text_argument(self, index: u32, name: &CStr, text: &str) {
        const ADDRESS_IS_INSIGNIFICANT: i32 = 2;
        let Self(this) = self;
        self.argument(index);
        let value = call!(
            this,
            ConstStringInContext2(this.module.context.raw, text.as_ptr(), text.len(), 0)
        );
        let ty = call!(this, TypeOf(value));
        let global = call!(
            this,
            AddGlobalInAddressSpace(this.module.raw, ty, name.as_ptr(), 0)
        );
        call!(this, SetInitializer(global, value));
        call!(this, SetGlobalConstant(global, 1));
        call!(this, SetUnnamedAddress(global, ADDRESS_IS_INSIGNIFICANT));
        this.sibling(global).set_linkage(Linkage::Internal);
        call!(this, SetOperand(this.raw, index, global));
    }

    /// Panics if there is no such argument.
    pub(super) fn argument(self, index: u32) -> Ref {
        let Self(this) = self;
        // The last operand is the callee.
        assert!(index + 1 < call!(this, GetNumOperands(this.raw)) as u32);
        call!(this, GetOperand(this.raw, index))
    }
}

//! The instructions in a function's body, and the source lines they came from.

use std::collections::HashSet;
use std::ffi::CStr;
use std::path::PathBuf;
use std::ptr::null_mut;

use super::api::Ref;
use super::module::Module;
use super::opcode::{ALLOCA, PHI, SELECT, STORE};
use super::raw::{copy_bytes, list, non_null};
use super::value::{Function, Global, Linkage, Value, WHOLE_FUNCTION};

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
        // SAFETY: it is an instruction, and these three kinds have such flags.
        unsafe {
            if ADD_SUB_MUL.contains(&(this.api().GetInstructionOpcode)(this.raw)) {
                let flags = (this.api().GetFastMathFlags)(this.raw);
                (this.api().SetFastMathFlags)(this.raw, flags | CONTRACT);
            }
        }
    }

    /// If it is `%` on two `f32`s or two `f64`s, their width.
    pub fn float_remainder_bits(self) -> Option<u32> {
        const REMAINDER: i32 = 19;
        const FLOAT: i32 = 2;
        const DOUBLE: i32 = 3;
        let Self(this) = self;
        // SAFETY: it is an instruction, and any value has a type.
        unsafe {
            let kind = (this.api().GetTypeKind)((this.api().TypeOf)(this.raw));
            match ((this.api().GetInstructionOpcode)(this.raw), kind) {
                (REMAINDER, FLOAT) => Some(32),
                (REMAINDER, DOUBLE) => Some(64),
                _ => None,
            }
        }
    }

    /// Gives its users the result of calling the function `name` on its operands, and stays behind
    /// unused.
    pub fn redirect_to(self, name: &CStr) {
        let Self(this) = self;
        // SAFETY: each array holds `count` elements, the call has the type of what it replaces, and
        // the builder is freed after its last use.
        unsafe {
            let count = (this.api().GetNumOperands)(this.raw) as u32;
            let operands: Vec<_> = (0..count)
                .map(|index| (this.api().GetOperand)(this.raw, index))
                .collect();
            let type_of = |&value: &Ref| (this.api().TypeOf)(value);
            let types: Vec<_> = operands.iter().map(type_of).collect();
            let ty = (this.api().FunctionType)(type_of(&this.raw), types.as_ptr(), count, 0);
            let callee = non_null((this.api().GetNamedFunction)(
                this.module.raw,
                name.as_ptr(),
            ))
            .unwrap_or_else(|| (this.api().AddFunction)(this.module.raw, name.as_ptr(), ty));

            let builder = (this.api().CreateBuilderInContext)(this.module.context.raw);
            (this.api().PositionBuilderBefore)(builder, this.raw);
            let result = (this.api().BuildCall2)(
                builder,
                ty,
                callee,
                operands.as_ptr(),
                count,
                c"".as_ptr(),
            );
            (this.api().DisposeBuilder)(builder);
            (this.api().ReplaceAllUsesWith)(this.raw, result);
        }
    }

    /// If it compares pointers or chooses between them, has each generic null among its operands
    /// converted from the null of the address space `space`.
    pub fn place_nulls_in(self, space: u32) {
        const COMPARE: i32 = 42;
        let Self(this) = self;
        if !matches!(this.opcode(), Some(COMPARE | PHI | SELECT)) {
            return;
        }
        // SAFETY: the index is an operand's, which gets a constant of the same type.
        unsafe {
            let pointer = |space| (this.api().PointerTypeInContext)(this.module.context.raw, space);
            let null = |space| (this.api().ConstNull)(pointer(space));
            for (index, operand) in (0..).zip(this.operands()) {
                if operand.raw == null(0) {
                    let converted = (this.api().ConstAddrSpaceCast)(null(space), pointer(0));
                    (this.api().SetOperand)(this.raw, index, converted);
                }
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
        // SAFETY: any value can be asked its kind.
        non_null(unsafe { (this.api().IsACallInst)(this.raw) }).map(|_| Call(this))
    }

    /// Attributes it to the innermost of the calls it was inlined through whose file is wanted, or
    /// to none. Returns that line.
    pub fn attribute_to(self, is_wanted: impl Fn(&str) -> bool) -> Option<Line> {
        let Self(this) = self;
        // SAFETY: each frame, scope and file is used only if it is not null, and LLVM gives the
        // length of each text.
        unsafe {
            let innermost = non_null((this.api().InstructionGetDebugLoc)(this.raw))?;
            let outward = |&frame: &Ref| non_null((this.api().DILocationGetInlinedAt)(frame));
            std::iter::successors(Some(innermost), outward).find_map(|frame| {
                let file = non_null((this.api().DIScopeGetFile)(
                    (this.api().DILocationGetScope)(frame),
                ))?;
                let api = this.module.context.api;
                let parts = [api.DIFileGetDirectory, api.DIFileGetFilename].map(|part| {
                    let mut len = 0;
                    let bytes = copy_bytes(part(file, &mut len), len as usize);
                    String::from_utf8_lossy(&bytes).into_owned()
                });
                let file = PathBuf::from_iter(parts).display().to_string();
                let number = (this.api().DILocationGetLine)(frame);
                (number != 0 && is_wanted(&file)).then(|| {
                    (this.api().InstructionSetDebugLoc)(this.raw, frame);
                    Line { file, number }
                })
            })
        }
    }
}

impl<'m> Function<'m> {
    pub fn instructions(self) -> Vec<Instruction<'m>> {
        let api = self.module.context.api;
        // SAFETY: the outer list is one of blocks, and each inner list one of instructions.
        let all = unsafe {
            let blocks = list((api.GetFirstBasicBlock)(self.raw), api.GetNextBasicBlock);
            let of_block = |block| list((api.GetFirstInstruction)(block), api.GetNextInstruction);
            blocks.into_iter().flat_map(of_block).collect::<Vec<_>>()
        };
        all.into_iter()
            .map(|raw| Instruction(self.sibling(raw)))
            .collect()
    }
}

impl Module<'_> {
    /// The instructions of all functions.
    pub fn instructions(&self) -> Vec<Instruction<'_>> {
        let functions = self.functions().into_iter();
        functions.flat_map(Function::instructions).collect()
    }

    /// Takes the metadata of this `kind` off every instruction.
    pub fn remove_metadata(&self, kind: &CStr) {
        let context = self.context();
        // SAFETY: the length is the name's, each value is an instruction, and null means no metadata.
        unsafe {
            let kind = (context.api.GetMDKindIDInContext)(
                context.raw,
                kind.as_ptr(),
                kind.count_bytes() as u32,
            );
            for Instruction(each) in self.instructions() {
                (context.api.SetMetadata)(each.raw, kind, null_mut());
            }
        }
    }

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
        // SAFETY: it is a call, and only inline assembly is asked about side effects.
        unsafe {
            let callee = (this.api().GetCalledValue)(this.raw);
            if !(this.api().IsAFunction)(callee).is_null() {
                Callee::Function(Function(this.sibling(callee)))
            } else if !(this.api().IsAInlineAsm)(callee).is_null() {
                Callee::Assembly {
                    has_side_effects: (this.api().GetInlineAsmHasSideEffects)(callee) != 0,
                }
            } else {
                Callee::Pointer
            }
        }
    }

    pub fn add_attribute(self, name: &str) {
        let Self(this) = self;
        // SAFETY: it is a call, and the attribute is of its context.
        unsafe {
            (this.api().AddCallSiteAttribute)(this.raw, WHOLE_FUNCTION, this.attribute(name))
        };
    }

    pub fn remove_attribute(self, name: &str) {
        let Self(this) = self;
        // SAFETY: it is a call.
        unsafe {
            (this.api().RemoveCallSiteEnumAttribute)(
                this.raw,
                WHOLE_FUNCTION,
                this.attribute_kind(name),
            )
        };
    }

    /// The global whose address is passed as argument `index`, if it is one's.
    pub fn global_argument(self, index: u32) -> Option<Global<'m>> {
        let Self(this) = self;
        // SAFETY: any value can be asked its kind.
        let global = non_null(unsafe { (this.api().IsAGlobalVariable)(self.argument(index)) })?;
        Some(Global(this.sibling(global)))
    }

    /// Panics if there is no such argument.
    pub fn argument_value(self, index: u32) -> Value<'m> {
        self.0.sibling(self.argument(index))
    }

    /// Argument `index`, if it is a constant integer.
    pub fn integer_argument(self, index: u32) -> Option<u64> {
        let Self(this) = self;
        // SAFETY: the number is read only from a constant integer.
        unsafe {
            let number = non_null((this.api().IsAConstantInt)(self.argument(index)))?;
            Some((this.api().ConstIntGetZExtValue)(number))
        }
    }

    /// Each function whose address is stored between the last call or branch and this call, with
    /// the value that is stored just before it. Calls of LLVM's intrinsics do not count.
    pub fn stored_with_functions(self) -> Vec<(Value<'m>, Function<'m>)> {
        // SAFETY: the walk meets only instructions, and any value can be asked its kind.
        unsafe {
            let previous = |this: &Value<'m>| {
                non_null((this.api().GetPreviousInstruction)(this.raw)).map(|raw| this.sibling(raw))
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
                .filter(|pair| !(self.0.api().IsAFunction)(pair[0].raw).is_null())
                .map(|pair| (pair[1], Function(pair[0])))
                .collect()
        }
    }

    /// Reads a pointer, just before the call.
    pub fn load_pointer(self, address: Value<'m>) -> Value<'m> {
        // SAFETY: the type is that of a live value of this module.
        unsafe { self.load(address, (address.api().TypeOf)(address.raw)) }
    }

    /// Reads a float of 32 or 64 bits, just before the call.
    pub fn load_float(self, address: Value<'m>, bits: u32) -> Value<'m> {
        let context = self.0.module.context.raw;
        // SAFETY: the type is made in the call's own context.
        unsafe {
            let ty = match bits {
                32 => (self.0.api().FloatTypeInContext)(context),
                _ => (self.0.api().DoubleTypeInContext)(context),
            };
            self.load(address, ty)
        }
    }

    /// Reads an integer just before the call, and widens it to at least 32 bits.
    pub fn load_integer(self, address: Value<'m>, bits: u32, is_signed: bool) -> Value<'m> {
        let Self(this) = self;
        // SAFETY: the types are made in the call's own context, and what is widened is an integer.
        unsafe {
            let ty = |bits| (this.api().IntTypeInContext)(this.module.context.raw, bits);
            let (narrow, wide) = (self.load(address, ty(bits)).raw, ty(bits.max(32)));
            self.precede_with(|builder| {
                let is_signed = is_signed.into();
                (this.api().BuildIntCast2)(builder, narrow, wide, is_signed, c"".as_ptr())
            })
        }
    }

    /// # Safety
    ///
    /// `ty` must be a type of this module's context.
    unsafe fn load(self, address: Value<'m>, ty: Ref) -> Value<'m> {
        // SAFETY: the builder is live in this closure, and the caller vouches for `ty`.
        self.precede_with(|builder| unsafe {
            (self.0.api().BuildLoad2)(builder, ty, address.raw, c"".as_ptr())
        })
    }

    /// Puts inline PTX before the call. In `text`, `$0` is the register of the first of `operands`,
    /// which must be numbers of 32 or 64 bits.
    pub fn precede_with_assembly(self, text: &str, operands: &[Value<'m>]) {
        let Self(this) = self;
        let values: Vec<_> = operands.iter().map(|operand| operand.raw).collect();
        // SAFETY: both arrays hold `count` elements, of matching types, and LLVM copies each text
        // by its length.
        unsafe {
            let types: Vec<_> = values.iter().map(|&raw| (this.api().TypeOf)(raw)).collect();
            let layout = (this.api().GetModuleDataLayout)(this.module.raw);
            let class = |&ty: &Ref| match (this.api().ABISizeOfType)(layout, ty) {
                4 => "r",
                _ => "l",
            };
            let classes = types.iter().map(class).collect::<Vec<_>>().join(",");
            let void = (this.api().VoidTypeInContext)(this.module.context.raw);
            let count = values.len() as u32;
            let ty = (this.api().FunctionType)(void, types.as_ptr(), count, 0);
            let has_side_effects = 1;
            let assembly = (this.api().GetInlineAsm)(
                ty,
                text.as_ptr(),
                text.len(),
                classes.as_ptr(),
                classes.len(),
                has_side_effects,
                0,
                0,
                0,
            );
            let inserted = self.precede_with(|builder| {
                (this.api().BuildCall2)(builder, ty, assembly, values.as_ptr(), count, c"".as_ptr())
            });
            Self(inserted).add_attribute("nounwind");
        }
    }

    fn precede_with(self, build: impl FnOnce(Ref) -> Ref) -> Value<'m> {
        let Self(this) = self;
        // SAFETY: it is an instruction in a block, and the builder is freed after its last use.
        unsafe {
            let builder = (this.api().CreateBuilderInContext)(this.module.context.raw);
            (this.api().PositionBuilderBefore)(builder, this.raw);
            let built = build(builder);
            (this.api().DisposeBuilder)(builder);
            this.sibling(built)
        }
    }

    /// Passes a number in place of the integer argument `index`.
    pub fn set_integer_argument(self, index: u32, number: u64) {
        let Self(this) = self;
        // SAFETY: `argument` checks the index, and the constant has the argument's type.
        unsafe {
            let number =
                (this.api().ConstInt)((this.api().TypeOf)(self.argument(index)), number, 0);
            (this.api().SetOperand)(this.raw, index, number);
        }
    }

    /// Passes a new C string, called `name`, in place of the pointer argument `index`.
    pub fn set_text_argument(self, index: u32, name: &CStr, text: &str) {
        const ADDRESS_IS_INSIGNIFICANT: i32 = 2;
        let Self(this) = self;
        self.argument(index);
        // SAFETY: the index was just checked. LLVM copies the text, and the global has its type.
        unsafe {
            let value = (this.api().ConstStringInContext2)(
                this.module.context.raw,
                text.as_ptr(),
                text.len(),
                0,
            );
            let ty = (this.api().TypeOf)(value);
            let global =
                (this.api().AddGlobalInAddressSpace)(this.module.raw, ty, name.as_ptr(), 0);
            (this.api().SetInitializer)(global, value);
            (this.api().SetGlobalConstant)(global, 1);
            (this.api().SetUnnamedAddress)(global, ADDRESS_IS_INSIGNIFICANT);
            this.sibling(global).set_linkage(Linkage::Internal);
            (this.api().SetOperand)(this.raw, index, global);
        }
    }

    /// Panics if there is no such argument.
    pub(super) fn argument(self, index: u32) -> Ref {
        let Self(this) = self;
        // SAFETY: it is a call, and the index is checked before it is used.
        unsafe {
            // The last operand is the callee.
            assert!(index + 1 < (this.api().GetNumOperands)(this.raw) as u32);
            (this.api().GetOperand)(this.raw, index)
        }
    }
}

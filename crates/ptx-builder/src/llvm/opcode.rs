//! The numbers that LLVM's C interface gives to kinds of instruction.

use super::value::Value;

pub const BRANCH: i32 = 2;
pub const SWITCH: i32 = 3;
pub const ADD: i32 = 8;
pub const SUB: i32 = 10;
pub const MUL: i32 = 12;
pub const SHL: i32 = 20;
pub const OR: i32 = 24;
pub const ALLOCA: i32 = 26;
pub const LOAD: i32 = 27;
pub const STORE: i32 = 28;
pub const GET_ELEMENT_PTR: i32 = 29;
pub const PTR_TO_INT: i32 = 39;
pub const INT_TO_PTR: i32 = 40;
pub const PHI: i32 = 44;
pub const SELECT: i32 = 46;
pub const EXTRACT_VALUE: i32 = 53;
pub const FENCE: i32 = 55;
pub const CMPXCHG: i32 = 56;
pub const ATOMIC_RMW: i32 = 57;
pub const ADDR_SPACE_CAST: i32 = 60;
pub const FREEZE: i32 = 68;

impl Value<'_> {
    /// Which operation gives it, if it is an instruction or a constant expression.
    pub(super) fn opcode(self) -> Option<i32> {
        // SAFETY: each kind of value is asked only its own question.
        unsafe {
            if !(self.api().IsAInstruction)(self.raw).is_null() {
                Some((self.api().GetInstructionOpcode)(self.raw))
            } else if !(self.api().IsAConstantExpr)(self.raw).is_null() {
                Some((self.api().GetConstOpcode)(self.raw))
            } else {
                None
            }
        }
    }
}

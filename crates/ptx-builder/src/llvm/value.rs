//! Functions and globals. Each type holds only values of its kind, and borrows their module.

use std::ffi::CStr;
use std::ops::Deref;

use super::api::Ref;
use super::instruction::Instruction;
use super::{Module, c_string, copy_bytes, list, non_null};

/// The attribute index that stands for a function as a whole.
pub(super) const WHOLE_FUNCTION: u32 = u32::MAX;

/// The calling convention of an entry point.
const PTX_KERNEL: u32 = 71;

/// Calls LLVM on behalf of a value.
macro_rules! call {
    ($value:expr, $function:ident($($argument:expr),*)) => {{
        let function = $value.module.context.api.$function;
        call!(@bind function () $($argument,)*)
    }};
    (@bind $function:ident ($($bound:ident)*) $next:expr, $($rest:expr,)*) => {{
        let argument = $next;
        call!(@bind $function ($($bound)* argument) $($rest,)*)
    }};
    (@bind $function:ident ($($bound:ident)*)) => {
        // SAFETY: a value is live while its module is borrowed, and its type vouches for its kind.
        unsafe { $function($($bound),*) }
    };
}
pub(super) use call;

/// Who can see a symbol.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    /// Everyone, the driver included.
    External = 0,
    /// A module that uses it, which gets a copy when linked (`linkonce_odr`).
    OnDemand = 3,
    /// Its own module.
    Internal = 8,
}

/// A function or a global.
#[derive(Clone, Copy)]
pub struct Value<'m> {
    pub(super) module: &'m Module<'m>,
    pub(super) raw: Ref,
}

impl<'m> Value<'m> {
    pub fn name(self) -> String {
        let mut len = 0;
        let start = call!(self, GetValueName2(self.raw, &raw mut len));
        // SAFETY: LLVM gave that length.
        String::from_utf8_lossy(&unsafe { copy_bytes(start, len) }).into_owned()
    }

    pub fn set_name(self, name: &str) {
        call!(self, SetValueName2(self.raw, name.as_ptr(), name.len()));
    }

    pub fn is_used(self) -> bool {
        !call!(self, GetFirstUse(self.raw)).is_null()
    }

    pub fn is_defined(self) -> bool {
        call!(self, IsDeclaration(self.raw)) == 0
    }

    /// Whether other modules can see it.
    pub fn is_exported(self) -> bool {
        const PRIVATE: i32 = 9;
        ![Linkage::Internal as i32, PRIVATE].contains(&call!(self, GetLinkage(self.raw)))
    }

    pub fn set_linkage(self, linkage: Linkage) {
        const DEFAULT_VISIBILITY: i32 = 0;
        call!(self, SetVisibility(self.raw, DEFAULT_VISIBILITY));
        call!(self, SetLinkage(self.raw, linkage as i32));
    }

    pub(super) fn sibling(self, raw: Ref) -> Self {
        Self {
            module: self.module,
            raw,
        }
    }

    pub(super) fn users(self) -> Vec<Self> {
        let first = call!(self, GetFirstUse(self.raw));
        // SAFETY: the list is one of uses.
        let uses = unsafe { list(first, self.module.context.api.GetNextUse) };
        let user = |each| self.sibling(call!(self, GetUser(each)));
        uses.into_iter().map(user).collect()
    }

    /// Panics if it has no such operand.
    pub(super) fn operand(self, index: usize) -> Self {
        self.operands()[index]
    }

    /// Those of an instruction or of a constant expression.
    pub(super) fn operands(self) -> Vec<Self> {
        let indices = 0..call!(self, GetNumOperands(self.raw)) as u32;
        let operand = |index| self.sibling(call!(self, GetOperand(self.raw, index)));
        indices.map(operand).collect()
    }

    pub(super) fn attribute_kind(self, name: &str) -> u32 {
        call!(self, GetEnumAttributeKindForName(name.as_ptr(), name.len()))
    }

    pub(super) fn attribute(self, name: &str) -> Ref {
        call!(
            self,
            CreateEnumAttribute(self.module.context.raw, self.attribute_kind(name), 0)
        )
    }
}

/// A function, defined or only declared.
#[derive(Clone, Copy)]
pub struct Function<'m>(pub(super) Value<'m>);

impl<'m> Deref for Function<'m> {
    type Target = Value<'m>;

    fn deref(&self) -> &Value<'m> {
        &self.0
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

    pub fn parameter_count(self) -> usize {
        call!(self, CountParams(self.raw)) as usize
    }

    pub fn make_kernel(self) {
        call!(self, SetFunctionCallConv(self.raw, PTX_KERNEL));
    }

    pub fn is_kernel(self) -> bool {
        call!(self, GetFunctionCallConv(self.raw)) == PTX_KERNEL
    }

    /// Has all its users call the function `name` instead, which must take the same arguments.
    pub fn redirect_to(self, name: &str) {
        let name = c_string(name);
        let ty = call!(self, GlobalGetValueType(self.raw));
        let target = non_null(call!(
            self,
            GetNamedFunction(self.module.raw, name.as_ptr())
        ))
        .unwrap_or_else(|| call!(self, AddFunction(self.module.raw, name.as_ptr(), ty)));
        call!(self, ReplaceAllUsesWith(self.raw, target));
    }

    pub fn has_attribute(self, name: &str) -> bool {
        let kind = self.attribute_kind(name);
        !call!(
            self,
            GetEnumAttributeAtIndex(self.raw, WHOLE_FUNCTION, kind)
        )
        .is_null()
    }

    pub fn add_attribute(self, name: &str) {
        call!(
            self,
            AddAttributeAtIndex(self.raw, WHOLE_FUNCTION, self.attribute(name))
        );
    }

    pub fn remove_attribute(self, name: &str) {
        call!(
            self,
            RemoveEnumAttributeAtIndex(self.raw, WHOLE_FUNCTION, self.attribute_kind(name))
        );
    }

    /// Sets a `"key"="value"` attribute.
    pub fn set_property(self, key: &str, value: &str) {
        let (context, key_len, value_len) = (
            self.module.context.raw,
            key.len() as u32,
            value.len() as u32,
        );
        let property = call!(
            self,
            CreateStringAttribute(context, key.as_ptr(), key_len, value.as_ptr(), value_len)
        );
        call!(
            self,
            AddAttributeAtIndex(self.raw, WHOLE_FUNCTION, property)
        );
    }

    pub fn remove_property(self, key: &str) {
        let len = key.len() as u32;
        call!(
            self,
            RemoveStringAttributeAtIndex(self.raw, WHOLE_FUNCTION, key.as_ptr(), len)
        );
    }
}

/// A static or a constant, defined or only declared.
#[derive(Clone, Copy)]
pub struct Global<'m>(pub(super) Value<'m>);

impl<'m> Deref for Global<'m> {
    type Target = Value<'m>;

    fn deref(&self) -> &Value<'m> {
        &self.0
    }
}

impl<'m> Global<'m> {
    pub fn section(self) -> Option<String> {
        let section = call!(self, GetSection(self.raw));
        // SAFETY: it is a C string, if there is one.
        (!section.is_null()).then(|| unsafe { CStr::from_ptr(section) }.to_string_lossy().into())
    }

    /// Its initial value, if that is plain bytes and not all of them are 0.
    pub fn bytes(self) -> Option<Vec<u8>> {
        let value = non_null(call!(self, GetInitializer(self.raw)))?;
        non_null(call!(self, IsAConstantDataArray(value)))?;
        (call!(self, IsConstantString(value)) != 0).then(|| {
            let mut len = 0;
            let start = call!(self, GetAsString(value, &raw mut len));
            // SAFETY: LLVM gave that length.
            unsafe { copy_bytes(start, len) }
        })
    }

    /// The globals that the fields of its initial value point to.
    pub fn pointees(self) -> Vec<Self> {
        let value = non_null(call!(self, GetInitializer(self.raw)));
        let Some(fields) = value.and_then(|value| non_null(call!(self, IsAConstantStruct(value))))
        else {
            return Vec::new();
        };
        (0..call!(self, GetNumOperands(fields)) as u32)
            .filter_map(|index| {
                non_null(call!(
                    self,
                    IsAGlobalVariable(call!(self, GetOperand(fields, index)))
                ))
            })
            .map(|raw| Self(self.sibling(raw)))
            .collect()
    }

    /// Replaces it by a global of the same name, type and value in another address space.
    pub fn move_to(self, space: u32) -> Self {
        let linkage = call!(self, GetLinkage(self.raw));
        let moved = self.replace(call!(self, GlobalGetValueType(self.raw)), space);
        call!(
            self,
            SetAlignment(moved.raw, call!(self, GetAlignment(self.raw)))
        );
        call!(
            self,
            SetInitializer(moved.raw, call!(self, GetInitializer(self.raw)))
        );
        call!(self, SetLinkage(moved.raw, linkage));
        moved
    }

    /// Replaces it by the declaration of an array of bytes whose length is not known.
    pub fn move_to_unsized(self, space: u32, alignment: u32) -> Self {
        let byte = call!(self, Int8TypeInContext(self.module.context.raw));
        let moved = self.replace(call!(self, ArrayType2(byte, 0)), space);
        call!(self, SetAlignment(moved.raw, alignment));
        moved
    }

    /// Whether it is given a value, as opposed to being left uninitialised.
    pub fn has_initial_value(self) -> bool {
        non_null(call!(self, GetInitializer(self.raw)))
            .is_some_and(|value| call!(self, IsUndef(value)) == 0)
    }

    pub fn space(self) -> u32 {
        call!(self, GetPointerAddressSpace(call!(self, TypeOf(self.raw))))
    }

    pub fn is_constant(self) -> bool {
        call!(self, IsGlobalConstant(self.raw)) != 0
    }

    pub fn make_mutable(self) {
        call!(self, SetGlobalConstant(self.raw, 0));
    }

    /// Keeps the optimiser from assuming that it still has its initial value.
    pub fn set_contents_unknown(self) {
        call!(self, SetExternallyInitialized(self.raw, 1));
    }

    /// Gives its name and its users to a new declaration, and stays behind unused.
    fn replace(self, ty: Ref, space: u32) -> Self {
        let name = c_string(&self.name());
        self.set_name("");
        let new = call!(
            self,
            AddGlobalInAddressSpace(self.module.raw, ty, name.as_ptr(), space)
        );
        let generic = call!(self, ConstAddrSpaceCast(new, call!(self, TypeOf(self.raw))));
        call!(self, ReplaceAllUsesWith(self.raw, generic));
        if self.is_defined() {
            self.set_linkage(Linkage::Internal);
        }
        Self(self.sibling(new))
    }
}

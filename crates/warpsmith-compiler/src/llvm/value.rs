//! What all values, and global ones in particular, can do.

use std::ffi::CStr;

use llvm_sys::LLVMVisibility;
use llvm_sys::prelude::LLVMValueRef;

use super::enums::ValueKind as Kind;
use super::ffi::{copy_text, list, llvm};
use super::{Linkage, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct Value(pub(super) LLVMValueRef);

impl Value {
    pub(super) fn new(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub(super) fn kind(self) -> Option<Kind> {
        Kind::of(llvm!(number core::LLVMGetValueKind(self.0)))
    }

    pub(crate) fn is_function(self) -> bool {
        self.kind() == Some(Kind::Function)
    }

    pub(crate) fn is_variable(self) -> bool {
        self.kind() == Some(Kind::Variable)
    }

    pub(crate) fn is_param(self) -> bool {
        self.kind() == Some(Kind::Argument)
    }

    pub(crate) fn is_instruction(self) -> bool {
        self.kind() == Some(Kind::Instruction)
    }

    pub(crate) fn is_constant(self) -> bool {
        llvm!(core::LLVMIsConstant(self.0)) != 0
    }

    /// Whether it is `undef`, as the payload of a `None` is.
    pub(crate) fn is_undefined(self) -> bool {
        self.is_constant() && self == self.ty().undefined()
    }

    pub(crate) fn ty(self) -> Type {
        Type(llvm!(core::LLVMTypeOf(self.0)))
    }

    pub(crate) fn name(self) -> String {
        copy_text(|length| llvm!(core::LLVMGetValueName2(self.0, length)))
    }

    /// The Rust path of a symbol.
    pub(crate) fn demangled(self) -> String {
        crate::rustc::demangle(&self.name())
    }

    pub(crate) fn set_name(self, name: &str) {
        llvm!(core::LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    /// The value of an integer constant of up to 64 bits.
    pub(crate) fn as_int(self) -> Option<u64> {
        let fits = self.kind() == Some(Kind::Integer)
            && self.ty().int_bits().is_some_and(|bits| bits <= 64);
        fits.then(|| llvm!(core::LLVMConstIntGetZExtValue(self.0)))
    }

    /// As [`Self::as_int`], for a signed reading.
    pub(crate) fn as_signed(self) -> Option<i64> {
        self.as_int().map(|_| llvm!(core::LLVMConstIntGetSExtValue(self.0)))
    }

    /// The operands of an instruction or constant. A variable's is its initialiser.
    pub(crate) fn operands(self) -> Vec<Value> {
        if llvm!(core::LLVMIsAUser(self.0)).is_null() || self.is_function() {
            return Vec::new();
        }
        (0..llvm!(core::LLVMGetNumOperands(self.0)) as usize)
            .map(|index| self.operand(index))
            .collect()
    }

    pub(crate) fn operand(self, index: usize) -> Value {
        Value(llvm!(core::LLVMGetOperand(self.0, index as u32)))
    }

    pub(crate) fn set_operand(self, index: usize, value: Value) {
        llvm!(core::LLVMSetOperand(self.0, index as u32, value.0));
    }

    /// Makes an instruction use `new` wherever it uses `old`.
    pub(crate) fn replace_operand(self, old: Value, new: Value) {
        let places = self.operands().into_iter().zip(0..).filter(|&(operand, _)| operand == old);
        places.for_each(|(_, index)| self.set_operand(index, new));
    }

    /// Each user, once for each use.
    pub(crate) fn users(self) -> Vec<Value> {
        let uses =
            list(llvm!(core::LLVMGetFirstUse(self.0)), |item| llvm!(core::LLVMGetNextUse(item)));
        uses.map(|item| Value(llvm!(core::LLVMGetUser(item)))).collect()
    }

    pub(crate) fn replace_uses(self, with: Value) {
        llvm!(core::LLVMReplaceAllUsesWith(self.0, with.0));
    }

    /// Deletes an instruction, function or variable that nothing uses.
    pub(crate) fn erase(self) {
        match self.kind() {
            Some(Kind::Function) => llvm!(core::LLVMDeleteFunction(self.0)),
            Some(Kind::Variable) => llvm!(core::LLVMDeleteGlobal(self.0)),
            _ => llvm!(core::LLVMInstructionEraseFromParent(self.0)),
        }
    }

    /// Puts `with` in place of each use, then deletes this.
    pub(crate) fn replace(self, with: Value) {
        self.replace_uses(with);
        self.erase();
    }

    pub(crate) fn alignment(self) -> u64 {
        llvm!(core::LLVMGetAlignment(self.0)).into()
    }

    pub(crate) fn set_alignment(self, bytes: u64) {
        llvm!(core::LLVMSetAlignment(self.0, bytes as u32));
    }
}

/// For functions and variables.
impl Value {
    pub(crate) fn is_declaration(self) -> bool {
        llvm!(core::LLVMIsDeclaration(self.0)) != 0
    }

    pub(crate) fn is_local(self) -> bool {
        let linkage = Linkage::from_number(llvm!(number core::LLVMGetLinkage(self.0)));
        matches!(linkage, Some(Linkage::Internal | Linkage::Private))
    }

    pub(crate) fn set_linkage(self, linkage: Linkage) {
        llvm!(core::LLVMSetVisibility(self.0, LLVMVisibility::LLVMDefaultVisibility));
        llvm!(core::LLVMSetLinkage(self.0, linkage.into()));
    }

    /// A function's signature, or the type that a variable holds.
    pub(crate) fn content_type(self) -> Type {
        Type(llvm!(core::LLVMGlobalGetValueType(self.0)))
    }

    pub(crate) fn is_in_section(self, name: &str) -> bool {
        let section = llvm!(core::LLVMGetSection(self.0));
        // SAFETY: section names end in NUL.
        !section.is_null() && unsafe { CStr::from_ptr(section) }.to_bytes() == name.as_bytes()
    }

    pub(crate) fn is_read_only(self) -> bool {
        llvm!(core::LLVMIsGlobalConstant(self.0)) != 0
    }

    pub(crate) fn initializer(self) -> Option<Value> {
        Value::new(llvm!(core::LLVMGetInitializer(self.0)))
    }

    pub(crate) fn set_initializer(self, value: Value) {
        llvm!(core::LLVMSetInitializer(self.0, value.0));
    }

    /// Says that the host may change a variable.
    pub(crate) fn set_externally_initialized(self) {
        llvm!(core::LLVMSetExternallyInitialized(self.0, 1));
    }

    /// A variable's address as another pointer type.
    pub(crate) fn cast_address(self, to: Type) -> Value {
        Value(llvm!(core::LLVMConstPointerCast(self.0, to.0)))
    }
}

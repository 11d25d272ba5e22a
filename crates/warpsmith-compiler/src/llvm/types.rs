//! Types, and the constants that are made from them.

use llvm_sys::prelude::LLVMTypeRef;

use super::enums::TypeKind;
use super::ffi::llvm;
use super::{Context, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Type(pub(super) LLVMTypeRef);

impl Context {
    pub(crate) fn int(self, bits: u32) -> Type {
        Type(llvm!(core::LLVMIntTypeInContext(self.raw, bits)))
    }

    pub(crate) fn void(self) -> Type {
        Type(llvm!(core::LLVMVoidTypeInContext(self.raw)))
    }

    pub(crate) fn f16(self) -> Type {
        Type(llvm!(core::LLVMHalfTypeInContext(self.raw)))
    }

    pub(crate) fn f32(self) -> Type {
        Type(llvm!(core::LLVMFloatTypeInContext(self.raw)))
    }

    pub(crate) fn f64(self) -> Type {
        Type(llvm!(core::LLVMDoubleTypeInContext(self.raw)))
    }

    pub(crate) fn f128(self) -> Type {
        Type(llvm!(core::LLVMFP128TypeInContext(self.raw)))
    }

    /// A generic pointer.
    pub(crate) fn pointer(self) -> Type {
        self.pointer_in(0)
    }

    pub(crate) fn pointer_in(self, space: u32) -> Type {
        Type(llvm!(core::LLVMPointerTypeInContext(self.raw, space)))
    }

    pub(crate) fn bytes(self, count: u64) -> Type {
        Type(llvm!(core::LLVMArrayType2(self.int(8).0, count)))
    }

    /// The type of a struct with these fields.
    pub(crate) fn tuple(self, fields: &[Type]) -> Type {
        let (start, count) = (fields.as_ptr().cast_mut().cast(), fields.len() as u32);
        Type(llvm!(core::LLVMStructTypeInContext(self.raw, start, count, 0)))
    }

    /// A constant struct without padding.
    pub(crate) fn packed(self, fields: &[Value]) -> Value {
        Value(llvm!(core::LLVMConstStructInContext(
            self.raw,
            fields.as_ptr().cast_mut().cast(),
            fields.len() as u32,
            1
        )))
    }

    pub(crate) fn size_of(self, ty: Type) -> u64 {
        llvm!(target::LLVMABISizeOfType(self.layout, ty.0))
    }

    /// How many bytes a load or a store of this type touches. That is 3 for an `i24`, whose size is 4.
    pub(crate) fn bytes_accessed(self, ty: Type) -> u64 {
        llvm!(target::LLVMStoreSizeOfType(self.layout, ty.0))
    }
}

impl Type {
    /// The type of a function that returns this type.
    pub(crate) fn function(self, params: &[Type]) -> Type {
        let start = params.as_ptr().cast_mut().cast();
        Type(llvm!(core::LLVMFunctionType(self.0, start, params.len() as u32, 0)))
    }

    fn kind(self) -> Option<TypeKind> {
        TypeKind::from_number(llvm!(number core::LLVMGetTypeKind(self.0)))
    }

    pub(crate) fn is_pointer(self) -> bool {
        self.kind() == Some(TypeKind::Pointer)
    }

    /// Whether this is a struct, an array or a vector.
    pub(crate) fn is_aggregate(self) -> bool {
        matches!(self.kind(), Some(TypeKind::Struct | TypeKind::Array | TypeKind::Vector))
    }

    /// The width, if this is an integer type.
    pub(crate) fn int_bits(self) -> Option<u32> {
        (self.kind() == Some(TypeKind::Integer)).then(|| llvm!(core::LLVMGetIntTypeWidth(self.0)))
    }

    /// A pointer's address space.
    pub(crate) fn space(self) -> u32 {
        llvm!(core::LLVMGetPointerAddressSpace(self.0))
    }

    /// An integer constant.
    pub(crate) fn constant(self, value: u64) -> Value {
        Value(llvm!(core::LLVMConstInt(self.0, value, 0)))
    }

    /// A float type's quiet NaN with no sign and no payload.
    pub(crate) fn nan(self) -> Value {
        Value(llvm!(core::LLVMConstReal(self.0, f64::from_bits(0x7ff8 << 48))))
    }

    pub(crate) fn zero(self) -> Value {
        Value(llvm!(core::LLVMConstNull(self.0)))
    }

    pub(crate) fn undefined(self) -> Value {
        Value(llvm!(core::LLVMGetUndef(self.0)))
    }
}

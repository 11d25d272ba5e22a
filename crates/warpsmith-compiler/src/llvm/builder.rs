//! Making instructions.

use llvm_sys::prelude::LLVMBuilderRef;

use super::ffi::llvm;
use super::{Block, Context, Opcode, Ordering, Predicate, Type, Value};

const UNNAMED: *const std::ffi::c_char = c"".as_ptr();

pub(crate) struct Builder {
    raw: LLVMBuilderRef,
    context: Context,
}

impl Builder {
    /// Inserts before `instruction`, with its source location.
    pub(crate) fn before(context: Context, instruction: Value) -> Self {
        let raw = llvm!(core::LLVMCreateBuilderInContext(context.raw));
        llvm!(core::LLVMPositionBuilderBefore(raw, instruction.0));
        Self { raw, context }
    }

    /// Inserts after `instruction`, which is no terminator.
    pub(crate) fn after(context: Context, instruction: Value) -> Self {
        Self::before(context, Value(llvm!(core::LLVMGetNextInstruction(instruction.0))))
    }

    /// Inserts at the first place that has the result of `instruction`, which may be a phi.
    pub(crate) fn behind(context: Context, instruction: Value) -> Self {
        match instruction.is(Opcode::Phi) {
            true => Self::before(context, instruction.block().first_after_phis()),
            false => Self::after(context, instruction),
        }
    }

    pub(crate) fn at_end(context: Context, block: Block) -> Self {
        let raw = llvm!(core::LLVMCreateBuilderInContext(context.raw));
        llvm!(core::LLVMPositionBuilderAtEnd(raw, block.0));
        Self { raw, context }
    }

    pub(crate) fn call(&self, function: Value, arguments: &[Value]) -> Value {
        let (start, count) = (arguments.as_ptr().cast_mut().cast(), arguments.len() as u32);
        Value(llvm!(core::LLVMBuildCall2(
            self.raw,
            function.content_type().0,
            function.0,
            start,
            count,
            UNNAMED
        )))
    }

    /// Runs assembly that has no effect but its result.
    pub(crate) fn assembly(
        &self,
        result: Type,
        text: &str,
        constraints: &str,
        inputs: &[Value],
    ) -> Value {
        self.any_assembly(result, text, constraints, false, inputs)
    }

    /// Runs assembly that must stay where it is.
    pub(crate) fn assembly_with_effects(
        &self,
        result: Type,
        text: &str,
        constraints: &str,
        inputs: &[Value],
    ) -> Value {
        self.any_assembly(result, text, constraints, true, inputs)
    }

    /// Runs other text, on other inputs, with the constraints and attributes of a call of assembly.
    pub(crate) fn edited_assembly(&self, call: Value, text: &str, inputs: &[Value]) -> Value {
        let new = self.any_assembly(call.ty(), text, &call.constraints(), true, inputs);
        new.copy_call_attributes(call);
        new
    }

    fn any_assembly(
        &self,
        result: Type,
        text: &str,
        constraints: &str,
        has_effects: bool,
        inputs: &[Value],
    ) -> Value {
        let signature =
            result.function(&inputs.iter().map(|input| input.ty()).collect::<Vec<_>>()).0;
        let code = llvm!(core::LLVMGetInlineAsm(
            signature,
            text.as_ptr().cast(),
            text.len(),
            constraints.as_ptr().cast(),
            constraints.len(),
            has_effects.into(),
            0,
            llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT,
            0,
        ));
        let (start, count) = (inputs.as_ptr().cast_mut().cast(), inputs.len() as u32);
        Value(llvm!(core::LLVMBuildCall2(self.raw, signature, code, start, count, UNNAMED)))
    }

    pub(crate) fn alloca(&self, ty: Type, align: u64) -> Value {
        let slot = Value(llvm!(core::LLVMBuildAlloca(self.raw, ty.0, UNNAMED)));
        slot.set_alignment(align);
        slot
    }

    /// Loads from an address that is aligned for `ty`.
    pub(crate) fn load(&self, ty: Type, address: Value) -> Value {
        Value(llvm!(core::LLVMBuildLoad2(self.raw, ty.0, address.0, UNNAMED)))
    }

    /// Stores to an address that is aligned for the value.
    pub(crate) fn store(&self, value: Value, address: Value) -> Value {
        Value(llvm!(core::LLVMBuildStore(self.raw, value.0, address.0)))
    }

    pub(crate) fn copy(&self, to: Value, from: Value, bytes: u64, align: u64) {
        let (bytes, align) = (self.context.int(64).constant(bytes), align as u32);
        llvm!(core::LLVMBuildMemCpy(self.raw, to.0, align, from.0, align, bytes.0));
    }

    /// An address `bytes` further into the same object.
    pub(crate) fn offset(&self, address: Value, bytes: u64) -> Value {
        let (byte, mut index) = (self.context.int(8), self.context.int(64).constant(bytes).0);
        Value(llvm!(core::LLVMBuildInBoundsGEP2(
            self.raw,
            byte.0,
            address.0,
            &raw mut index,
            1,
            UNNAMED
        )))
    }

    /// An address that is a number of `bytes` from another, and may be outside its object.
    pub(crate) fn moved(&self, address: Value, mut bytes: Value) -> Value {
        Value(llvm!(core::LLVMBuildGEP2(
            self.raw,
            self.context.int(8).0,
            address.0,
            &raw mut bytes.0,
            1,
            UNNAMED
        )))
    }

    pub(crate) fn cast(&self, opcode: Opcode, value: Value, to: Type) -> Value {
        Value(llvm!(core::LLVMBuildCast(self.raw, opcode.into(), value.0, to.0, UNNAMED)))
    }

    pub(crate) fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        Value(llvm!(core::LLVMBuildBinOp(self.raw, opcode.into(), left.0, right.0, UNNAMED)))
    }

    pub(crate) fn select(&self, condition: Value, yes: Value, no: Value) -> Value {
        Value(llvm!(core::LLVMBuildSelect(self.raw, condition.0, yes.0, no.0, UNNAMED)))
    }

    pub(crate) fn compare(&self, predicate: Predicate, left: Value, right: Value) -> Value {
        Value(llvm!(core::LLVMBuildICmp(self.raw, predicate.into(), left.0, right.0, UNNAMED)))
    }

    pub(crate) fn is_nan(&self, float: Value) -> Value {
        let unordered = llvm_sys::LLVMRealPredicate::LLVMRealUNO;
        Value(llvm!(core::LLVMBuildFCmp(self.raw, unordered, float.0, float.0, UNNAMED)))
    }

    /// One field of a struct.
    pub(crate) fn field(&self, value: Value, index: u32) -> Value {
        Value(llvm!(core::LLVMBuildExtractValue(self.raw, value.0, index, UNNAMED)))
    }

    pub(crate) fn freeze(&self, value: Value) -> Value {
        Value(llvm!(core::LLVMBuildFreeze(self.raw, value.0, UNNAMED)))
    }

    pub(crate) fn branch(&self, condition: Value, yes: Block, no: Block) -> Value {
        Value(llvm!(core::LLVMBuildCondBr(self.raw, condition.0, yes.0, no.0)))
    }

    pub(crate) fn jump(&self, to: Block) -> Value {
        Value(llvm!(core::LLVMBuildBr(self.raw, to.0)))
    }

    pub(crate) fn phi(&self, ty: Type) -> Value {
        Value(llvm!(core::LLVMBuildPhi(self.raw, ty.0, UNNAMED)))
    }

    /// A copy of an instruction, with the same operands; but that of a phi has none.
    pub(crate) fn copy_of(&self, original: Value) -> Value {
        if original.is(Opcode::Phi) {
            return self.phi(original.ty());
        }
        let copy = llvm!(core::LLVMInstructionClone(original.0));
        llvm!(core::LLVMInsertIntoBuilder(self.raw, copy));
        Value(copy)
    }

    /// Moves an instruction here. It keeps its own source location.
    pub(crate) fn take(&self, instruction: Value) {
        let location = llvm!(debuginfo::LLVMInstructionGetDebugLoc(instruction.0));
        llvm!(core::LLVMInstructionRemoveFromParent(instruction.0));
        llvm!(core::LLVMInsertIntoBuilder(self.raw, instruction.0));
        llvm!(debuginfo::LLVMInstructionSetDebugLoc(instruction.0, location));
    }

    /// A fence for the whole system.
    pub(crate) fn fence(&self, ordering: Ordering) {
        llvm!(core::LLVMBuildFence(self.raw, ordering.into(), 0, UNNAMED));
    }

    pub(crate) fn return_nothing(&self) {
        llvm!(core::LLVMBuildRetVoid(self.raw));
    }

    /// Returns `value`, which may be the result of a call that has none.
    pub(crate) fn give(&self, value: Value) {
        match value.ty() == self.context.void() {
            true => self.return_nothing(),
            false => _ = llvm!(core::LLVMBuildRet(self.raw, value.0)),
        }
    }

    pub(crate) fn unreachable(&self) {
        llvm!(core::LLVMBuildUnreachable(self.raw));
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        llvm!(core::LLVMDisposeBuilder(self.raw));
    }
}

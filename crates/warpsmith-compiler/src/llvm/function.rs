//! Functions and their blocks.

use llvm_sys::LLVMCallConv;
use llvm_sys::prelude::LLVMBasicBlockRef;

use super::ffi::{list, llvm};
use super::{Context, Opcode, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Block(pub(super) LLVMBasicBlockRef);

impl Block {
    pub(crate) fn instructions(self) -> Vec<Value> {
        let first = llvm!(core::LLVMGetFirstInstruction(self.0));
        list(first, |item| llvm!(core::LLVMGetNextInstruction(item))).map(Value).collect()
    }

    pub(crate) fn first_after_phis(self) -> Value {
        let mut all = self.instructions().into_iter();
        all.find(|instruction| !instruction.is(Opcode::Phi)).expect("a block has a terminator")
    }

    /// As an operand of a branch.
    pub(crate) fn as_value(self) -> Value {
        Value(llvm!(core::LLVMBasicBlockAsValue(self.0)))
    }

    pub(crate) fn terminator(self) -> Value {
        Value(llvm!(core::LLVMGetBasicBlockTerminator(self.0)))
    }

    /// The flag that this block branches on, if it does. When that is true, the first successor runs.
    pub(crate) fn flag(self) -> Option<Value> {
        let end = self.terminator();
        let has_flag = end.is(Opcode::Branch) && llvm!(core::LLVMGetNumSuccessors(end.0)) == 2;
        has_flag.then(|| Value(llvm!(core::LLVMGetCondition(end.0))))
    }

    /// Makes a block that has a [`flag`](Self::flag) always go the way that this value of it leads.
    pub(crate) fn fix_flag(self, value: bool) {
        let old = self.flag().expect("the block branches on a flag");
        llvm!(core::LLVMSetCondition(self.terminator().0, old.ty().constant(value.into()).0));
    }

    /// What decides which successor runs: the flag, the number that a switch tests, or for assembly
    /// that jumps, the assembly itself.
    pub(crate) fn condition(self) -> Option<Value> {
        let end = self.terminator();
        match end.opcode() {
            Some(Opcode::Switch) => Some(end.operand(0)),
            Some(Opcode::CallBranch) => Some(end),
            _ => self.flag(),
        }
    }

    pub(crate) fn successors(self) -> Vec<Block> {
        let end = self.terminator().0;
        (0..llvm!(core::LLVMGetNumSuccessors(end)))
            .map(|index| Block(llvm!(core::LLVMGetSuccessor(end, index))))
            .collect()
    }
}

impl Context {
    pub(crate) fn append_block(self, function: Value) -> Block {
        Block(llvm!(core::LLVMAppendBasicBlockInContext(self.raw, function.0, c"".as_ptr())))
    }
}

/// For functions.
impl Value {
    pub(crate) fn blocks(self) -> Vec<Block> {
        let first = llvm!(core::LLVMGetFirstBasicBlock(self.0));
        list(first, |item| llvm!(core::LLVMGetNextBasicBlock(item))).map(Block).collect()
    }

    pub(crate) fn instructions(self) -> Vec<Value> {
        self.blocks().into_iter().flat_map(Block::instructions).collect()
    }

    pub(crate) fn params(self) -> Vec<Value> {
        list(llvm!(core::LLVMGetFirstParam(self.0)), |item| llvm!(core::LLVMGetNextParam(item)))
            .map(Value)
            .collect()
    }

    pub(crate) fn is_intrinsic(self) -> bool {
        llvm!(core::LLVMGetIntrinsicID(self.0)) != 0
    }

    pub(crate) fn call_sites(self) -> Vec<Value> {
        self.users().into_iter().filter(|user| user.callee() == Some(self)).collect()
    }

    /// Whether anything but a direct call uses it.
    pub(crate) fn is_address_taken(self) -> bool {
        self.users()
            .into_iter()
            .any(|user| user.callee() != Some(self) || user.arguments().contains(&self))
    }

    pub(crate) fn is_kernel(self) -> bool {
        llvm!(core::LLVMGetFunctionCallConv(self.0)) == LLVMCallConv::LLVMPTXKernelCallConv as u32
    }

    pub(crate) fn make_kernel(self) {
        llvm!(core::LLVMSetFunctionCallConv(self.0, LLVMCallConv::LLVMPTXKernelCallConv as u32));
    }

    /// Moves the blocks and debug information of `other` into this function, which has none.
    pub(crate) fn take_body(self, other: Value) {
        for block in other.blocks() {
            llvm!(core::LLVMRemoveBasicBlockFromParent(block.0));
            llvm!(core::LLVMAppendExistingBasicBlock(self.0, block.0));
        }
        llvm!(debuginfo::LLVMSetSubprogram(self.0, llvm!(debuginfo::LLVMGetSubprogram(other.0))));
        llvm!(debuginfo::LLVMSetSubprogram(other.0, std::ptr::null_mut()));
    }
}

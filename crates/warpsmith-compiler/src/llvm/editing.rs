//! Changing a function's control flow, and moving its instructions.

use std::collections::HashSet;

use super::ffi::llvm;
use super::{Block, Builder, Context, Module, Opcode, Type, Value};

impl Block {
    pub(crate) fn phis(self) -> Vec<Value> {
        let first = Value::new(llvm!(core::LLVMGetFirstInstruction(self.0)));
        let next = |it: &Value| Value::new(llvm!(core::LLVMGetNextInstruction(it.0)));
        std::iter::successors(first, next).take_while(|it| it.is(Opcode::Phi)).collect()
    }

    pub(crate) fn move_before(self, other: Block) {
        llvm!(core::LLVMMoveBasicBlockBefore(self.0, other.0));
    }

    /// Makes each of this block's jumps to `old` go to `new`. It leaves their phis as they are.
    pub(crate) fn redirect(self, old: Block, new: Block) {
        for (_, index) in self.successors().into_iter().zip(0..).filter(|it| it.0 == old) {
            llvm!(core::LLVMSetSuccessor(self.terminator().0, index, new.0));
        }
    }
}

impl Context {
    /// Makes an empty block, which comes right after `other` in the function's list.
    pub(crate) fn block_after(self, other: Block) -> Block {
        let block = self.append_block(Value(llvm!(core::LLVMGetBasicBlockParent(other.0))));
        llvm!(core::LLVMMoveBasicBlockAfter(block.0, other.0));
        block
    }

    /// Moves the terminator of `block` to a new block, and returns that. The caller ends the old one.
    pub(crate) fn split_at_end(self, block: Block) -> Block {
        let (new, end) = (self.block_after(block), block.terminator());
        // Only this tells the successors' phis of the new block. It moves the jumps to the old one too.
        let jumps = block.as_value().users();
        block.as_value().replace_uses(new.as_value());
        jumps.into_iter().for_each(|jump| jump.replace_operand(new.as_value(), block.as_value()));
        Builder::at_end(self, new).take(end);
        // LLVM has missed the phis of a block that jumps to itself.
        for phi in block.phis().into_iter().filter(|_| new.successors().contains(&block)) {
            let moved = |(value, from)| (value, if from == block { new } else { from });
            self.set_incoming(phi, &Vec::from_iter(phi.incoming().into_iter().map(moved)));
        }
        new
    }

    /// Moves all that follows `instruction` in its block to a new block, which that then jumps to.
    pub(crate) fn split_after(self, instruction: Value) -> Block {
        let old = instruction.block();
        let new = self.split_at_end(old);
        let builder = Builder::before(self, new.terminator());
        let later = old.instructions().into_iter().skip_while(|&it| it != instruction).skip(1);
        later.for_each(|it| builder.take(it));
        Builder::at_end(self, old).jump(new);
        new
    }

    /// Replaces `phi` with one that has these values, and returns that.
    pub(crate) fn set_incoming(self, phi: Value, incoming: &[(Value, Block)]) -> Value {
        let new = Builder::before(self, phi).phi(phi.ty());
        incoming.iter().for_each(|&(value, from)| new.add_incoming(value, from));
        phi.replace(new);
        new
    }

    /// The index of an offset from a pointer, and the bytes that each unit of it moves, if there is just
    /// one index.
    pub(crate) fn single_index(self, offset: Value) -> Option<(Value, u64)> {
        let [_, index] = offset.operands()[..] else { return None };
        Some((index, self.size_of(offset.indexed_type())))
    }
}

impl Module {
    /// Replaces a kernel with one that has `more` parameters after its own, and returns these.
    pub(crate) fn add_params(&self, kernel: Value, more: &[Type]) -> Vec<Value> {
        let (name, old) = (kernel.name(), kernel.params());
        let types: Vec<_> =
            old.iter().map(|param| param.ty()).chain(more.iter().copied()).collect();
        let new = self.add_function("", self.context.void().function(&types));
        new.make_kernel();
        new.copy_attributes(kernel);
        new.take_body(kernel);
        old.iter().zip(new.params()).for_each(|(old, new)| old.replace_uses(new));
        kernel.replace(new);
        new.set_name(&name);
        new.params().split_off(old.len())
    }
}

impl Value {
    /// The blocks of a function that can run. Each comes before those that it leads to, unless it does so
    /// by going round a loop.
    pub(crate) fn blocks_in_order(self) -> Vec<Block> {
        let entry = self.blocks()[0];
        let (mut finished, mut seen) = (Vec::new(), HashSet::from([entry]));
        let mut stack = vec![(entry, entry.successors())];
        while let Some((block, successors)) = stack.last_mut() {
            match successors.pop() {
                Some(next) if seen.insert(next) => stack.push((next, next.successors())),
                Some(_) => {}
                None => {
                    finished.push(*block);
                    stack.pop();
                }
            }
        }
        finished.reverse();
        finished
    }

    /// Each number that a switch tests for, with the block that it leads to.
    pub(crate) fn cases(self) -> Vec<(Value, Block)> {
        let targets = self.block().successors().into_iter().zip(0..).skip(1);
        targets
            .map(|(to, index)| (Value(llvm!(core::LLVMGetSwitchCaseValue(self.0, index))), to))
            .collect()
    }

    /// The first index of an `extractvalue`.
    pub(crate) fn field_index(self) -> u32 {
        assert!(self.is(Opcode::ExtractValue));
        // SAFETY: such an instruction has at least one index.
        unsafe { *llvm!(core::LLVMGetIndices(self.0)) }
    }

    /// Takes back what an instruction promises of its operands or of what it loads, on pain of a poisoned result.
    pub(crate) fn drop_promises(self) {
        use Opcode::{
            AShr, Add, GetElementPtr, ICmp, LShr, Mul, Or, SDiv, Shl, Sub, Trunc, UDiv, UIToFP,
            ZExt,
        };
        match self.opcode() {
            Some(Add | Sub | Mul | Shl | Trunc) => self.forbid_wrapping(false, false),
            Some(LShr | AShr | UDiv | SDiv) => llvm!(core::LLVMSetExact(self.0, 0)),
            Some(ZExt | UIToFP) => llvm!(core::LLVMSetNNeg(self.0, 0)),
            Some(Or) => llvm!(core::LLVMSetIsDisjoint(self.0, 0)),
            Some(ICmp) => llvm!(core::LLVMSetICmpSameSign(self.0, 0)),
            Some(GetElementPtr) => llvm!(core::LLVMGEPSetNoWrapFlags(self.0, 0)),
            Some(Opcode::Load) => {
                ["range", "noundef"].into_iter().for_each(|it| self.remove_tag(it))
            }
            _ => {}
        }
    }

    /// Promises that an extension's operand has its top bit clear.
    pub(crate) fn promise_non_negative(self) {
        if self.is_instruction() && self.is(Opcode::ZExt) {
            llvm!(core::LLVMSetNNeg(self.0, 1));
        }
    }
}

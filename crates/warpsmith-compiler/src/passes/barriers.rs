//! Without this, starting a phase on each of two shared arrays would cost two barriers, where CUDA C
//! has one.

use crate::llvm::{Module, Opcode, Value};
use crate::markers::BARRIER;

/// Deletes each barrier that follows another with no access to memory between them.
pub(crate) fn merge(module: &Module) {
    let Some(barrier) = module.function(BARRIER) else { return };
    for block in module.functions().into_iter().flat_map(Value::blocks) {
        let mut just_synchronised = false;
        for instruction in block.instructions() {
            if instruction.callee() != Some(barrier) {
                just_synchronised &= !may_access_memory(instruction);
            } else if std::mem::replace(&mut just_synchronised, true) {
                instruction.erase();
            }
        }
    }
}

fn may_access_memory(instruction: Value) -> bool {
    use Opcode::{LLVMAtomicCmpXchg, LLVMAtomicRMW, LLVMCall, LLVMFence, LLVMLoad, LLVMStore};
    match instruction.opcode() {
        Some(LLVMCall) => !instruction.callee().is_some_and(|callee| {
            callee.is_intrinsic()
                && (callee.has_attribute(crate::llvm::Place::Function, "speculatable")
                    || callee.name() == "llvm.assume")
        }),
        Some(LLVMLoad | LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMFence) => true,
        _ => false,
    }
}

//! Without this, `#[kernel(fma)]` and `#[kernel(fast_math)]` would change nothing.

use llvm_sys::{
    LLVMFastMathAllowContract, LLVMFastMathAllowReassoc, LLVMFastMathAllowReciprocal,
    LLVMFastMathApproxFunc, LLVMFastMathNoSignedZeros,
};

use crate::exports::Floats;
use crate::llvm::Module;

pub(crate) fn run(module: &Module, floats: Floats) {
    let flags = match floats {
        Floats::Exact => return,
        Floats::Contracted => LLVMFastMathAllowContract,
        // Never `nnan` or `ninf`: with them a NaN would be undefined behaviour in safe code.
        Floats::Fast => {
            LLVMFastMathAllowContract
                | LLVMFastMathAllowReassoc
                | LLVMFastMathAllowReciprocal
                | LLVMFastMathApproxFunc
                | LLVMFastMathNoSignedZeros
        }
    };
    for instruction in module.instructions() {
        instruction.allow_float_changes(flags);
    }
}

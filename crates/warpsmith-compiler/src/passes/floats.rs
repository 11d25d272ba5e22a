//! Without this, `#[kernel(fma)]` and `#[kernel(fast_math)]` would change nothing.

use std::path::Path;

use llvm_sys::{
    LLVMFastMathAllowContract, LLVMFastMathAllowReassoc, LLVMFastMathAllowReciprocal,
    LLVMFastMathApproxFunc, LLVMFastMathNoSignedZeros,
};

use crate::diagnostic::path_in_device_crate;
use crate::exports::Floats;
use crate::llvm::{Module, Value};
use crate::markers::FAST_MATH;

pub(crate) fn run(module: &Module, floats: Floats) {
    for call in module.calls(FAST_MATH) {
        call.replace(call.ty().constant((floats == Floats::Fast).into()));
    }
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
        if instruction.is_float_arithmetic() && !is_in_math_library(instruction) {
            instruction.allow_float_changes(flags);
        }
    }
}

/// Its error bounds depend on every rounding that it spells out.
fn is_in_math_library(instruction: Value) -> bool {
    let in_math =
        |file: &Path| path_in_device_crate(file).is_some_and(|path| path.starts_with("src/math"));
    instruction.locations().iter().any(|frame| in_math(&frame.file))
}

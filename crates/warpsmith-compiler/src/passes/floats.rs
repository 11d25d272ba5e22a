//! Without this, `#[kernel(fma)]` and `#[kernel(fast_math)]` would change nothing.

use llvm_sys::{
    LLVMFastMathAllowContract, LLVMFastMathAllowReassoc, LLVMFastMathAllowReciprocal,
    LLVMFastMathApproxFunc, LLVMFastMathNoSignedZeros,
};

use super::sources::is_math_library;
use crate::analysis::floats::is_arithmetic;
use crate::exports::Floats;
use crate::llvm::{Module, Value};
use crate::markers::FAST_MATH;

/// Marks an operation that rounds as it is written, whatever its kernel allows.
const EXACT: &str = "warpsmith.exact";

pub(super) fn keep_exact(operation: Value) {
    operation.set_tag(EXACT);
}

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
    for operation in module.instructions().into_iter().filter(|&it| is_arithmetic(it)) {
        // The math library's error bounds depend on every rounding that it spells out.
        let is_library = operation.locations().iter().any(|frame| is_math_library(&frame.file));
        if !is_library && !operation.has_tag(EXACT) {
            operation.allow_float_changes(flags);
        }
    }
}

//! Without this, `#[kernel(fma)]` and `#[kernel(fast_math)]` would change nothing.

use warpsmith_abi::description::Floats;
use warpsmith_abi::operations::Op;

use crate::analysis::floats::is_arithmetic;

use crate::llvm::{Module, Value};
use crate::sources::is_math_library;

/// Marks an operation that rounds as it is written, whatever its kernel allows.
const EXACT: &str = "warpsmith.exact";

pub(super) fn keep_exact(operation: Value) {
    operation.set_tag(EXACT);
}

pub(crate) fn run(module: &Module, floats: Floats) {
    for call in module.calls_of(Op::FastMath) {
        call.replace(call.ty().constant((floats == Floats::Fast).into()));
    }
    if floats == Floats::Exact {
        return;
    }
    for operation in module.instructions().into_iter().filter(|&it| is_arithmetic(it)) {
        // The math library's error bounds depend on every rounding that it spells out.
        let is_library = operation.locations().iter().any(|frame| is_math_library(&frame.file));
        if !is_library && !operation.has_tag(EXACT) {
            operation.allow_contraction();
            if floats == Floats::Fast {
                operation.allow_approximation();
            }
        }
    }
}

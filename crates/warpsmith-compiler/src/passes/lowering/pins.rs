//! Without this, threads could disagree on a float that decides whether they reach a barrier: one
//! copy of `0.0 / 0.0` is worked out by the compiler, another by the GPU, and their NaNs differ.
//!
//! The uniformity analysis names the operations that it must trust. Each is pinned, so that every
//! copy of it gives the same bits for the same operands.

use super::{convergence, floats};
use crate::analysis::floats::{is_approximate, is_extreme, sees_nan_bits};
use crate::llvm::{Builder, Module, Value};

pub(crate) fn run(module: &Module, operations: &[Value]) {
    for &operation in operations {
        floats::keep_exact(operation);
        if is_extreme(operation) || is_approximate(operation) {
            hide_operands(module, operation);
        }
        if operation.users().into_iter().any(sees_nan_bits) {
            give_one_nan(module, operation);
        }
    }
    // `ptxas` works out approximations too, so no copy of one may get a constant operand of its own.
    // LLVM does not copy convergent code, so the assembly that hides the operands is marked as such.
    if operations.iter().any(|&operation| is_approximate(operation)) {
        convergence::run(module);
    }
}

/// Keeps LLVM from working out the result, which PTX defines more closely than LLVM does.
fn hide_operands(module: &Module, operation: Value) {
    let builder = Builder::before(module.context, operation);
    for (index, operand) in operation.arguments().into_iter().enumerate() {
        let (ty, bits) = (operand.ty(), 8 * module.context.size_of(operand.ty()));
        let hidden = match (is_approximate(operation), bits) {
            (true, 32) => builder.assembly(ty, "mov.b32 $0, $1;", "=f,f", &[operand]),
            (true, 64) => builder.assembly(ty, "mov.b64 $0, $1;", "=d,d", &[operand]),
            // Unlike assembly, this leaves its loop free to be unrolled.
            _ => {
                let name = format!("llvm.arithmetic.fence.f{bits}");
                builder.call(module.declare(&name, ty.function(&[ty])), &[operand])
            }
        };
        operation.set_operand(index, hidden);
    }
}

/// Replaces any NaN that `operation` gives with the one that Rust prefers.
fn give_one_nan(module: &Module, operation: Value) {
    let users = operation.users();
    let builder = Builder::after(module.context, operation);
    let settled = builder.select(builder.is_nan(operation), operation.ty().nan(), operation);
    users.into_iter().for_each(|user| user.replace_operand(operation, settled));
}

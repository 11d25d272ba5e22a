//! Float operations that may give different bits for the same operands.
//!
//! The optimiser may copy an operation into both arms of a branch, and then treat the copies
//! differently: work one out at compile time, or fuse it with its neighbour. Threads that take
//! different arms then disagree on a value that the source computes once.

use super::flatten::OPAQUE;
use crate::kernel::Floats;
use crate::llvm::{Intrinsic, Opcode, Value};

/// Whether `instruction` computes a float. Moves and changes of sign do not count, since they keep
/// every other bit, even of a NaN.
pub(crate) fn is_arithmetic(instruction: Value) -> bool {
    use Opcode::*;
    match instruction.opcode() {
        Some(FAdd | FSub | FMul | FDiv | FRem | FPExt | FPTrunc) => true,
        Some(Call) if instruction.is_float_arithmetic() => match instruction.intrinsic() {
            None | Some(Intrinsic::Abs | Intrinsic::CopySign) => false,
            Some(Intrinsic::Target) => {
                intrinsic(instruction).is_some_and(|name| is_target_arithmetic(&name))
            }
            Some(_) => true,
        },
        _ => false,
    }
}

/// Whether one of the target's intrinsics is a function of its operands, as the math library's are.
pub(super) fn is_target_arithmetic(name: &str) -> bool {
    name.split('.').any(|part| ["approx", "rn", "rz", "rm", "rp", "saturate"].contains(&part))
}

/// Whether `instruction` is a minimum or maximum, which may return either of two zeros.
pub(crate) fn is_extreme(instruction: Value) -> bool {
    instruction.calls(Intrinsic::FloatExtreme)
}

/// Whether `instruction` is one of the hardware's approximations, which a compiler may work out
/// more exactly than the GPU does.
pub(crate) fn is_approximate(instruction: Value) -> bool {
    intrinsic(instruction).is_some_and(|name| name.contains(".approx."))
}

/// Whether two copies of `instruction` could be told apart by their results.
pub(super) fn is_unstable(instruction: Value, floats: Floats) -> bool {
    is_arithmetic(instruction)
        && (floats != Floats::Exact
            || instruction.may_round_otherwise()
            || is_extreme(instruction)
            || is_approximate(instruction)
            || instruction.users().into_iter().any(sees_nan_bits))
}

/// Whether an unstable operation can be [pinned](crate::passes::lowering::pins). A vector's cannot, nor one that
/// the source itself leaves free, as `algebraic_add` does.
pub(super) fn can_be_pinned(operation: Value) -> bool {
    !operation.ty().is_aggregate() && !operation.may_round_otherwise()
}

/// Whether the result of `user` may depend on the sign or payload of a NaN among its operands.
pub(crate) fn sees_nan_bits(user: Value) -> bool {
    fn within(user: Value, depth: u32) -> bool {
        use Opcode::*;
        let name = user.callee().map(Value::name).unwrap_or_default();
        let hands_on = matches!(user.opcode(), Some(Phi | Select | FNeg))
            || user.calls(Intrinsic::Abs)
            || name.starts_with(OPAQUE);
        if hands_on {
            return depth == 0 || user.users().into_iter().any(|next| within(next, depth - 1));
        }
        let reads_number = matches!(user.opcode(), Some(FCmp | FPToSI | FPToUI))
            || matches!(user.intrinsic(), Some(Intrinsic::SaturatingCast { .. }));
        !reads_number && !is_arithmetic(user)
    }
    within(user, 4)
}

fn intrinsic(call: Value) -> Option<String> {
    call.callee().filter(|callee| callee.is_intrinsic()).map(Value::name)
}

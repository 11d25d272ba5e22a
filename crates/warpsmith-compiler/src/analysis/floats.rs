//! Float operations that may give different bits for the same operands.
//!
//! The optimiser may copy an operation into both arms of a branch, and then treat the copies
//! differently: work one out at compile time, or fuse it with its neighbour. Threads that take
//! different arms then disagree on a value that the source computes once.

use warpsmith_abi::description::Floats;
use warpsmith_abi::operations::Uniformity;

use super::flatten::is_opaque;

use crate::llvm::{Intrinsic, Opcode, Value};
use crate::operations;

/// Whether `instruction` computes a float. Moves and changes of sign do not count, since they keep
/// every other bit, even of a NaN.
pub(crate) fn is_arithmetic(instruction: Value) -> bool {
    use Opcode::*;
    match instruction.opcode() {
        Some(FAdd | FSub | FMul | FDiv | FRem | FPExt | FPTrunc) => true,
        Some(Call) if instruction.is_float_arithmetic() => match instruction.intrinsic() {
            None | Some(Intrinsic::Abs | Intrinsic::CopySign) => false,
            Some(Intrinsic::Target) => matches!(
                uniformity(instruction),
                Some(Uniformity::AsOperands | Uniformity::Approximates)
            ),
            Some(_) => true,
        },
        _ => false,
    }
}

/// Whether `instruction` is a minimum or maximum, which may return either of two zeros.
pub(crate) fn is_extreme(instruction: Value) -> bool {
    matches!(instruction.intrinsic(), Some(Intrinsic::FloatExtreme { .. }))
}

/// Whether `instruction` is one of the hardware's approximations, which a compiler may work out
/// more exactly than the GPU does.
pub(crate) fn is_approximate(instruction: Value) -> bool {
    uniformity(instruction) == Some(Uniformity::Approximates)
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

        let hands_on = matches!(user.opcode(), Some(Phi | Select | FNeg))
            || user.calls(Intrinsic::Abs)
            || is_opaque(user);
        if hands_on {
            return depth == 0 || user.users().into_iter().any(|next| within(next, depth - 1));
        }
        let reads_number = matches!(user.opcode(), Some(FCmp | FPToSI | FPToUI))
            || matches!(user.intrinsic(), Some(Intrinsic::SaturatingCast { .. }));
        !reads_number && !is_arithmetic(user)
    }
    within(user, 4)
}

fn uniformity(instruction: Value) -> Option<Uniformity> {
    Some(operations::of(instruction)?.row().uniformity)
}

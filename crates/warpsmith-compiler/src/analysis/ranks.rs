//! Expressions such as `thread::rank() / 32` and `thread::rank() < 64`, which are the same across a
//! warp although their operand is not.

use warpsmith_abi::operations::{Op, Position};

use super::dataflow::{Flow, Level};
use crate::llvm::{Intrinsic, Opcode, Predicate, Value};
use crate::operations;

/// How far to look into an expression.
const DEPTH: u32 = 8;

pub(super) struct Ranks<'a> {
    pub(super) flow: &'a Flow<'a>,
    /// The declared block is whole warps wide.
    pub(super) rows_are_warps: bool,
}

impl Ranks<'_> {
    /// Whether `instruction` takes a rank, and gives a result that does not depend on the lane.
    pub(super) fn hides_lane(&self, instruction: Value) -> bool {
        use Predicate::{Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let [left, right] = instruction.operands()[..] else { return false };
        let rank_and_round = |rank, round| self.is_rank(rank, DEPTH) && self.is_round(round, DEPTH);
        let rank_and_last = |rank, last: Value| {
            self.is_rank(rank, DEPTH) && last.as_int().is_some_and(|last| last % 32 == 31)
        };
        match instruction.opcode() {
            Some(Opcode::LShr) => {
                self.is_rank(left, DEPTH) && right.as_int().is_some_and(|bits| bits >= 5)
            }
            Some(Opcode::UDiv) => rank_and_round(left, right),
            Some(Opcode::And) => rank_and_round(left, right) || rank_and_round(right, left),
            Some(Opcode::ICmp) => match instruction.predicate() {
                Ult | Uge | Slt | Sge => rank_and_round(left, right) || rank_and_last(right, left),
                Ugt | Ule | Sgt | Sle => rank_and_round(right, left) || rank_and_last(left, right),
                _ => false,
            },
            _ => false,
        }
    }

    /// Whether `value` is the lane index plus a multiple of 32 that all lanes share, as
    /// `thread::rank()` is.
    fn is_rank(&self, value: Value, depth: u32) -> bool {
        let Some(depth) = depth.checked_sub(1) else { return false };
        let (opcode, operands) = unchecked(value);
        match opcode {
            Some(Opcode::Call) => {
                matches!(operations::of(value), Some(Op::Ranked32 | Op::Ranked64))
                    || (self.rows_are_warps
                        && operations::position(value) == Some(Position::ThreadIndex(0)))
            }
            Some(Opcode::ZExt | Opcode::SExt) => self.is_rank(operands.operand(0), depth),
            Some(Opcode::Trunc) => {
                value.ty().int_bits() >= Some(8) && self.is_rank(operands.operand(0), depth)
            }
            Some(Opcode::Add) => {
                let (left, right) = (operands.operand(0), operands.operand(1));
                [(left, right), (right, left)]
                    .into_iter()
                    .any(|(rank, round)| self.is_rank(rank, depth) && self.is_round(round, depth))
            }
            _ => false,
        }
    }

    /// Whether `value` is a multiple of 32 that all lanes share.
    fn is_round(&self, value: Value, depth: u32) -> bool {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.flow.level(value) <= Level::Warp)
        else {
            return false;
        };
        let (opcode, operands) = unchecked(value);
        let round = |index| self.is_round(operands.operand(index), depth);
        match opcode {
            Some(Opcode::Call) => {
                self.rows_are_warps && operations::position(value) == Some(Position::BlockShape(0))
            }
            Some(Opcode::ZExt | Opcode::SExt | Opcode::Trunc) => round(0),
            Some(Opcode::Mul | Opcode::And) => round(0) || round(1),
            Some(Opcode::Add | Opcode::Sub) => round(0) && round(1),
            Some(Opcode::Shl) => {
                round(0) || operands.operand(1).as_int().is_some_and(|bits| bits >= 5)
            }
            _ => value.as_int().is_some_and(|value| value % 32 == 0),
        }
    }
}

/// The opcode of `value` and the instruction that holds its operands, as if there were no overflow
/// checks, so that a debug build accepts the same kernels.
fn unchecked(value: Value) -> (Option<Opcode>, Value) {
    let checked = value.is(Opcode::ExtractValue).then(|| value.operand(0));
    match (checked, checked.and_then(Value::intrinsic)) {
        (Some(call), Some(Intrinsic::Checked { opcode, .. }))
            if value.ty() == call.operand(0).ty() =>
        {
            (Some(opcode), call)
        }
        _ => (value.opcode(), value),
    }
}

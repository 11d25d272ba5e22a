//! Expressions such as `thread::rank() / 32` and `thread::rank() < 64`, which are the same across a
//! warp although their operand is not.

use super::dataflow::{Flow, Level};
use crate::llvm::{Opcode, Predicate, Value};
use crate::markers::{RANKED, REGISTER};

/// How far to look into an expression.
const DEPTH: u32 = 8;

pub(super) struct Ranks<'a> {
    pub(super) flow: &'a Flow<'a>,
    /// The declared block is whole warps wide.
    pub(super) rows_are_warps: bool,
}

impl Ranks<'_> {
    /// Whether an instruction drops the lane from a rank.
    pub(super) fn hides_lane(&self, instruction: Value) -> bool {
        use Predicate::{
            LLVMIntSGE, LLVMIntSGT, LLVMIntSLE, LLVMIntSLT, LLVMIntUGE, LLVMIntUGT, LLVMIntULE,
            LLVMIntULT,
        };
        let [left, right] = instruction.operands()[..] else { return false };
        let rank_and_round = |rank, round| self.is_rank(rank, DEPTH) && self.is_round(round, DEPTH);
        let rank_and_last = |rank, last: Value| {
            self.is_rank(rank, DEPTH) && last.as_int().is_some_and(|last| last % 32 == 31)
        };
        match instruction.opcode() {
            Some(Opcode::LLVMLShr) => {
                self.is_rank(left, DEPTH) && right.as_int().is_some_and(|bits| bits >= 5)
            }
            Some(Opcode::LLVMUDiv) => rank_and_round(left, right),
            Some(Opcode::LLVMAnd) => rank_and_round(left, right) || rank_and_round(right, left),
            Some(Opcode::LLVMICmp) => match instruction.predicate() {
                LLVMIntULT | LLVMIntUGE | LLVMIntSLT | LLVMIntSGE => {
                    rank_and_round(left, right) || rank_and_last(right, left)
                }
                LLVMIntUGT | LLVMIntULE | LLVMIntSGT | LLVMIntSLE => {
                    rank_and_round(right, left) || rank_and_last(left, right)
                }
                _ => false,
            },
            _ => false,
        }
    }

    /// Whether a value is the lane plus something round.
    fn is_rank(&self, value: Value, depth: u32) -> bool {
        let Some(depth) = depth.checked_sub(1) else { return false };
        let (opcode, operands) = unchecked(value);
        match opcode {
            Some(Opcode::LLVMCall) => value.callee().map(Value::name).is_some_and(|name| {
                RANKED.contains(&name.as_str())
                    || (self.rows_are_warps && name.strip_prefix(REGISTER) == Some("tid.x"))
            }),
            Some(Opcode::LLVMZExt | Opcode::LLVMSExt) => self.is_rank(operands.operand(0), depth),
            Some(Opcode::LLVMTrunc) => {
                value.ty().int_bits() >= Some(8) && self.is_rank(operands.operand(0), depth)
            }
            Some(Opcode::LLVMAdd) => {
                let (left, right) = (operands.operand(0), operands.operand(1));
                [(left, right), (right, left)]
                    .into_iter()
                    .any(|(rank, round)| self.is_rank(rank, depth) && self.is_round(round, depth))
            }
            _ => false,
        }
    }

    /// Whether a value is a multiple of 32, and the same across the warp.
    fn is_round(&self, value: Value, depth: u32) -> bool {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.flow.level(value) <= Level::Warp)
        else {
            return false;
        };
        let (opcode, operands) = unchecked(value);
        let round = |index| self.is_round(operands.operand(index), depth);
        match opcode {
            Some(Opcode::LLVMCall) => {
                self.rows_are_warps
                    && value.callee().is_some_and(|callee| {
                        callee.name().strip_prefix(REGISTER) == Some("ntid.x")
                    })
            }
            Some(Opcode::LLVMZExt | Opcode::LLVMSExt | Opcode::LLVMTrunc) => round(0),
            Some(Opcode::LLVMMul | Opcode::LLVMAnd) => round(0) || round(1),
            Some(Opcode::LLVMAdd | Opcode::LLVMSub) => round(0) && round(1),
            Some(Opcode::LLVMShl) => {
                round(0) || operands.operand(1).as_int().is_some_and(|bits| bits >= 5)
            }
            _ => value.as_int().is_some_and(|value| value % 32 == 0),
        }
    }
}

/// The opcode of `value` and the instruction that holds its operands, as if there were no overflow
/// checks, so that a debug build accepts the same kernels.
fn unchecked(value: Value) -> (Option<Opcode>, Value) {
    let checked = value.is(Opcode::LLVMExtractValue).then(|| value.operand(0));
    let name = checked.and_then(Value::callee).map(Value::name).unwrap_or_default();
    match (checked, name.get("llvm.u".len()..).and_then(|name| name.split_once(".with.overflow"))) {
        (Some(call), Some((operation, _))) if value.ty() == call.operand(0).ty() => match operation
        {
            "add" => (Some(Opcode::LLVMAdd), call),
            "sub" => (Some(Opcode::LLVMSub), call),
            _ => (Some(Opcode::LLVMMul), call),
        },
        _ => (value.opcode(), value),
    }
}

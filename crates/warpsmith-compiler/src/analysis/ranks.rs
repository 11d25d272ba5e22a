//! Expressions such as `thread::rank() / 32` and `thread::rank() < 64`, which are the same across a
//! warp although their operand is not.
//!
//! For a set of `size` threads, a value is *round* if it is a multiple of `size` that they all share. It is
//! a *rank* if it is a round value plus something below `size`. So in `block::stride(1024)` the index is a
//! rank and the limit is round, and the whole block leaves the loop together.

use warpsmith_abi::operations::{Op, Position};

use super::dataflow::{Flow, Level};
use super::ranges::{Fact, Ranges, facts_on_edge, unchecked};
use crate::llvm::{Block, Intrinsic, Opcode, Predicate, Value};
use crate::operations;

/// How many values to look at for one question.
const FUEL: u32 = 256;

/// The level of an `instruction` that takes a rank, if that is lower than its `natural` one.
pub(super) fn level(
    instruction: Value,
    natural: Level,
    flow: &Flow<'_>,
    block: Option<[u32; 3]>,
    ranges: Option<&Ranges>,
) -> Option<Level> {
    use Opcode::{And, ICmp, LShr, UDiv};
    if !matches!(instruction.opcode()?, LShr | UDiv | And | ICmp) {
        return None;
    }
    let declared = block.map(|shape| u64::from(shape.iter().product::<u32>()));
    let holds = |level: Level| {
        let size = level.lanes().or(declared);
        let mut ranks = Ranks {
            at: instruction.block(),
            flow,
            level,
            size,
            block,
            ranges,
            fuel: FUEL,
            assumed: Vec::new(),
        };
        level != Level::Grid && ranks.hides_place(instruction)
    };
    natural.improve(holds)
}

struct Ranks<'a> {
    /// Where the question is asked.
    at: Block,
    flow: &'a Flow<'a>,
    level: Level,
    /// The number of threads, unless it is that of a block which is not declared.
    size: Option<u64>,
    block: Option<[u32; 3]>,
    ranges: Option<&'a Ranges>,
    fuel: u32,
    /// The phis that led to the current question, each with whether it is to be round. A loop keeps
    /// what holds when it is entered, if each trip does.
    assumed: Vec<(Value, bool)>,
}

impl Ranks<'_> {
    /// Whether `instruction` takes a rank, and gives a result that does not depend on the thread's place.
    fn hides_place(&mut self, instruction: Value) -> bool {
        use Predicate::{Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let [left, right] = instruction.operands()[..] else { return false };
        match instruction.opcode() {
            Some(Opcode::LShr) => self.shifts_out(right) && self.is_rank(left),
            Some(Opcode::UDiv) => self.rank_and_round(left, right),
            Some(Opcode::And) => self.low_bits().is_some() && self.in_either_order(left, right),
            Some(Opcode::ICmp)
                if instruction.predicate().is_signed() && self.low_bits().is_none() =>
            {
                false
            }
            Some(Opcode::ICmp) => match instruction.predicate() {
                Ult | Uge | Slt | Sge => {
                    self.rank_and_round(left, right) || self.rank_and_last(right, left)
                }
                Ugt | Ule | Sgt | Sle => {
                    self.rank_and_round(right, left) || self.rank_and_last(left, right)
                }
                _ => false,
            },
            _ => false,
        }
    }

    fn rank_and_round(&mut self, rank: Value, round: Value) -> bool {
        self.is_round(round) && self.is_rank(rank)
    }

    fn in_either_order(&mut self, left: Value, right: Value) -> bool {
        self.rank_and_round(left, right) || self.rank_and_round(right, left)
    }

    fn rank_and_last(&mut self, rank: Value, last: Value) -> bool {
        last.as_int().zip(self.size).is_some_and(|(last, size)| last % size == size - 1)
            && self.is_rank(rank)
    }

    /// If the size is a power of two, the number of bits that hold the thread's place. Wrapping, casts and
    /// masks then keep a value round.
    fn low_bits(&self) -> Option<u32> {
        self.size.filter(|size| size.is_power_of_two()).map(u64::ilog2)
    }

    fn shifts_out(&self, amount: Value) -> bool {
        amount.as_int().zip(self.low_bits()).is_some_and(|(amount, bits)| amount >= bits.into())
    }

    fn divides(&self, count: u64) -> bool {
        count == 0 || self.size.is_some_and(|size| count.is_multiple_of(size))
    }

    /// Whether `value` is not changed by wrapping in a way that matters.
    fn is_exact(&self, value: Value) -> bool {
        match self.low_bits() {
            Some(bits) => value.ty().int_bits() > Some(bits),
            None => self.ranges.is_some_and(|ranges| ranges.never_wraps(value)),
        }
    }

    /// Whether the threads of a set have the same rank in the block, but for their places in the set.
    fn rows_are_whole(&self) -> bool {
        self.block.is_some_and(|[x, ..]| self.divides(x.into()))
    }

    fn has_fuel(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel > 0
    }

    fn is_rank(&mut self, value: Value) -> bool {
        if self.flow.level(value) <= self.level {
            return true;
        }
        let (opcode, holder) = unchecked(value);
        self.has_fuel()
            && match opcode {
                Some(Opcode::Call) => match operations::position(value) {
                    Some(Position::ThreadIndex(0)) => self.rows_are_whole(),
                    Some(Position::Lane) => self.level.lanes().is_some(),
                    _ => matches!(operations::of(value), Some(Op::Ranked32 | Op::Ranked64)),
                },
                Some(Opcode::ZExt) => self.is_rank(holder.operand(0)),
                Some(Opcode::SExt | Opcode::Trunc) => {
                    self.is_exact(value) && self.is_rank(holder.operand(0))
                }
                Some(Opcode::URem) => self.rank_and_round(holder.operand(0), holder.operand(1)),
                Some(Opcode::Add) => {
                    self.in_either_order(holder.operand(0), holder.operand(1))
                        && self.is_exact(value)
                }
                Some(Opcode::Phi) => {
                    self.flow.chooses_alike(value, self.level) && self.all_incoming(value, false)
                }
                _ => false,
            }
    }

    fn is_round(&mut self, value: Value) -> bool {
        if self.flow.level(value) > self.level || !self.has_fuel() {
            return false;
        } else if self.is_tested(value) {
            return true;
        }
        let (opcode, holder) = unchecked(value);
        let operand = |index| holder.operand(index);
        let is_multiple = match opcode {
            Some(Opcode::Call) if matches!(value.intrinsic(), Some(Intrinsic::Extreme { .. })) => {
                return self.is_round(operand(0)) && self.is_round(operand(1));
            }
            // A launch with warp operations has whole warps.
            Some(Opcode::Call) => {
                return matches!(operations::of(value), Some(Op::BlockSize | Op::GridSize))
                    || (operations::position(value) == Some(Position::BlockShape(0))
                        && self.rows_are_whole());
            }
            Some(Opcode::Phi) => return self.all_incoming(value, true),
            Some(Opcode::Select) => return self.is_round(operand(1)) && self.is_round(operand(2)),
            Some(Opcode::ZExt) => return self.is_round(operand(0)),
            Some(Opcode::SExt | Opcode::Trunc) => self.is_round(operand(0)),
            Some(Opcode::And) if self.low_bits().is_none() => false,
            Some(Opcode::Mul | Opcode::And) => {
                self.is_round(operand(0)) || self.is_round(operand(1))
            }
            Some(Opcode::Shl) => self.shifts_out(operand(1)) || self.is_round(operand(0)),
            // `x - x % 32` rounds down, and `x + (32 - x % 32)` up.
            Some(Opcode::Sub) if self.is_remainder(operand(1), operand(0)) => true,
            Some(Opcode::Add) if self.is_padding(operand(1), operand(0)) => true,
            Some(Opcode::Add | Opcode::Sub) => {
                self.is_round(operand(0)) && self.is_round(operand(1))
            }
            _ => return value.as_int().is_some_and(|value| self.divides(value)),
        };
        is_multiple && self.is_exact(value)
    }

    /// Whether a test on the way, such as `assert!(n % 32 == 0)`, shows that `value` is round. A value
    /// that a loop computes may have been another at the test.
    fn is_tested(&mut self, value: Value) -> bool {
        let Some(Ranges { loops, .. }) = self.ranges else { return false };
        let is_fixed = value.is_param()
            || (value.is_instruction() && loops.innermost(value.block()).is_none());
        let edges = loops
            .dominators(self.at)
            .filter_map(|to| Some(facts_on_edge(loops.only_predecessor(to)?, to)));
        is_fixed && edges.flatten().any(|fact| self.shows_round(fact, value))
    }

    fn shows_round(&mut self, (left, how, right): Fact, value: Value) -> bool {
        how == Predicate::Eq && right.as_int() == Some(0) && self.is_remainder(left, value)
    }

    /// Whether `value` is what is left of `whole` after a division by something round.
    fn is_remainder(&mut self, value: Value, whole: Value) -> bool {
        value.is(Opcode::URem) && value.operand(0) == whole && self.is_round(value.operand(1))
    }

    /// Whether `value` is something round less such a remainder.
    fn is_padding(&mut self, value: Value, whole: Value) -> bool {
        let (opcode, holder) = unchecked(value);
        opcode == Some(Opcode::Sub)
            && self.is_remainder(holder.operand(1), whole)
            && self.is_round(holder.operand(0))
            && (self.low_bits().is_some() || holder.operand(0) == holder.operand(1).operand(1))
    }

    /// Whether every operand of a `phi` is round, or else a rank.
    fn all_incoming(&mut self, phi: Value, is_to_be_round: bool) -> bool {
        if self.assumed.contains(&(phi, is_to_be_round)) {
            return true;
        }
        self.assumed.push((phi, is_to_be_round));
        let holds = phi.incoming().into_iter().all(|(value, from)| match is_to_be_round {
            _ if value.is_undefined() => true,
            false => self.is_rank(value),
            true => {
                // `next_multiple_of` keeps a value whose remainder is zero.
                let nearby =
                    self.flow.cfg.only_predecessor(from).map(|before| facts_on_edge(before, from));
                let mut facts = facts_on_edge(from, phi.block())
                    .into_iter()
                    .chain(nearby.into_iter().flatten());
                self.is_round(value) || facts.any(|fact| self.shows_round(fact, value))
            }
        });
        self.assumed.pop();
        holds
    }
}

//! Limits on an index that is made from a float, as in `t.min((n - 1) as f32) as usize`.
//!
//! Such a cast rounds toward zero, and makes 0 of a NaN or a negative number. So it needs only an upper
//! limit on the float, which may ignore NaNs.

use warpsmith_manifest::Op;

use super::super::guard::range_of;
use super::{Number, Prover, Source, bits};
use crate::analysis::conditions::either;
use crate::llvm::{Intrinsic, Opcode, Value};

/// Every integer up to this is an `f32`.
const EXACT: i128 = 1 << 24;
/// How many instructions deep to look for a limit.
const DEPTH: u32 = 4;

impl Prover<'_> {
    /// An atom for a `call` that casts a float to an unsigned integer.
    pub(super) fn cast_float(&mut self, call: Value) -> Option<Number> {
        let mut conditions = Vec::new();
        for block in self.loops.dominators(call.block()).take(16) {
            if let Some((before, flag)) =
                self.loops.only_predecessor(block).and_then(|it| Some((it, it.flag()?)))
                && !self.ignores(before)
            {
                let successors = before.successors();
                conditions.extend(
                    (successors[0] != successors[1]).then_some((flag, successors[0] == block)),
                );
            }
        }
        let limit = self.float_limit(call.operand(0), &conditions, true, DEPTH)?;
        let most = self.guard.atoms.computed(Op::Max, &limit.is, &0.into());
        let facts = |it: &_| vec![Number { is: &most - it, ..limit }];
        Some(
            self.add_variable(
                self.ranks[&call],
                range_of(bits(call)?, false),
                Source::Limited,
                facts,
            )
            .into(),
        )
    }

    /// An integer that the host knows and that `float` does not exceed, or if it `rounds_down`, that its
    /// whole part does not.
    fn float_limit(
        &mut self,
        float: Value,
        conditions: &[(Value, bool)],
        rounds_down: bool,
        depth: u32,
    ) -> Option<Number> {
        if let Some(exact) = self.whole_float(float, depth) {
            return Some(exact);
        }
        let (mut all, depth) = (conditions.to_vec(), depth.checked_sub(1)?);
        for index in 0..32 {
            let Some(&(condition, outcome)) = all.get(index) else { break };
            // If one of two must fail for the whole to fail, both hold when it does not.
            all.extend(
                either(condition, !outcome)
                    .into_iter()
                    .flatten()
                    .map(|(part, outcome)| (part, !outcome)),
            );
            if let Some((_, is_strict, larger)) =
                condition.float_order(outcome).filter(|it| it.0 == float)
                && let Some(limit) = self.whole_float(larger, DEPTH)
            {
                return Some(Number {
                    is: &limit.is + -i128::from(is_strict && rounds_down),
                    ..limit
                });
            }
        }
        let operands = float.operands();
        let mut limit = |index: usize, more: Option<_>| {
            let conditions: Vec<_> = conditions.iter().copied().chain(more).collect();
            self.float_limit(operands[index], &conditions, rounds_down, depth)
        };
        let [left, right] = match (float.opcode()?, float.intrinsic()) {
            (Opcode::Select, _) => {
                [limit(1, Some((operands[0], true)))?, limit(2, Some((operands[0], false)))?]
            }
            (_, Some(Intrinsic::FloatExtreme { is_least: false })) => {
                [limit(0, None)?, limit(1, None)?]
            }
            (_, Some(Intrinsic::Rounding { never_up: true })) => return limit(0, None),
            (_, Some(Intrinsic::Rounding { .. })) => {
                return self.float_limit(operands[0], conditions, false, depth);
            }
            // The least of a NaN and another number is that number, so it must be the limit itself.
            (_, Some(Intrinsic::FloatExtreme { .. })) => {
                return operands[..2].iter().find_map(|&it| self.whole_float(it, depth));
            }
            _ => return None,
        };
        Some(Number {
            is: self.guard.atoms.computed(Op::Max, &left.is, &right.is),
            need: self.guard.both(left.need, right.need),
        })
    }

    /// The integer that `float` is exactly, if the host knows it.
    fn whole_float(&mut self, float: Value, depth: u32) -> Option<Number> {
        let facts = self.facts_of(float);
        let is_wide = [self.context.f32(), self.context.f64()].contains(&float.ty());
        let number = match (float.opcode(), float.as_float().filter(|_| is_wide)) {
            (_, Some(constant)) if constant.fract() == 0.0 && constant.abs() <= EXACT as f64 => {
                (constant as i128).into()
            }
            (Some(opcode @ (Opcode::UIToFP | Opcode::SIToFP)), _) if is_wide => {
                bits(float.operand(0))?;
                self.read(float.operand(0), opcode == Opcode::SIToFP, &facts)
            }
            // Reordering such a sum with others could change it.
            (Some(opcode @ (Opcode::FAdd | Opcode::FSub)), _)
                if depth > 0 && !float.may_be_reordered() =>
            {
                let (left, right) = (
                    self.whole_float(float.operand(0), depth - 1)?,
                    self.whole_float(float.operand(1), depth - 1)?,
                );
                self.combine(
                    if opcode == Opcode::FAdd { Opcode::Add } else { Opcode::Sub },
                    &left,
                    &right,
                )?
            }
            _ => return None,
        };
        let need = self
            .guard
            .atoms
            .is_fixed(&number.is)
            .then(|| self.within(&number, [-EXACT, EXACT], &facts))??;
        Some(Number { need, ..number })
    }
}

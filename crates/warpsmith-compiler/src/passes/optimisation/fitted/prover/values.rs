//! Turns a kernel's integers and pointers into polynomials.
//!
//! A value of `n` bits equals its polynomial modulo `2^n`. That holds through sums and products
//! whether or not they wrap. Where an instruction takes the value as a whole number, as a comparison
//! or an extension does, the polynomial must first be proved to be in the type's range.

use warpsmith_manifest::Op;

use super::super::guard::{Need, Polynomial, range_of};
use super::super::narrow::is_narrowed;
use super::super::reciprocals::is_quotient;
use super::{Facts, Number, Prover, Source, bits};
use crate::llvm::{Block, Intrinsic, Opcode, Value};
use crate::operations;

impl Prover<'_> {
    /// What `value` is, modulo its width.
    pub(in super::super) fn number(&mut self, value: Value) -> Number {
        if let Some(constant) = value.as_signed() {
            return i128::from(constant).into();
        }
        if let Some(known) = self.known.numbers.get(&value) {
            return known.clone();
        }
        let number = bits(value).and_then(|bits| self.translate(value, bits));
        let number =
            number.unwrap_or_else(|| self.reading(value, looks_signed(value), Source::Data));
        self.known.numbers.insert(value, number.clone());
        number
    }

    /// Whether the polynomial of a sum or a product is that of its operands', and not an atom of its own.
    pub(in super::super) fn is_arithmetic(&mut self, value: Value) -> bool {
        bits(value).and_then(|bits| self.translate(value, bits)).is_some()
    }

    /// What `value` is as a whole number, where the `facts` hold.
    pub(in super::super) fn read(&mut self, value: Value, signed: bool, facts: &Facts) -> Number {
        self.read_if(value, signed, facts, false)
    }

    /// As [`Self::read`], for a value that may be meant to wrap, such as a hash before a `%`.
    pub(in super::super) fn read_cheaply(
        &mut self,
        value: Value,
        signed: bool,
        facts: &Facts,
    ) -> Number {
        self.read_if(value, signed, facts, true)
    }

    fn read_if(&mut self, value: Value, signed: bool, facts: &Facts, cheaply: bool) -> Number {
        if let Some(constant) = value.as_int().filter(|_| !signed) {
            return i128::from(constant).into();
        }
        let (number, bits) = (self.number(value), bits(value).unwrap_or(64));
        let range = range_of(bits, signed);
        // The host can wrap a fixed number just as the kernel does.
        let host_wraps = bits < 64 && self.guard.atoms.is_fixed(&number.is);
        // But a product of sizes is not meant to wrap, and says more as it is.
        let is_of_sizes = number.is.terms().iter().all(|it| it.1.abs() <= 1 << 16)
            && number.is.atoms().all(|it| self.guard.atoms.range(&it.into())[1] < 1 << 32);
        let need = self.within(&number, range, facts);
        match need
            .filter(|&need| !(cheaply || (host_wraps && !is_of_sizes)) || self.guard.is_cheap(need))
        {
            Some(need) => Number { need, ..number },
            None if host_wraps => {
                let (from_low, count) = (&number.is + -range[0], Polynomial::from(1_i128 << bits));
                Number {
                    is: &self.guard.atoms.computed(Op::Rem, &from_low, &count) + range[0],
                    ..number
                }
            }
            None => self.reading(value, signed, Source::Wrapped(number, range)),
        }
    }

    fn translate(&mut self, value: Value, bits: u32) -> Option<Number> {
        if value.is_param() {
            return self.param(value);
        }
        let (opcode, operands) = (value.opcode()?, value.operands());
        // A constant expression has no place, and one in a block that never runs may be its own operand.
        self.ranks.get(&value)?;
        match opcode {
            Opcode::Add | Opcode::Sub | Opcode::Mul => {
                self.arithmetic(opcode, operands[0], operands[1])
            }
            Opcode::Or if value.is_disjoint() => {
                self.arithmetic(Opcode::Add, operands[0], operands[1])
            }
            Opcode::Shl if operands[1].as_int().is_some_and(|by| by < bits.into()) => {
                let (number, factor) = (self.number(operands[0]), 1_i128 << operands[1].as_int()?);
                Some(Number { is: number.is.times(&factor.into())?, ..number })
            }
            Opcode::Xor if operands[1].as_signed() == Some(-1) => {
                self.arithmetic(Opcode::Sub, operands[1], operands[0])
            }
            Opcode::Trunc | Opcode::PtrToInt | Opcode::PtrToAddr => {
                super::bits(operands[0]).map(|_| self.number(operands[0]))
            }
            // A value is poison only where LLVM has computed it early, and nothing then uses the result.
            Opcode::Freeze => Some(self.number(operands[0])),
            Opcode::ZExt | Opcode::SExt if operands[0].ty().int_bits() == Some(1) => {
                if let Some(number) =
                    (opcode == Opcode::ZExt).then(|| self.leaves_remainder(operands[0])).flatten()
                {
                    return Some(number);
                }
                let truth = value.ty().constant(if opcode == Opcode::ZExt { 1 } else { u64::MAX });
                Some(self.select(value, operands[0], [truth, value.ty().zero()]))
            }
            Opcode::ZExt | Opcode::SExt => {
                let facts = self.facts(value.block());
                Some(self.read(operands[0], opcode == Opcode::SExt, &facts))
            }
            Opcode::GetElementPtr => {
                let (index, size) = self.context.single_index(value)?;
                let index = self.number(Some(index).filter(|it| it.ty().int_bits() == Some(64))?);
                let start = self.number(operands[0]);
                let is = (&start.is + &index.is.times(&i128::from(size).into())?).if_modest()?;
                Some(Number { is, need: self.guard.both(start.need, index.need) })
            }
            Opcode::Load => self.loaded_param(value),
            Opcode::Select if !value.ty().is_pointer() => {
                Some(self.select(value, operands[0], [operands[1], operands[2]]))
            }
            Opcode::Phi => self.phi(value),
            Opcode::ExtractValue if value.field_index() == 0 => {
                let Intrinsic::Checked { opcode, .. } = operands[0].intrinsic()? else {
                    return None;
                };
                self.arithmetic(opcode, operands[0].operand(0), operands[0].operand(1))
            }
            Opcode::Call => match operations::position(value) {
                Some(position) => Some(self.position(position)),
                None if is_narrowed(value) => Some(self.number(operands[0])),
                None if is_quotient(value) => {
                    let facts = self.facts(value.block());
                    let dividend = self.read_cheaply(operands[1], false, &facts);
                    let mut divisor = self.read_divisor(operands[2], false, &facts);
                    // Unlike a division, it may run before the check of its divisor.
                    divisor.need = self.at_most(&1.into(), &divisor, &facts)?;
                    self.quotient_or_remainder(value, Opcode::UDiv, [dividend, divisor], &facts)
                }
                None if value.calls(Intrinsic::SaturatingCast { signed: false }) => {
                    self.cast_float(value)
                }
                None => self.extreme(value),
            },
            _ => self.division_or_bits(value, opcode, bits),
        }
    }

    fn arithmetic(&mut self, opcode: Opcode, left: Value, right: Value) -> Option<Number> {
        let (left, right) = (self.number(left), self.number(right));
        self.combine(opcode, &left, &right)
    }

    /// A sum, a difference or a product.
    pub(in super::super) fn combine(
        &mut self,
        opcode: Opcode,
        left: &Number,
        right: &Number,
    ) -> Option<Number> {
        let is = match opcode {
            Opcode::Add => (&left.is + &right.is).if_modest()?,
            Opcode::Sub => (&left.is - &right.is).if_modest()?,
            _ => left.is.times(&right.is)?,
        };
        Some(Number { is, need: self.guard.both(left.need, right.need) })
    }

    fn select(&mut self, value: Value, condition: Value, arms: [Value; 2]) -> Number {
        let facts = self.facts(value.block());
        let cases = [(arms[0], true), (arms[1], false)];
        let cases = cases.map(|(arm, outcome)| (arm, self.assume(&facts, condition, outcome)));
        self.choice(value, cases.into())
    }

    fn phi(&mut self, phi: Value) -> Option<Number> {
        let (incoming, rank) = (phi.incoming(), self.ranks[&phi]);
        // A block that ranks higher may be reached from the phi, and its values may then be later ones.
        let is_before = |from: &(Value, Block)| self.ranks.get(&from.1.terminator()) < Some(&rank);
        if !incoming.iter().all(is_before) {
            return self.loop_phi(phi);
        }
        let mut arms = Vec::<(Value, Vec<Block>)>::new();
        for (value, from) in incoming.into_iter().filter(|it| self.reaches(it.1)) {
            match arms.iter_mut().find(|arm| arm.0 == value) {
                Some(arm) => arm.1.push(from),
                None => arms.push((value, vec![from])),
            }
        }
        match arms[..] {
            [(only, _)] => Some(self.number(only)),
            _ if phi.ty().is_pointer() || arms.len() > 6 => None,
            _ => {
                let case = |(arm, ways): (Value, Vec<Block>)| match ways[..] {
                    [from] => (arm, self.edge(from, phi.block())),
                    // Several edges bring this value, as `continue`s do. Only facts that precede them all hold.
                    _ => {
                        let precedes_all = |&block: &Block| {
                            ways.iter().all(|&way| self.loops.dominates(block, way))
                        };
                        let common = self.loops.dominators(ways[0]).find(precedes_all);
                        let facts = common.map_or(Facts::NONE, |block| self.facts(block));
                        (arm, Facts { are_complete: false, ..facts })
                    }
                };
                let cases = arms.into_iter().map(case).collect();
                Some(self.choice(phi, cases))
            }
        }
    }

    /// An atom for `value`, which is one of these values, each under its own facts.
    fn choice(&mut self, value: Value, cases: Vec<(Value, Facts)>) -> Number {
        let signed = looks_signed(value);
        let read = |(arm, facts): (Value, Facts)| (self.read_cheaply(arm, signed, &facts), facts);
        let cases: Vec<_> = cases.into_iter().map(read).collect();
        let whole = range_of(bits(value).unwrap_or(64), signed);
        let range = |(arm, _): &(Number, _)| match arm.need {
            Need::NOTHING => self.guard.atoms.range(&arm.is),
            _ => whole,
        };
        let [low, high] =
            cases.iter().map(range).reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]).unwrap_or(whole);
        let (range, source) =
            ([low.max(whole[0]), high.min(whole[1])], Source::Choice { cases, is_least: None });
        self.add_variable(self.ranks[&value], range, source, |_| Vec::new()).into()
    }
}

/// Whether the instructions that use `value` suggest that it has a sign. A wrong guess only loses proofs.
pub(super) fn looks_signed(value: Value) -> bool {
    fn search(value: Value, depth: u32, budget: &mut u32) -> bool {
        value.users().into_iter().any(|user| {
            *budget = budget.saturating_sub(1);
            match user.opcode() {
                Some(
                    Opcode::SExt | Opcode::SDiv | Opcode::SRem | Opcode::AShr | Opcode::SIToFP,
                ) => true,
                Some(Opcode::ICmp) => user.predicate().is_signed(),
                Some(Opcode::Call) => {
                    matches!(user.intrinsic(), Some(Intrinsic::Extreme { signed: true, .. }))
                }
                Some(Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Phi | Opcode::Select) => {
                    depth > 0 && *budget > 0 && search(user, depth - 1, budget)
                }
                _ => false,
            }
        })
    }
    search(value, 4, &mut 64)
}

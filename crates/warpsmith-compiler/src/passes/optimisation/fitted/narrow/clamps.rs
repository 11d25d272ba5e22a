//! Finds `x.clamp(low, high)`, which LLVM leaves as a comparison, a minimum and a select: it cannot tell
//! that `low <= high`. Given that, a maximum and a minimum do the same.

use super::super::prover::Prover;
use crate::llvm::{Builder, Intrinsic, Module, Opcode, Predicate, Value};

pub(super) struct Clamp {
    select: Value,
    signed: bool,
}

impl Clamp {
    /// For `if x < low { low } else { min(x, high) }`, has the guard make sure that the limits are in order.
    pub(super) fn find(select: Value, prover: &mut Prover<'_>) -> Option<Self> {
        let [test, low, least] = Some(select).filter(|it| it.is(Opcode::Select))?.operands()[..]
        else {
            return None;
        };
        let Intrinsic::Extreme { signed: is_least_signed, is_least: true } = least.intrinsic()?
        else {
            return None;
        };
        let signed = Some(test).filter(|it| it.is(Opcode::ICmp))?.predicate() == Predicate::Slt;
        let (x, arguments) = (test.operand(0), least.arguments());
        let is_clamp = (signed || test.predicate() == Predicate::Ult)
            && test.operand(1) == low
            && arguments.contains(&x);
        // A wider one gains more by being narrowed.
        select.ty().int_bits().filter(|&bits| is_clamp && bits <= 32)?;
        let facts = prover.facts_of(select);
        let [low, high] = [low, arguments[usize::from(arguments[0] == x)]]
            .map(|it| prover.read(it, signed, &facts));
        let mut need = prover.at_most(&low, &high, &facts)?;
        // The two orders agree on numbers that are not negative.
        if signed != is_least_signed {
            let natural = prover.at_most(&0.into(), &low, &facts).filter(|_| signed)?;
            need = prover.guard.both(need, natural);
        }
        (prover.guard.is_cheap(need) && prover.guard.require(need))
            .then_some(Self { select, signed })
    }

    pub(super) fn apply(self, module: &Module) {
        let (select, ty) = (self.select, self.select.ty());
        let (x, arguments) = (select.operand(0).operand(0), select.operand(2).arguments());
        let builder = Builder::before(module.context, select);
        let extreme = |name: &str, left, right| {
            let name = format!(
                "llvm.{}{name}.i{}",
                if self.signed { 's' } else { 'u' },
                ty.int_bits().unwrap_or_default()
            );
            builder.call(module.declare(&name, ty.function(&[ty, ty])), &[left, right])
        };
        let high = arguments[usize::from(arguments[0] == x)];
        select.replace(extreme("min", extreme("max", x, select.operand(1)), high));
    }
}

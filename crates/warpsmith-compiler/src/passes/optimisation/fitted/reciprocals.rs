//! Without this, each `/` or `%` by a width or a count takes about 20 instructions, and 80 in 64 bits: a
//! GPU cannot divide integers. Where the host knows the divisor, it passes a multiplier and a shift.
//!
//! The method is Granlund and Montgomery's. For `n` bits and a divisor of at most `2^l`, the multiplier is
//! a little over `2^(n + l) / divisor`. That has `n + 1` bits, so the top one is left out, and the dividend
//! is added to the product in its place.

use warpsmith_manifest::Op;

use super::Entry;
use super::arguments;
use super::guard::{Polynomial, range_of};
use super::prover::Prover;
use crate::Error;
use crate::kernel::Kernel;
use crate::llvm::{Block, Builder, Module, Opcode, Predicate, Value};

/// With a width after it, names a function that returns its first argument, which is the quotient of the
/// other two unless the divisor is 0. Later proofs need to know that.
const QUOTIENT: &str = "fitted.quotient.i";

pub(super) fn is_quotient(call: Value) -> bool {
    call.callee().is_some_and(|callee| callee.name().starts_with(QUOTIENT))
}

struct Division {
    instruction: Value,
    bits: u32,
    /// The top bit of each operand is clear, so that the product's upper half can be added to the dividend.
    is_small: bool,
    /// The steps of the guard that give the multiplier, and `l`.
    steps: [usize; 2],
}

pub(crate) fn run(module: &Module, kernel: &Kernel, entry: &mut Entry) -> Result<(), Error> {
    use Opcode::{SDiv, SRem, UDiv, URem};
    let mut found = kernel.function(module).instructions();
    found.retain(|it| {
        matches!(it.opcode(), Some(UDiv | URem | SDiv | SRem)) && !it.operand(1).is_constant()
    });
    if found.is_empty() {
        return Ok(());
    }
    let divisions = super::prove(module, kernel, entry, |prover, _| {
        // `early-loads` may move what replaces a division up past a check, and it must be right there too.
        prover.ignore_checks();
        let flags = kernel.function(module).blocks().into_iter().filter_map(Block::flag);
        prover.find_invariants(&super::sources(flags.chain(found.iter().copied())));
        found.iter().filter_map(|&it| plan(prover, it)).collect::<Vec<_>>()
    });
    for division in divisions {
        let new = division.steps.iter().filter(|it| !entry.manifest.arguments.contains(it)).count();
        if arguments::has_room(kernel, entry, new + 1) {
            division.apply(module, entry);
        }
    }
    module.run("function(early-cse,loop-mssa(licm))")
}

fn is_signed(division: Value) -> bool {
    division.is(Opcode::SDiv) || division.is(Opcode::SRem)
}

fn plan(prover: &mut Prover<'_>, instruction: Value) -> Option<Division> {
    let bits = instruction
        .ty()
        .int_bits()
        .filter(|it| [32, 64].contains(it) && prover.reaches(instruction.block()))?;
    let (facts, signed) = (prover.facts(instruction.block()), is_signed(instruction));
    let mut divisor = prover.read_cheaply(instruction.operand(1), signed, &facts);
    if signed {
        // No ordinary launch divides by a negative number.
        divisor.need = prover.at_most(&0.into(), &divisor, &facts)?;
    }
    let is_known =
        prover.guard.atoms.is_fixed(&divisor.is) && (signed || prover.guard.is_cheap(divisor.need));
    if !is_known || !prover.guard.require(divisor.need) {
        return None;
    }
    let dividend = prover.number(instruction.operand(0));
    let mut is_small = |number| {
        let need = prover.within(number, [0, range_of(bits, true)[1]], &facts);
        need.is_some_and(|it| prover.guard.is_cheap(it) && prover.guard.require(it))
    };
    let is_small = signed || (is_small(&dividend) && is_small(&divisor));
    // A divisor of 0 is never used, but must not fail the guard.
    let atoms = &mut prover.guard.atoms;
    let divisor = atoms.computed(Op::Max, &divisor.is, &1.into());
    let divisor = atoms.computed(Op::Min, &divisor, &range_of(bits, false)[1].into());
    let multiplier = atoms.computed(Op::Reciprocal, &divisor, &Polynomial::from(i128::from(bits)));
    let shift = atoms.computed(Op::Bits, &(&divisor + -1), &0.into());
    Some(Division {
        instruction,
        bits,
        is_small,
        steps: [multiplier, shift].map(|it| prover.guard.value(&it)),
    })
}

impl Division {
    fn apply(self, module: &Module, entry: &mut Entry) {
        use Opcode::{Add, LShr, Mul, SRem, Sub, Trunc, URem, ZExt};
        let (instruction, bits, context) = (self.instruction, self.bits, module.context);
        let (builder, ty, double) =
            (Builder::before(context, instruction), instruction.ty(), context.int(2 * bits));
        let [multiplier, shift] =
            self.steps.map(|step| arguments::read(module, &builder, entry, step, bits));
        let dividend = instruction.operand(0);
        let is_negative =
            is_signed(instruction).then(|| builder.compare(Predicate::Slt, dividend, ty.zero()));
        let with_sign = |it| {
            is_negative.map_or(it, |is| builder.select(is, builder.binary(Sub, ty.zero(), it), it))
        };
        let magnitude = with_sign(dividend);

        let [left, right] = [magnitude, multiplier].map(|it| builder.cast(ZExt, it, double));
        let product =
            builder.binary(LShr, builder.binary(Mul, left, right), double.constant(bits.into()));
        let upper = builder.cast(Trunc, product, ty);
        let quotient = if self.is_small {
            builder.binary(LShr, builder.binary(Add, upper, magnitude), shift)
        } else {
            // The sum could overflow, so half of it is found first. `upper` is at most the dividend.
            let umin = module.declare(&format!("llvm.umin.i{bits}"), ty.function(&[ty, ty]));
            let first = builder.call(umin, &[shift, ty.constant(1)]);
            let half = builder.binary(LShr, builder.binary(Sub, magnitude, upper), first);
            builder.binary(
                LShr,
                builder.binary(Add, half, upper),
                builder.binary(Sub, shift, first),
            )
        };
        let quotient = if is_negative.is_some() {
            with_sign(quotient)
        } else {
            let marker = module.declare(&format!("{QUOTIENT}{bits}"), ty.function(&[ty; 3]));
            marker.make_pure();
            builder.call(marker, &[quotient, dividend, instruction.operand(1)])
        };
        instruction.replace(match instruction.opcode() {
            Some(URem | SRem) => {
                builder.binary(Sub, dividend, builder.binary(Mul, quotient, instruction.operand(1)))
            }
            _ => quotient,
        });
    }
}

//! Does the arithmetic of indices in 32 bits, as a GPU has no wider instructions for it, and tells LLVM
//! where it does not wrap, which a C compiler assumes of every `int`.

mod change;
mod clamps;
mod counting;

use std::collections::{HashMap, HashSet};

use warpsmith_manifest::Fitted;

use self::change::Change;
use self::clamps::Clamp;
use self::counting::Walk;
use super::guard::{Need, range_of};
use super::prover::{Number, Prover};
use crate::analysis::counters;
use crate::analysis::loops::Loops;
use crate::llvm::{Builder, Intrinsic, Module, Opcode, Value};

/// Truncates a value. LLVM would fold a plain truncation into the extension that follows it.
const NARROWED: &str = "fitted.narrowed";

const CAST: Intrinsic = Intrinsic::SaturatingCast { signed: false };
const LEAST: Intrinsic = Intrinsic::Extreme { signed: false, is_least: true };

/// Which types of 32 bits hold a number.
#[derive(Clone, Copy, Default, PartialEq)]
struct Fit {
    signed: bool,
    unsigned: bool,
}

impl Fit {
    fn and(self, other: Self) -> Self {
        Self { signed: self.signed && other.signed, unsigned: self.unsigned && other.unsigned }
    }

    fn is_some(self) -> bool {
        self.signed || self.unsigned
    }
}

#[derive(Default)]
pub(super) struct Plan {
    walks: Vec<Walk>,
    clamps: Vec<Clamp>,
    /// The masks that change nothing, such as that which Rust puts on the amount of a shift.
    idle_masks: Vec<Value>,
    changes: Vec<Change>,
    /// Sizes, and the steps of loops, with the least that each can be. Knowing that a step is not 0, LLVM
    /// can count a loop's trips.
    vouched: Vec<(Value, u64)>,
    fits: HashMap<Value, Fit>,
    /// The parts of addresses. An ordinary launch has no buffer so large that one would not fit.
    indices: HashSet<Value>,
}

/// Whether the low bits of the result need only those of the operands.
fn is_modular(value: Value) -> bool {
    match value.opcode().filter(|_| value.is_instruction()) {
        Some(Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Phi | Opcode::Select) => true,
        Some(Opcode::Or) => value.is_disjoint(),
        Some(Opcode::Shl) => value.operand(1).as_int().is_some_and(|by| by < 31),
        _ => false,
    }
}

fn is_idle_mask(instruction: Value, prover: &mut Prover<'_>) -> bool {
    let mask = instruction.is(Opcode::And).then(|| instruction.operand(1).as_int()).flatten();
    mask.filter(|&it| it < 1 << 31 && (it + 1).is_power_of_two()).is_some_and(|mask| {
        let (number, facts) = (prover.number(instruction.operand(0)), prover.facts_of(instruction));
        let need = prover.within(&number, [0, mask.into()], &facts);
        need.is_some_and(|need| prover.guard.is_cheap(need) && prover.guard.require(need))
    })
}

/// Whether 32 bits are worth this `need`. Any other could turn away a launch of ordinary size, for nothing.
fn is_worth(prover: &Prover<'_>, need: Need, is_index: bool) -> bool {
    if is_index { prover.guard.is_limit(need) } else { prover.guard.is_cheap(need) }
}

fn numbers_of(instruction: Value) -> Vec<Value> {
    match instruction.opcode() {
        Some(Opcode::Select) => instruction.operands().split_off(1),
        Some(Opcode::Call) => instruction.arguments(),
        _ => instruction.operands(),
    }
}

impl Plan {
    /// Has the guard keep the numbers small that it picks.
    pub(super) fn new(function: Value, loops: &Loops, prover: &mut Prover<'_>) -> Self {
        let instructions: Vec<_> =
            function.blocks_in_order().into_iter().flat_map(|it| it.instructions()).collect();
        let mut plan = Self::default();
        let offsets = instructions.iter().filter(|it| it.is(Opcode::GetElementPtr));
        let mut stack: Vec<_> = offsets.flat_map(|it| it.operands().split_off(1)).collect();
        while let Some(value) = stack.pop() {
            if plan.indices.insert(value)
                && (is_modular(value) || value.is(Opcode::ZExt) || value.is(Opcode::SExt))
            {
                stack.extend(numbers_of(value));
            }
        }
        let is_user = |it: &&Value| {
            use Opcode::{GetElementPtr, ICmp, SDiv, SRem, UDiv, URem};
            matches!(it.opcode(), Some(GetElementPtr | ICmp | UDiv | URem | SDiv | SRem))
        };
        let wanted = super::sources(instructions.iter().filter(is_user).copied());
        // The largest come last, and what they require implies most of what their parts do.
        for &instruction in instructions.iter().rev().filter(|it| wanted.contains(it)) {
            match Clamp::find(instruction, prover) {
                Some(clamp) => plan.clamps.push(clamp),
                None if is_idle_mask(instruction, prover) => plan.idle_masks.push(instruction),
                None => {
                    let change = plan.change(instruction, prover);
                    plan.changes.extend(change);
                }
            }
        }
        plan.changes.reverse();
        plan.walks = loops.all.iter().filter_map(|each| Walk::find(loops, each, prover)).collect();

        for counter in loops.all.iter().flat_map(|each| counters::all(loops, each)) {
            let step = counter.step;
            if is_modular(step) && step.ty().int_bits() == Some(64) && plan.fit(step, prover).signed
            {
                let (number, facts) = (prover.number(step), prover.facts(step.block()));
                let need = prover.at_most(&1.into(), &number, &facts);
                if need
                    .is_some_and(|need| prover.guard.is_cheap(need) && prover.guard.require(need))
                {
                    plan.vouched.push((step, 1));
                }
            }
        }
        let sizes = prover
            .params()
            .into_iter()
            .filter(|it| it.2.is_size && it.1.ty().int_bits() == Some(64));
        plan.vouched.extend(sizes.map(|(_, param, _)| (param, 0)));
        plan
    }

    fn change(&mut self, instruction: Value, prover: &mut Prover<'_>) -> Option<Change> {
        use Opcode::{AShr, And, Call, ICmp, LShr, Or, Phi, SDiv, SRem, Select, UDiv, URem, Xor};
        let (opcode, numbers) = (instruction.opcode()?, numbers_of(instruction));
        if instruction.calls(CAST) {
            let result = Some(instruction)
                .filter(|it| it.ty().int_bits() == Some(64))
                .map(|it| self.fit(it, prover))?;
            return result.unsigned.then_some(Change { instruction, result, operands: result });
        }
        let bits = numbers.first()?.ty().int_bits().filter(|bits| [32, 64].contains(bits))?;
        let mut operands = |plan: &mut Self| {
            let all = Fit { signed: true, unsigned: true };
            numbers.iter().fold(all, |all, &it| {
                if all.is_some() { all.and(plan.fit(it, prover)) } else { all }
            })
        };
        let (result, operands) = match opcode {
            Phi | Select if bits == 64 => (self.fit(instruction, prover), Fit::default()),
            Phi | Select => return None,
            _ if is_modular(instruction) => {
                let operands = operands(self);
                prover
                    .is_arithmetic(instruction)
                    .then(|| (self.fit(instruction, prover), operands))?
            }
            _ => {
                let (signed, is_comparison) = match opcode {
                    ICmp if bits == 64 => (instruction.predicate().is_signed(), true),
                    Call if bits == 64 => match instruction.intrinsic()? {
                        Intrinsic::Extreme { signed, .. } => (signed, true),
                        Intrinsic::SaturatingUnsignedSub => (false, false),
                        _ => return None,
                    },
                    LShr | AShr if numbers[1].as_int()? >= 32 => return None,
                    UDiv | URem | LShr | And | Or | Xor if bits == 64 => (false, false),
                    SDiv | SRem | AShr => (true, false),
                    _ => return None,
                };
                // The least of a small number and a cast is the same if the cast saturates at 32 bits.
                let fit = match numbers[..] {
                    [cast, other] | [other, cast]
                        if cast.calls(CAST) && instruction.calls(LEAST) =>
                    {
                        Some(self.fit(other, prover)).filter(|it| it.unsigned)?
                    }
                    _ => operands(self),
                };
                // Numbers that fit `i32` keep both their orders. Those of `u32` have no sign to keep.
                let unsigned = fit.unsigned && (fit.signed || !signed || !is_comparison);
                (
                    Fit {
                        signed: fit.signed && (is_comparison || unsigned),
                        unsigned: unsigned && (bits == 64 || fit.signed),
                    },
                    fit,
                )
            }
        };
        result.is_some().then_some(Change { instruction, result, operands })
    }

    fn fit(&mut self, value: Value, prover: &mut Prover<'_>) -> Fit {
        if let Some(&known) = self.fits.get(&value) {
            return known;
        }
        let (number, facts) = (prover.number(value), prover.facts_of(value));
        let is_index = self.indices.contains(&value);
        let mut ensure = |smaller: &Number, larger: &Number, is_index: bool| {
            // What the number itself needs is no part of the choice.
            let [smaller, larger] =
                [smaller, larger].map(|it| Number { need: Need::NOTHING, ..it.clone() });
            prover
                .at_most(&smaller, &larger, &facts)
                .filter(|&need| is_worth(prover, need, is_index))
        };
        let ([least, most], [_, largest]) = (range_of(32, true), range_of(32, false));
        let natural = ensure(&0.into(), &number, false);
        let above = natural.or_else(|| ensure(&least.into(), &number, is_index));
        let small = above.and_then(|_| ensure(&number, &most.into(), is_index));
        let below = small.or_else(|| natural.and_then(|_| ensure(&number, &largest.into(), false)));
        let need =
            above.zip(below).map(|(above, below)| prover.guard.all([number.need, above, below]));
        let is_met = is_worth(prover, number.need, is_index)
            && need.is_some_and(|it| prover.guard.require(it));
        let fit = Fit { signed: is_met && small.is_some(), unsigned: is_met && natural.is_some() };
        self.fits.insert(value, fit);
        fit
    }

    pub(super) fn apply(self, module: &Module, function: Value) {
        self.walks.into_iter().for_each(|walk| walk.apply(module));
        self.idle_masks.into_iter().for_each(|mask| mask.replace(mask.operand(0)));
        self.clamps.into_iter().for_each(|clamp| clamp.apply(module));
        // Or LLVM would widen much of it again.
        module.set_64_bits_native(false);
        for (wide, least) in self.vouched {
            let place = if wide.is_param() {
                function.blocks()[0].first_after_phis()
            } else {
                wide.block().terminator()
            };
            if wide.is_param() || wide.users().iter().all(|user| user.block() != wide.block()) {
                vouch(module, &Builder::before(module.context, place), wide, least);
            }
        }
        self.changes.into_iter().for_each(|change| change.apply(module));
    }
}

/// Tells LLVM that `wide` is at least `least`, and small.
fn vouch(module: &Module, builder: &Builder, wide: Value, least: u64) {
    let marker = module.declare(NARROWED, module.context.int(32).function(&[wide.ty()]));
    marker.make_pure();
    let narrow = builder.call(marker, &[wide]);
    module.context.set_range(narrow, least..Fitted::LARGEST_SIZE + 1);
    wide.replace_uses(builder.cast(Opcode::ZExt, narrow, wide.ty()));
    narrow.set_operand(0, wide);
}

/// Whether `call` truncates a value that is known to be small.
pub(super) fn is_narrowed(call: Value) -> bool {
    call.callee().is_some_and(|callee| callee.name() == NARROWED)
}

/// Runs once the optimiser is done.
pub(crate) fn finish(module: &Module) {
    module.set_64_bits_native(true);
    for call in module.instructions().into_iter().filter(|&it| super::reciprocals::is_quotient(it))
    {
        call.replace(call.operand(0));
    }
    for call in module.calls(NARROWED) {
        let builder = Builder::before(module.context, call);
        call.replace(builder.cast(Opcode::Trunc, call.operand(0), call.ty()));
    }
}

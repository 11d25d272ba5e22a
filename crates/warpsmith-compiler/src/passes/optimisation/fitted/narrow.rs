//! Does the arithmetic of indices in 32 bits, as a GPU has no wider instructions for it.

use std::collections::HashSet;

use super::extremes::Extremes;
use crate::analysis::counters;
use crate::analysis::loops::Loops;
use crate::llvm::{Builder, Module, Opcode, Value};

/// Truncates a value. LLVM would fold a plain truncation into the extension that follows it.
const NARROWED: &str = "fitted.narrowed";
/// So that narrow arithmetic wraps neither as signed nor as unsigned.
const LARGEST: u64 = warpsmith_manifest::Fitted::LARGEST_SIZE;

pub(super) struct Choice {
    small: Vec<Value>,
    /// Those of them that a loop steps by, and are not 0. Knowing so, LLVM can count its trips.
    steps: Vec<Value>,
}

/// Picks the wide parameters and instructions that make up indices, and has the guard keep them small.
pub(super) fn choose(function: Value, loops: &Loops, extremes: &mut Extremes<'_>) -> Choice {
    let instructions = function.instructions();
    let takes_indices = |user: &&Value| user.is(Opcode::GetElementPtr) || user.is(Opcode::ICmp);
    let mut stack: Vec<_> =
        instructions.iter().filter(takes_indices).flat_map(|user| user.operands()).collect();
    // Past a division or a mask, a value may be large though the index is not. Sizes never are.
    let mut wanted: HashSet<_> = function.params().into_iter().collect();
    while let Some(value) = stack.pop() {
        if (narrow_opcode(value).is_some() || value.is(Opcode::Phi)) && wanted.insert(value) {
            stack.extend(value.operands());
        }
    }
    let is_small = |value: &Value| {
        if !wanted.contains(value) || value.ty().int_bits() != Some(64) {
            return false;
        }
        let place = if value.is_param() { function.blocks()[0] } else { value.block() };
        let limit = value.ty().constant(LARGEST);
        let subtracts = value.is(Opcode::Sub) || adds_negative(*value);
        extremes.ensure_at_most(*value, limit, place)
            && (!subtracts || extremes.ensure_at_most(value.operand(0), limit, place))
    };
    let small: Vec<_> =
        function.params().into_iter().chain(instructions).filter(is_small).collect();
    let counters = loops.all.iter().flat_map(|each| counters::all(loops, each));
    let mut steps: Vec<_> = counters.map(|counter| counter.step).collect();
    steps.retain(|&step| {
        narrow_opcode(step).is_some()
            && small.contains(&step)
            && extremes.ensure_at_most(step.ty().constant(1), step, step.block())
    });
    Choice { small, steps }
}

/// The operation that gives the low bits of `value` from those of its operands.
fn narrow_opcode(value: Value) -> Option<Opcode> {
    match value.opcode().filter(|_| value.is_instruction())? {
        Opcode::Or if value.is_disjoint() => Some(Opcode::Add),
        opcode @ (Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl) => Some(opcode),
        _ => None,
    }
}

fn adds_negative(value: Value) -> bool {
    value.is(Opcode::Add) && value.operand(1).as_signed().is_some_and(|step| step < 0)
}

pub(super) fn rewrite(module: &Module, function: Value, choice: &Choice) {
    let (context, word) = (module.context, module.context.int(32));
    // Or LLVM would widen much of it again.
    module.set_64_bits_native(false);
    let low = |builder: &Builder, wide| builder.cast(Opcode::Trunc, wide, word);
    for &step in &choice.steps {
        vouch(module, &Builder::after(context, step), step, 1);
    }
    for &wide in &choice.small {
        if wide.is_param() {
            vouch(module, &Builder::before(context, function.instructions()[0]), wide, 0);
            continue;
        }
        let builder = Builder::before(context, wide);
        let narrow = if let Some(opcode) = narrow_opcode(wide) {
            let [left, right] = [0, 1].map(|index| low(&builder, wide.operand(index)));
            let narrow = builder.binary(opcode, left, right);
            narrow.forbid_wrapping(true, !adds_negative(wide));
            narrow
        } else {
            let phi = builder.phi(word);
            let mut edges = Vec::<(Value, _)>::new();
            for (value, from) in wide.incoming() {
                // A switch can come by several edges, which must agree.
                let same = edges.iter().find(|edge| edge.1 == from).map(|edge| edge.0);
                let make = || low(&Builder::before(context, from.terminator()), value);
                edges.push((same.unwrap_or_else(make), from));
            }
            edges.into_iter().for_each(|(value, from)| phi.add_incoming(value, from));
            phi
        };
        let place = if wide.is(Opcode::Phi) { wide.block().first_after_phis() } else { wide };
        wide.replace(Builder::before(context, place).cast(Opcode::ZExt, narrow, wide.ty()));
    }
}

/// Tells LLVM that `wide` is at least `least`, and small.
fn vouch(module: &Module, builder: &Builder, wide: Value, least: u64) {
    let marker = module.declare(NARROWED, module.context.int(32).function(&[wide.ty()]));
    marker.make_pure();
    let narrow = builder.call(marker, &[wide]);
    module.context.set_range(narrow, least..LARGEST + 1);
    wide.replace_uses(builder.cast(Opcode::ZExt, narrow, wide.ty()));
    narrow.set_operand(0, wide);
}

/// Runs once the optimiser is done.
pub(crate) fn finish(module: &Module) {
    module.set_64_bits_native(true);
    for call in module.calls(NARROWED) {
        let builder = Builder::before(module.context, call);
        call.replace(builder.cast(Opcode::Trunc, call.operand(0), call.ty()));
    }
}

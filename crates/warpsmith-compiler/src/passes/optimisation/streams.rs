//! Without this, a loop that reads from memory waits for each trip's loads before it starts the next
//! trip's. LLVM unrolls only the smallest loops, and none that has a bounds check.
//!
//! A loop in which the threads of a warp or block take turns is often short, so its last few trips are
//! unrolled too. `early-loads` then starts their loads together.

use std::collections::HashSet;

use warpsmith_abi::operations::Position;

use super::bounds::{is_convergent, is_fallback};
use crate::Error;
use crate::analysis::checks::{exits, passing_outcome};
use crate::analysis::counters::{self, Counter};
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::pointers::origins;
use crate::llvm::{Block, Hint, Module, Opcode, Value};
use crate::operations;

/// The most instructions that a loop may have once it is unrolled.
const LARGEST: usize = 400;
/// The most that it may have to begin with, for its last few trips to be worth unrolling.
const SHORT: usize = 40;
/// How many loads of one thread keep the memory busy, when all threads of the GPU have as many under way.
const LOADS: usize = 16;

/// Marks the branch that ends a loop which is to be unrolled, and so each copy of it.
pub(crate) const EXIT: &str = "warpsmith.exit";

/// Leaves hints for LLVM, on the loops that have none.
pub(crate) fn run(module: &Module) {
    for function in module.definitions() {
        let loops = Loops::new(function);
        for each in loops.all.iter().filter(|each| !each.latches[0].terminator().has_loop_hints()) {
            let (latch, exits) = (each.latches[0].terminator(), exits(each));
            if let (&[_], &[exit], true) = (&each.latches[..], &exits[..], function.is_kernel())
                && let Some(hints) = hints(&loops, each, exit)
            {
                module.context.set_loop_hints(latch, &hints);
                exit.terminator().set_tag(EXIT);
            } else if exits.len() > 1
                || each.blocks.iter().any(|&block| passing_outcome(block).is_some())
            {
                // LLVM is told that it may unroll loops with several exits, but that is for the above alone.
                module.context.set_loop_hints(latch, &[Hint::NoMore]);
            }
        }
    }
}

fn hints(loops: &Loops, each: &Loop, exit: Block) -> Option<[Hint; 3]> {
    let code: Vec<_> = each.blocks.iter().flat_map(|block| block.instructions()).collect();
    let is_stream = |it: &&Value| {
        it.is(Opcode::Load)
            && each.defines(it.operand(0))
            && origins(it.operand(0)).iter().all(|it| it.is_param())
    };
    let loads = code.iter().filter(is_stream).count();
    let is_ordinary = loops.is_innermost(each)
        && loads > 0
        && !each.blocks.iter().any(|&block| is_fallback(block))
        && !code
            .iter()
            .any(|&it| is_convergent(it) || it.callee().is_some_and(|it| !it.is_declaration()));
    let test = exit.flag().filter(|&it| is_ordinary && !waits_for_memory(each, it))?;
    if code.iter().filter(is_stream).all(|it| waits_for_memory(each, it.operand(0))) {
        return None;
    }
    let [left, right] = Some(test).filter(|it| it.is(Opcode::ICmp))?.operands()[..] else {
        return None;
    };
    let (tested, end) = if each.defines(left) { (left, right) } else { (right, left) };
    let is_tested = |it: &Counter| it.phi == tested || it.phi.operands().contains(&tested);
    let Some(counter) = counters::all(loops, each).find(is_tested).filter(|_| !each.defines(end))
    else {
        // LLVM cannot count the trips, so each copy keeps its test.
        return (code.len() <= SHORT && !end.is_constant()).then(|| {
            [
                Hint::Times(4),
                Hint::Unrolled(Hint::NoMore.into()),
                Hint::Remainder(Hint::Never.into()),
            ]
        });
    };
    // LLVM does better with a loop whose trips it knows, and most threads go round the grid's once.
    if (end.is_constant() && (counter.start.is_constant() || takes_turns(counter)))
        || comes_from(counter.step, &|it| matches!(it, Position::GridShape(_)), 6)
    {
        return None;
    }
    let most = if takes_turns(counter) { (LOADS / loads).min(8) } else { 4 };
    let count = 1 << most.min(LARGEST / code.len()).checked_ilog2().filter(|&it| it > 0)?;
    let last_trips = if takes_turns(counter) || code.len() <= SHORT {
        Hint::Peel(count - 1)
    } else {
        Hint::Never
    };
    Some([
        Hint::Times(count),
        Hint::Unrolled(Hint::NoMore.into()),
        Hint::Remainder(last_trips.into()),
    ])
}

/// Whether `value` depends on something that the loop loads, in this trip or an earlier one.
pub(super) fn waits_for_memory(each: &Loop, value: Value) -> bool {
    let (mut seen, mut stack) = (HashSet::new(), vec![value]);
    while let Some(value) = stack.pop() {
        if each.defines(value) && seen.insert(value) {
            // What a branch has chosen may depend on anything.
            if value.is(Opcode::Load)
                || value.assembly().is_some()
                || (value.is(Opcode::Phi) && value.block() != each.header)
            {
                return true;
            }
            stack.extend(value.operands());
        }
    }
    false
}

fn takes_turns(counter: Counter) -> bool {
    comes_from(counter.start, &|it| matches!(it, Position::ThreadIndex(_) | Position::Lane), 8)
        && (counter.step.as_signed().is_some_and(|step| step >= 32)
            || comes_from(counter.step, &|it| matches!(it, Position::BlockShape(_)), 6))
}

/// Whether `value` is computed from a position in the launch that `is_wanted`.
fn comes_from(value: Value, is_wanted: &dyn Fn(Position) -> bool, depth: u32) -> bool {
    match operations::position(value) {
        Some(position) => is_wanted(position),
        None if depth == 0 || !value.is_instruction() || value.is(Opcode::Load) => false,
        None => value.operands().into_iter().any(|it| comes_from(it, is_wanted, depth - 1)),
    }
}

/// Runs once LLVM has unrolled the loops, and so made those for their last trips.
pub(crate) fn finish(module: &Module) -> Result<(), Error> {
    let has_hint = |block: Block| block.terminator().trips_to_peel().is_some();
    for function in
        module.definitions().into_iter().filter(|it| it.blocks().into_iter().any(has_hint))
    {
        module.run_on(Some(function), "loop-simplify,lcssa")?;
        let loops = Loops::new(function);
        let turns: Vec<_> =
            loops.all.iter().map(|it| counters::all(&loops, it).any(takes_turns)).collect();
        for (each, takes_turns) in loops.all.iter().zip(turns) {
            if let Some(trips) = each.latches[0].terminator().trips_to_peel() {
                // LLVM has given this loop a new test, which lacks the mark.
                if takes_turns {
                    each.latches[0].terminator().set_tag(EXIT);
                }
                super::copies::peel(module.context, each, trips);
                module.context.set_loop_hints(each.latches[0].terminator(), &[Hint::Never]);
            }
        }
        module.run_on(
            Some(function),
            "instcombine<no-verify-fixpoint>,simplifycfg,early-cse,loop-mssa(licm),simplifycfg",
        )?;
    }
    Ok(())
}

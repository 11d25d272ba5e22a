//! Without this, a fitted entry would check each index in every thread and every trip of a loop, where
//! the host can check them all at once. A stencil takes 1.4 times as long as in C.

use super::super::bounds::is_fallback;
use super::super::inclusive;
use super::Entry;
use super::guard::Need;
use super::narrow::Plan;
use super::prover::{Facts, Prover};
use crate::Error;
use crate::analysis::checks::passing_outcome;
use crate::kernel::Kernel;
use crate::llvm::{Block, Module, Opcode, Value};

/// Removes the checks that a guard can stand in for, and does the arithmetic of indices in 32 bits.
/// One prover serves both, since most of its work is the same.
pub(crate) fn run(module: &Module, kernel: &Kernel, entry: &mut Entry) -> Result<(), Error> {
    settle_ranges(module, kernel, entry)?;
    // The prover knows a counter by a step that comes from before its loop.
    module.run("function(loop-mssa(licm),instsimplify)")?;
    let function = kernel.function(module);
    let is_cautious = entry.is_cautious;
    let (passing, may_ask_too_much, plan) = super::prove(module, kernel, entry, |prover, loops| {
        // A check of the arguments alone, such as that a divisor is not 0, helps all other proofs.
        for block in function.blocks_in_order() {
            let (Some(outcome), Some(flag)) = (passing_outcome(block), block.flag()) else {
                continue;
            };
            if !super::sources([flag]).iter().any(|it| it.is(Opcode::Phi) || it.is(Opcode::Call)) {
                let facts = prover.facts(block);
                let need = prover.outcome(flag, outcome, &facts);
                _ = need.is_some_and(|it| {
                    facts.are_complete && prover.guard.is_plain(it) && prover.guard.require(it)
                });
            }
        }
        let offsets = function.instructions().into_iter().filter(|it| it.is(Opcode::GetElementPtr));
        let conditions = function.blocks().into_iter().filter_map(Block::condition);
        prover.find_invariants(&super::sources(offsets.chain(conditions)));

        let prove = |block: Block| {
            let (outcome, facts) = (passing_outcome(block)?, prover.facts(block));
            let need = prover.outcome(block.flag()?, outcome, &facts)?;
            let is_plain = is_plain(block, need, &facts, prover);
            Some((block, outcome, need, is_plain && prover.guard.require(need)))
        };
        let mut proofs: Vec<_> = function.blocks_in_order().into_iter().filter_map(prove).collect();
        // For the other checks, the worst case of the proof may never occur: a flag from memory may be what
        // keeps an index in bounds. A launch that fails the guard for that takes the cautious entry.
        let mut may_ask_too_much = false;
        proofs.retain(|&(_, _, need, is_required)| {
            let is_strict = !is_required && !prover.guard.is_cheap(need);
            may_ask_too_much |= is_strict;
            !(is_strict && is_cautious) && (is_required || prover.guard.require(need))
        });
        (proofs, may_ask_too_much, Plan::new(function, loops, prover))
    });
    entry.may_ask_too_much = may_ask_too_much;
    for (block, outcome, ..) in passing {
        block.fix_flag(outcome);
    }
    plan.apply(module, function);
    module.run("function(instcombine<no-verify-fixpoint>,simplifycfg)")
}

/// Removes the checks that have become easy to prove since [`run`], where that turns away no sound launch.
pub(crate) fn remove_plain(
    module: &Module,
    kernel: &Kernel,
    entry: &mut Entry,
) -> Result<(), Error> {
    let function = kernel.function(module);
    let mut checks = function.blocks_in_order();
    let is_small = checks.len() <= super::MOST_BLOCKS;
    checks.retain(|&it| is_small && passing_outcome(it).is_some() && !is_fallback(it));
    // No proof is plain if the check depends on memory.
    checks.retain(|it| !super::sources(it.flag()).iter().any(|it| it.is(Opcode::Load)));
    if checks.is_empty() {
        return Ok(());
    }
    let passing = super::prove(module, kernel, entry, |prover, _| {
        let prove = |block: Block| {
            let (outcome, facts) = (passing_outcome(block)?, prover.facts(block));
            let need = prover
                .are_plain(&facts)
                .then(|| prover.outcome(block.flag()?, outcome, &facts))??;
            (is_plain(block, need, &facts, prover) && prover.guard.require(need))
                .then_some((block, outcome))
        };
        // The later ones often imply the earlier, which then add nothing to the guard.
        checks.into_iter().rev().filter_map(prove).collect::<Vec<_>>()
    });
    passing.iter().for_each(|&(block, outcome)| block.fix_flag(outcome));
    if passing.is_empty() { Ok(()) } else { module.run("function(simplifycfg,dce)") }
}

/// Whether a launch that fails this `need` of the check that ends `block` would panic there.
fn is_plain(block: Block, need: Need, facts: &Facts, prover: &mut Prover<'_>) -> bool {
    let operands =
        block.flag().filter(|it| it.is_instruction()).map(Value::operands).unwrap_or_default();
    prover.are_plain(facts) && prover.guard.is_plain(need) && !prover.has_choices(operands)
}

/// Has the guard make sure that no inclusive range ends at its type's last value, where it can. Such a
/// loop is then an ordinary one.
fn settle_ranges(module: &Module, kernel: &Kernel, entry: &mut Entry) -> Result<(), Error> {
    let function = kernel.function(module);
    let mut tests = function.instructions();
    tests.retain(|&it| inclusive::is_end_test(it));
    if tests.is_empty() {
        return Ok(());
    }
    super::prove(module, kernel, entry, |prover, _| {
        prover.find_invariants(&super::sources(tests.iter().copied()));
        tests.retain(|&test| {
            let facts = prover.facts_of(test);
            let need = prover.outcome(test, false, &facts);
            need.is_some_and(|need| prover.guard.is_limit(need) && prover.guard.require(need))
        });
    });
    tests.into_iter().for_each(|test| test.replace(test.ty().zero()));
    module.run("function(instcombine<no-verify-fixpoint>,simplifycfg)")
}

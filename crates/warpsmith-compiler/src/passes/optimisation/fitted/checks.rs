//! Without this, a fitted entry would check each index in every thread and every trip of a loop, where
//! the host can check them all at once. A stencil takes 1.4 times as long as in C.

use super::super::bounds::passing_outcome;
use super::super::inclusive;
use super::Entry;
use super::narrow::Plan;
use super::prover::Prover;
use crate::Error;
use crate::kernel::Kernel;
use crate::llvm::{Block, Module, Opcode, Value};

/// Removes the checks that a guard can stand in for, and does the arithmetic of indices in 32 bits.
/// One prover serves both, since most of its work is the same.
pub(crate) fn run(module: &Module, kernel: &Kernel, entry: &mut Entry) -> Result<(), Error> {
    settle_ranges(module, kernel, entry)?;
    // The prover knows a counter by a step that comes from before its loop.
    module.run("function(loop-mssa(licm),instsimplify)")?;
    let function = kernel.function(module);
    let (passing, plan) = super::prove(module, kernel, entry, |prover, loops| {
        let instructions = function.instructions();
        let offsets = instructions.iter().copied().filter(|it| it.is(Opcode::GetElementPtr));
        let conditions = function.blocks().into_iter().filter_map(Block::condition);
        prover.find_invariants(&super::sources(offsets.chain(conditions)));

        let checks = function.blocks_in_order().into_iter();
        let mut checks: Vec<_> = checks.filter_map(|it| Some((it, passing_outcome(it)?))).collect();
        let mut passing: Vec<_> = checks
            .extract_if(.., |&mut (block, outcome)| {
                prover.facts(block).are_complete && ensure(prover, block, outcome, false)
            })
            .collect();
        // A condition that is not understood may be what keeps an index in bounds. That is unlikely of one
        // that is used outside it too. Any other check goes only if that turns away no more launches.
        let tested = |block: Block| {
            block.flag().filter(|it| it.is(Opcode::ICmp)).into_iter().flat_map(Value::operands)
        };
        let understood = function
            .blocks_in_order()
            .into_iter()
            .filter(|&it| !checks.iter().any(|check| check.0 == it));
        let understood: Vec<_> = understood.filter(|&it| prover.facts(it).are_complete).collect();
        checks.retain(|&(block, outcome)| {
            if prover.facts(block).are_complete {
                return false;
            }
            let earlier = understood.iter().filter(|&&it| loops.dominates(it, block));
            let is_usual = earlier
                .flat_map(|&it| tested(it))
                .any(|it| it.is_instruction() && tested(block).any(|own| own == it));
            ensure(prover, block, outcome, !is_usual)
        });
        passing.extend(checks);
        (passing, Plan::new(function, loops, prover))
    });
    for (block, outcome) in passing {
        block.fix_flag(outcome);
    }
    plan.apply(module, function);
    module.run("function(instcombine<no-verify-fixpoint>,simplifycfg)")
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
            need.is_some_and(|need| prover.guard.require(need))
        });
    });
    tests.into_iter().for_each(|test| test.replace(test.ty().zero()));
    module.run("function(instcombine<no-verify-fixpoint>,simplifycfg)")
}

/// Has the guard make sure that the branch that ends `block` always has this outcome, if it can.
fn ensure(prover: &mut Prover<'_>, block: Block, outcome: bool, only_if_cheap: bool) -> bool {
    let facts = prover.facts(block);
    let need = block.flag().and_then(|flag| prover.outcome(flag, outcome, &facts));
    need.is_some_and(|need| {
        (!only_if_cheap || prover.guard.is_cheap(need)) && prover.guard.require(need)
    })
}

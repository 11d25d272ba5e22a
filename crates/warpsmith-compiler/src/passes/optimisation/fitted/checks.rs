//! Without this, a fitted entry would check each index in every thread and every trip of a loop, where
//! the host can check them all at once. A stencil takes 1.4 times as long as in C.

use warpsmith_manifest::Fitted;

use super::super::bounds::passing_outcome;
use super::super::inclusive;
use super::narrow::Plan;
use super::prover::Prover;
use crate::Error;
use crate::kernel::Kernel;
use crate::llvm::{Block, Module, Opcode};

/// Removes the checks that a guard can stand in for, and does the arithmetic of indices in 32 bits.
/// One prover serves both, since most of its work is the same.
pub(crate) fn run(module: &Module, kernel: &Kernel, entry: &mut Fitted) -> Result<(), Error> {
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
        // What the first round requires may make more checks cheap in the second.
        let mut passing: Vec<_> = checks.extract_if(.., |it| ensure(prover, *it, false)).collect();
        passing.extend(checks.into_iter().filter(|&check| ensure(prover, check, true)));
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
fn settle_ranges(module: &Module, kernel: &Kernel, entry: &mut Fitted) -> Result<(), Error> {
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
///
/// A condition that is not understood may be what keeps an index in bounds. So a check under one, which
/// `is_doubtful`, goes only if that turns away no more launches.
fn ensure(prover: &mut Prover<'_>, (block, outcome): (Block, bool), is_doubtful: bool) -> bool {
    let facts = prover.facts(block);
    let flag = block.flag().filter(|_| facts.are_complete != is_doubtful);
    let need = flag.and_then(|flag| prover.outcome(flag, outcome, &facts));
    need.is_some_and(|need| {
        (!is_doubtful || prover.guard.is_cheap(need)) && prover.guard.require(need)
    })
}

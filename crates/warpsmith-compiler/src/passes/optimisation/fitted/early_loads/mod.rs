//! Without this, a branch between two loads makes the second wait for the first: `ptxas` starts no load
//! that the program might not reach. In `ranks[edges[k]]`, unrolled, each bounds check is such a branch, and
//! the loop takes 1.4 times as long as in C.
//!
//! So loads move up to the start of their trip, or of their kernel, each under the conditions that lead
//! to it. The branches stay where they are, so a thread panics at the same check after the same writes.
//! A load need not wait for an earlier check if it is inside its buffer anyway, which the prover shows or
//! a comparison finds.

mod paths;
mod plan;

use std::collections::HashSet;

use self::paths::{Condition, Region};
use self::plan::Move;
use super::Entry;
use crate::Error;
use crate::kernel::Kernel;
use crate::llvm::{Block, Builder, Context, Module, Opcode, Value};

pub(crate) fn run(module: &Module, kernel: &Kernel, entry: &mut Entry) -> Result<(), Error> {
    let (function, is_merged) = (kernel.function(module), entry.manifest.merges.is_some());
    let plans = super::prove(module, kernel, entry, |prover, loops| {
        let regions = Region::all(function, loops, is_merged);
        if !regions.is_empty() {
            prover.ignore_checks();
            let loads = regions.iter().flat_map(|it| &it.loads).map(|it| it.operand(0));
            let flags = function.blocks().into_iter().filter_map(Block::flag);
            prover.find_invariants(&super::sources(loads.chain(flags)));
        }
        let plan =
            |region: &Region| (region.head, plan::moves(module.context, kernel, region, prover));
        regions.iter().map(plan).filter(|it| !it.1.is_empty()).collect::<Vec<_>>()
    });
    if plans.is_empty() {
        return Ok(());
    }
    for (head, moves) in &plans {
        Mover { context: module.context, end: head.terminator(), moved: HashSet::new() }.run(moves);
    }
    let skipping = plans.iter().flat_map(|it| &it.1).filter(|it| it.skips_checks);
    let mut seen = HashSet::new();
    for &instruction in
        skipping.flat_map(|it| it.code.iter().chain([&it.load])).filter(|&&it| seen.insert(it))
    {
        forget_checks(module.context, instruction);
    }
    module.run("function(early-cse,dce)")
}

/// LLVM may have known that an instruction cannot wrap only from a check that it now precedes. The same
/// goes for an `or` with no common bits, which the prover has taken for a sum, and for the range of a load,
/// such as that of the value in an `Option` that is unwrapped.
fn forget_checks(context: Context, instruction: Value) {
    if instruction.is(Opcode::Or) && instruction.is_disjoint() {
        let [left, right] = [0, 1].map(|index| instruction.operand(index));
        instruction.replace(Builder::before(context, instruction).binary(Opcode::Add, left, right));
    } else {
        instruction.drop_promises();
    }
}

/// Adds code to the end of a region's head.
struct Mover {
    context: Context,
    /// The head's terminator, which stays at the end.
    end: Value,
    moved: HashSet<Value>,
}

impl Mover {
    fn run(&mut self, moves: &[Move]) {
        for group in moves
            .chunk_by(|a, b| (a.level, &a.conditions, a.limit) == (b.level, &b.conditions, b.limit))
        {
            for &instruction in group.iter().flat_map(|it| &it.code) {
                if self.moved.insert(instruction) {
                    Builder::before(self.context, self.end).take(instruction);
                }
            }
            self.add_loads(group);
        }
    }

    /// Moves loads that have the same conditions.
    fn add_loads(&mut self, group: &[Move]) {
        let (context, builder) = (self.context, Builder::before(self.context, self.end));
        let truth = |is: bool| context.int(1).constant(is.into());
        let holds = |&Condition { flag, outcome, .. }: &Condition| {
            if outcome { flag } else { builder.binary(Opcode::Xor, flag, truth(true)) }
        };
        // A condition means nothing unless those before it hold, and a select then ignores it.
        let limit = group[0].limit.map(|it| it.holds(context, &builder));
        let Some(all) = group[0]
            .conditions
            .iter()
            .map(holds)
            .chain(limit)
            .reduce(|all, next| builder.select(all, next, truth(false)))
        else {
            return group.iter().for_each(|it| builder.take(it.load));
        };
        let all = builder.freeze(all);
        let before = self.end.block();
        let (after, loading) = (context.split_at_end(before), context.block_after(before));
        Builder::at_end(context, before).branch(all, loading, after);
        let jump = Builder::at_end(context, loading).jump(after);
        for &Move { load, .. } in group {
            let phi = Builder::before(context, self.end).phi(load.ty());
            load.replace_uses(phi);
            Builder::before(context, jump).take(load);
            phi.add_incoming(load, loading);
            phi.add_incoming(load.ty().zero(), before);
        }
    }
}

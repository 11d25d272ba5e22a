//! Without this, a thread that panics and exits would leave others to shuffle with a lane that is gone, to
//! read shared memory that it never wrote, or to wait for ever for an atomic. So a kernel whose threads wait
//! for each other could only trap, which ends the device.
//!
//! In a kernel that asks to recover, each barrier and warp operation first counts who has come, and all exit
//! if one is missing. A GPU does not wait for a thread that has exited, and does not count it. Each loop that
//! reads an atomic looks at the module's panic lock before it goes round again.

use std::collections::HashSet;

use warpsmith_abi::operations::{Op, Position};
use warpsmith_manifest::record;

use super::{message_of, panicking};
use crate::analysis::calls::CallGraph;
use crate::analysis::effects::{self, Effect};
use crate::analysis::loops::Loops;
use crate::llvm::{Block, Builder, Module, Opcode, Predicate, Value};
use crate::operations;

/// What the panic lock holds once the record is complete, as in `runtime.ll`.
const RECORDED: u64 = 2;

pub(crate) fn run(module: &Module) {
    let panicking = panicking(module);
    if !panicking.iter().any(|function| function.is_kernel()) {
        return;
    }
    let polling =
        CallGraph::new(module).reaching(|it| message_of(it.function()).is_none() && polls(it));
    for function in module.definitions().into_iter().filter(|&it| message_of(it).is_none()) {
        let meetings = Vec::from_iter(function.blocks().into_iter().flat_map(meetings));
        let exit = module.context.append_block(function);
        let builder = Builder::at_end(module.context, exit);
        builder.call(module.declare("llvm.nvvm.exit", module.context.void().function(&[])), &[]);
        builder.unreachable();
        watch_loops(module, function, &polling, exit);
        meetings.into_iter().for_each(|meeting| count_before(module, meeting, exit));
    }
}

/// Whether a loop could wait for another thread through `instruction`. It cannot through a cell, whose
/// load `ptxas` may move out of the loop.
fn polls(instruction: Value) -> bool {
    effects::of(instruction) == Some(Effect::RacyRead)
        && !operations::is(instruction, Op::CellLoad)
        && !instruction.users().is_empty()
}

/// The barriers and warp operations of `block` before which the threads must be counted. One count serves
/// for later operations of the whole warp, until a call gives a lane the chance to exit.
fn meetings(block: Block) -> Vec<Value> {
    let (mut found, mut is_whole) = (Vec::new(), false);
    for instruction in block.instructions() {
        match effects::of(instruction) {
            Some(Effect::Warp) if is_whole => {}
            Some(Effect::Warp | Effect::Block) => {
                found.push(instruction);
                is_whole = true;
            }
            Some(Effect::Lanes | Effect::Group(_)) => found.push(instruction),
            _ if instruction.is_indirect_call() => is_whole = false,
            _ => is_whole &= instruction.callee().is_none_or(Value::is_declaration),
        }
    }
    found
}

fn count_before(module: &Module, meeting: Value, exit: Block) {
    let (context, builder) = (module.context, Builder::before(module.context, meeting));
    let (word, flag) = (context.int(32), context.int(1));
    let count = |op, group| {
        builder
            .call(module.declare_for(op, word.function(&[word, flag])), &[group, flag.constant(1)])
    };
    let (present, expected) = match effects::of(meeting) {
        Some(Effect::Block) => {
            let extent = |axis| {
                let op = operations::reading(Position::BlockShape(axis));
                builder.call(module.declare_for(op, word.function(&[])), &[])
            };
            let area = builder.binary(Opcode::Mul, extent(0), extent(1));
            (count(Op::BarrierCount, word.zero()), builder.binary(Opcode::Mul, area, extent(2)))
        }
        effect => {
            let mask = if effect == Some(Effect::Warp) {
                word.constant(u32::MAX.into())
            } else {
                meeting.operand(0)
            };
            (count(Op::Ballot, mask), mask)
        }
    };
    let is_short = builder.compare(Predicate::Ne, present, expected);
    let (block, rest) = (is_short.block(), context.split_after(is_short));
    block.terminator().erase();
    Builder::at_end(context, block).branch(is_short, exit, rest);
    // The count is itself a barrier.
    if operations::is(meeting, Op::Barrier) {
        meeting.erase();
    }
}

fn watch_loops(module: &Module, function: Value, polling: &HashSet<Value>, exit: Block) {
    let (context, loops, word) = (module.context, Loops::new(function), module.context.int(32));
    let waits =
        |it: Value| polls(it) || it.callee().is_some_and(|callee| polling.contains(&callee));
    let look = format!("ld.volatile.global.u32 $0, [{}];", record::LOCK_SYMBOL);
    for each in &loops.all {
        if !each.blocks.iter().any(|block| block.instructions().into_iter().any(waits)) {
            continue;
        }
        for &latch in &each.latches {
            let again = context.block_after(latch);
            let builder = Builder::at_end(context, again);
            let lock = builder.assembly_with_effects(word, &look, "=r", &[]);
            builder.branch(
                builder.compare(Predicate::Eq, lock, word.constant(RECORDED)),
                exit,
                each.header,
            );
            latch.redirect(each.header, again);
            for phi in each.header.phis() {
                let (from_latch, mut incoming): (Vec<_>, Vec<_>) =
                    phi.incoming().into_iter().partition(|it| it.1 == latch);
                incoming.push((from_latch[0].0, again));
                context.set_incoming(phi, &incoming);
            }
        }
    }
}

//! Without this, `a[i] > limit && a[i] > a[i + 1]` branches and waits for memory once for each `&&`, and so
//! does a test of a record's fields in turn.
//!
//! A load that is next to an earlier one costs little even if its value goes unused. If it is sure to be
//! inside its buffer, it moves up to that one, and LLVM can make selects of the branches.

use super::Entry;
use super::buffers::Buffers;
use super::prover::Number;
use crate::Error;
use crate::kernel::Kernel;
use crate::llvm::{Builder, Module, Opcode, Value};

/// How far apart two loads may be, in bytes.
const NEAR: u64 = 32;
/// How many branches a load may move up past.
const BRANCHES: usize = 6;

pub(crate) fn run(module: &Module, kernel: &Kernel, entry: &mut Entry) -> Result<(), Error> {
    let is_load = |it: &Value| it.is(Opcode::Load) && it.is_plain_access();
    let function = kernel.function(module);
    let loads: Vec<_> = function
        .blocks_in_order()
        .into_iter()
        .flat_map(|it| it.instructions())
        .filter(is_load)
        .collect();
    if loads.iter().all(|it| it.block() == loads[0].block()) {
        return Ok(());
    }
    let moves = super::prove(module, kernel, entry, |prover, loops| {
        let buffers = Buffers::new(module.context, kernel, prover);
        let (mut pairs, mut moves) = (Vec::new(), Vec::<(Value, Value, i128)>::new());
        for &load in loads.iter().filter(|&&it| buffers.is_read_only(it)) {
            let owner = |block| loops.innermost(block).map(|it| it.header);
            let above = loops
                .dominators(load.block())
                .skip(1)
                .take(BRANCHES)
                .take_while(|&it| owner(it) == owner(load.block()));
            let mut earlier: Vec<_> = above
                .flat_map(|it| it.instructions())
                .filter(|it| is_load(it) && buffers.is_same(*it, load))
                .collect();
            earlier.reverse();
            pairs.extend((!earlier.is_empty()).then_some((load, earlier)));
        }
        if !pairs.is_empty() {
            let flags = function.blocks().into_iter().filter_map(|it| it.flag());
            prover.find_invariants(&super::sources(
                loads.iter().map(|it| it.operand(0)).chain(flags),
            ));
        }
        for (load, earlier) in pairs {
            let address = prover.number(load.operand(0));
            let found = earlier
                .into_iter()
                .filter(|it| !moves.iter().any(|moved| moved.0 == *it))
                .find_map(|other| {
                    let near = prover.number(other.operand(0));
                    let distance = (&address.is - &near.is)
                        .as_constant()
                        .filter(|it| it.unsigned_abs() <= NEAR.into())?;
                    let is_aligned = other.alignment() >= load.alignment()
                        && distance % i128::from(load.alignment()) == 0;
                    let need =
                        Some(address.need).filter(|&it| is_aligned && prover.guard.is_cheap(it))?;
                    let facts = prover.facts_of(other);
                    let there = Number { is: &near.is + distance, ..near };
                    let is_inside = buffers.is_in_same_element(load, &near, distance, prover)
                        || buffers.is_inside(load, &there, &facts, prover);
                    (is_inside && prover.guard.require(need)).then_some((load, other, distance))
                });
            moves.extend(found);
        }
        moves
    });
    for &(load, other, distance) in &moves {
        let builder = Builder::after(module.context, other);
        let early = builder.load(
            load.ty(),
            builder.moved(other.operand(0), module.context.int(64).constant(distance as u64)),
        );
        early.set_alignment(load.alignment());
        load.replace(early);
    }
    if moves.is_empty() {
        Ok(())
    } else {
        module.run("function(instcombine<no-verify-fixpoint>,simplifycfg)")
    }
}

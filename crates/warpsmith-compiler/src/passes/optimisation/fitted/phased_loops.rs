//! Without this, a short loop that has a barrier and loads one row in each trip waits for memory in every
//! trip, and a wavefront takes twice as long as in C. LLVM does not unroll a loop with a barrier unless it
//! knows the number of trips.
//!
//! Here each copy keeps its test. The kernel is safe, so all threads of a block make the same trips, and meet
//! at the same copy of a barrier. `early-loads` then starts the loads of all copies together.

use warpsmith_abi::operations::Op;

use super::super::bounds::is_convergent;
use super::super::copies;
use super::super::streams::{EXIT, waits_for_memory};
use crate::Error;
use crate::analysis::checks::exits;
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::pointers::origins;
use crate::kernel::Kernel;
use crate::llvm::{Module, Opcode, Value};
use crate::operations;

/// Marks a barrier that loads from read-only buffers should move up past.
pub(super) const PASSABLE: &str = "warpsmith.passable";

/// A loop with more instructions has enough to do while other blocks wait.
const LARGEST: usize = 60;
/// How many loads to have under way.
const LOADS: usize = 8;

pub(crate) fn run(module: &Module, kernel: &Kernel) -> Result<(), Error> {
    let function = kernel.function(module);
    let loops = Loops::new(function);
    if loops.all.iter().all(|each| copies_for(&loops, each).is_none()) {
        return Ok(());
    }
    module.run_on(Some(function), "loop-simplify,lcssa")?;
    // Each round takes one loop, and leaves it marked.
    loop {
        let loops = Loops::new(function);
        let found = loops.all.iter().find_map(|each| Some((each, copies_for(&loops, each)?)));
        let Some((each, count)) = found else { break };
        exits(each).into_iter().for_each(|exit| exit.terminator().set_tag(EXIT));
        code(each).filter(|&it| is_convergent(it)).for_each(|barrier| barrier.set_tag(PASSABLE));
        copies::unroll(module.context, each, count);
    }
    module.run_on(Some(function), "instsimplify")
}

fn code(each: &Loop) -> impl Iterator<Item = Value> {
    each.blocks.iter().flat_map(|block| block.instructions())
}

/// How many copies of its body the loop should have, if it is one that gains.
fn copies_for(loops: &Loops, each: &Loop) -> Option<u64> {
    let (&[_], &[_], &[exit]) = (&each.entries[..], &each.latches[..], &exits(each)[..]) else {
        return None;
    };
    let function = exit.terminator().function();
    let barriers: Vec<_> = code(each).filter(|&it| is_convergent(it)).collect();
    let is_stream = |it: &Value| {
        it.is(Opcode::Load)
            && each.defines(it.operand(0))
            && origins(it.operand(0)).iter().all(|&it| function.is_read_only_param(it))
            && !waits_for_memory(each, it.operand(0))
    };
    let is_plain = !barriers.is_empty()
        && barriers.iter().all(|&it| operations::is(it, Op::Barrier) && !it.has_tag(PASSABLE))
        && code(each).count() <= LARGEST
        && !code(each).any(|it| operations::is(it, Op::Unroll))
        && loops.is_innermost(each)
        && !waits_for_memory(each, exit.flag()?);
    let loads = is_plain.then(|| code(each).filter(is_stream).count())?;
    LOADS.checked_div(loads).filter(|&count| count > 1).map(|count| count as u64)
}

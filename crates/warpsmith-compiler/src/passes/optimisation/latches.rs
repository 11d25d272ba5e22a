//! Without this, `if x < best { best = x }` at the end of a loop's body makes two loops of it: an inner
//! one that runs until the next minimum, and an outer one. That is harmless on a CPU. In a warp each
//! lane waits at every other lane's minimum, and k-means takes seven times as long.
//!
//! LLVM nests a loop so when it has several jumps back to its start, which `continue` and `filter`
//! also leave. Here they become one, where the lanes meet in every trip.

use crate::Error;
use crate::analysis::loops::Loops;
use crate::llvm::{Builder, Module, Opcode};

/// Also makes selects of short branches, which folding iterators had to leave as they were.
pub(crate) fn run(module: &Module) -> Result<(), Error> {
    merge(module);
    module.run("function(simplifycfg,instcombine<no-verify-fixpoint>)")?;
    merge(module);
    Ok(())
}

pub(crate) fn merge(module: &Module) {
    let context = module.context;
    for function in module.definitions() {
        for each in Loops::new(function).all.iter().filter(|each| each.latches.len() > 1) {
            if each.latches.iter().any(|it| it.terminator().is(Opcode::CallBranch)) {
                continue;
            }
            let latch = context.block_after(each.latches[0]);
            let builder = Builder::at_end(context, latch);
            for phi in each.header.phis() {
                let (inner, mut outer): (Vec<_>, Vec<_>) =
                    phi.incoming().into_iter().partition(|(_, from)| each.latches.contains(from));
                let merged = builder.phi(phi.ty());
                inner.into_iter().for_each(|(value, from)| merged.add_incoming(value, from));
                outer.push((merged, latch));
                context.set_incoming(phi, &outer);
            }
            let jump = builder.jump(each.header);
            for old in &each.latches {
                old.terminator().move_loop_hints(jump);
                old.redirect(each.header, latch);
            }
        }
    }
}

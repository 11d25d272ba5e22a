//! Without this, a loop over a view stays a loop in a fitted entry, where it makes only one trip, if a
//! flag ends it along with another test. Proofs would then have to hold for trips that are never made.

use super::copies;
use crate::Error;
use crate::analysis::conditions::either;
use crate::analysis::loops::{Loop, Loops};
use crate::llvm::{Module, Opcode, Value};

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    for function in module.definitions() {
        // Each round leaves one loop fewer.
        for _ in 0..Loops::new(function).all.iter().filter(|each| is_single(each)).count() {
            module.run_on(Some(function), "loop-simplify,lcssa")?;
            if let Some(each) = Loops::new(function).all.iter().find(|each| is_single(each)) {
                copies::peel(module.context, each, 1);
            }
            // The flag is now a constant in what is left of the loop.
            module.run_on(Some(function), "instcombine<no-verify-fixpoint>,simplifycfg")?;
        }
    }
    Ok(())
}

/// Whether the first trip sets a flag that ends the loop.
fn is_single(each: &Loop) -> bool {
    let (&[latch], Some(flag)) = (&each.latches[..], each.header.flag()) else { return false };
    let leaves_if = !each.blocks.contains(&each.header.successors()[0]);
    let mut tests = vec![(flag, leaves_if)];
    for index in 0..8 {
        tests.extend(
            tests
                .get(index)
                .and_then(|&(test, outcome)| either(test, outcome))
                .into_iter()
                .flatten(),
        );
    }
    !each.blocks.contains(&each.header.successors()[usize::from(!leaves_if)])
        && tests.into_iter().any(|(test, outcome)| {
            let is_set = |it: &(Value, _)| it.1 == latch && it.0.as_int() == Some(outcome.into());
            test.is(Opcode::Phi)
                && test.block() == each.header
                && test.incoming().iter().any(is_set)
        })
}

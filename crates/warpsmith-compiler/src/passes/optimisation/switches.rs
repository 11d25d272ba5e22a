//! Without this, a `match` on an enum that was just made from a number tests the number, picks a tag, and
//! then jumps through a table by the tag. As comparisons, LLVM folds the two steps into one, and the
//! `match`'s impossible case no longer looks like a way out of a loop.

use crate::Error;
use crate::llvm::{Module, Opcode};

/// A switch with more cases than this is better off with a table.
const MOST_CASES: usize = 8;

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    for function in module.definitions() {
        let switches =
            function.blocks().into_iter().filter(|it| it.terminator().is(Opcode::Switch));
        if switches.map(|it| it.successors().len() - 1).max().is_some_and(|it| it <= MOST_CASES) {
            module.run_on(Some(function), "lower-switch,instcombine<no-verify-fixpoint>")?;
        }
    }
    Ok(())
}

//! Without this, LLVM takes time as the square or the cube of the number of checks in a loop: each
//! is an exit from it, and several passes compare every exit with every other.
//!
//! Where the checks are many, each is folded into a call while LLVM optimises, so that the code is one
//! straight line. Afterwards the calls are inlined, and are branches again. The price is that LLVM
//! cannot learn from one such check that a later one passes, unless their conditions are the same.

pub(crate) mod anchors;
mod check;
pub(crate) mod versions;

use std::collections::{BTreeSet, HashMap};

use self::check::{Check, FOLDED};
use crate::Error;
use crate::analysis::calls::CallGraph;
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::unrolling::Copies;
use crate::llvm::{Linkage, Module, Place, Value};

/// The most checks that a loop may have, apart from those of inner loops, and show them to the passes
/// that move checks out of loops. Those would not copy a loop so large.
const MOST_AS_WRITTEN: usize = 512;
/// The most checks that it may have left, counting each copy that `unroll!` makes, and show them to LLVM.
const MOST_UNROLLED: usize = 192;

/// Merges the blocks that no branch parts any more.
const MERGE: &str = "simplifycfg<no-speculate-blocks>";

/// Folds the checks of each loop that has too many as it is written.
pub(crate) fn fold_as_written(module: &Module) -> Result<(), Error> {
    fold(module, MOST_AS_WRITTEN, |_, _| Copies::default(), |_| true)
}

/// Folds the checks of each loop that will have too many once the `unroll!`s have been followed.
pub(crate) fn fold_as_unrolled(module: &Module) -> Result<(), Error> {
    // A check against a constant, as of an array's index, mostly vanishes when its loop is unrolled.
    fold(module, MOST_UNROLLED, Copies::asked_for, |check| !check.compares_with_constant())
}

/// Folds the checks of each loop in which more than the `most` of them count. The code outside all loops
/// is taken as one more, and a loop of which there will be `copies` as a part of the loop around it.
fn fold(
    module: &Module,
    most: usize,
    copies: impl Fn(Value, &Loops) -> Copies,
    counts: impl Fn(&Check) -> bool,
) -> Result<(), Error> {
    let mut has_changed = false;
    for function in module.definitions().into_iter().filter(|&it| !is_folded(it)) {
        let mut checks: Vec<_> = function.blocks().into_iter().filter_map(Check::ending).collect();
        if checks.is_empty() {
            continue;
        }
        let loops = Loops::new(function);
        let (copies, mut totals) = (copies(function, &loops), HashMap::<_, usize>::new());
        let owner = |check: &Check| {
            let around = |each: &&Loop| loops.innermost(*each.entries.first()?);
            let outwards = std::iter::successors(loops.innermost(check.block), around);
            outwards.map(|each| each.header).find(|&header| copies.of(header) == 1)
        };
        for check in checks.iter().filter(|check| counts(check)) {
            let total = totals.entry(owner(check)).or_default();
            *total = total.saturating_add(copies.of(check.block));
        }
        checks.retain(|check| totals.get(&owner(check)).is_some_and(|&total| total > most));
        if !checks.is_empty() {
            checks.iter().for_each(|check| check.fold(module));
            module.run_on(Some(function), MERGE)?;
            has_changed = true;
        }
    }
    if has_changed {
        // LLVM would infer from these that a folded check cannot unwind, and move stores past it.
        let calls_folded = |instruction: Value| instruction.callee().is_some_and(is_folded);
        for function in CallGraph::new(module).reaching(calls_folded) {
            for holder in function.call_sites().into_iter().chain([function]) {
                holder.remove_attribute(Place::Function, "nounwind");
            }
        }
    }
    Ok(())
}

/// Makes branches of the folded checks again.
pub(crate) fn unfold(module: &Module) -> Result<(), Error> {
    let all: Vec<_> = module.definitions().into_iter().filter(|&it| is_folded(it)).collect();
    if all.is_empty() {
        return Ok(());
    }
    let mut callers = BTreeSet::new();
    for folded in all {
        callers.extend(folded.call_sites().into_iter().map(|call| call.function().name()));
        folded.set_linkage(Linkage::Internal);
        folded.force_inline();
    }
    module.run("always-inline,globaldce")?;
    let mut callers = callers.iter().filter_map(|name| module.function(name));
    callers.try_for_each(|caller| module.run_on(Some(caller), &format!("early-cse,{MERGE}")))
}

fn is_folded(function: Value) -> bool {
    function.name().starts_with(FOLDED)
}

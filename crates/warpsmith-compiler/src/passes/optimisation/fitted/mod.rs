//! Without this, a short thread spends much of its time on what lets it run under any launch: 64-bit
//! indices, a loop over its elements, and bounds checks. A stencil takes 1.4 times as long as in C.
//!
//! A small kernel gets a second, fitted entry without these. What that assumes of the launch's shape
//! and sizes goes in the manifest as a guard, and the runtime tests it once for the whole grid.

mod extremes;
mod facts;
mod guard;
mod narrow;

use warpsmith_abi::operations::Op;
use warpsmith_manifest::{FITTED_SUFFIX, Fitted};

use self::extremes::Extremes;
use self::guard::Guard;
use super::{bounds, iterators};
use crate::Error;
use crate::analysis::calls::code;
use crate::analysis::loops::Loops;
use crate::kernel::{Findings, Kernel};
use crate::llvm::{Module, Value};

pub(crate) use self::narrow::finish;

/// The most instructions that a kernel may have, once inlined, and be compiled twice.
const LARGEST: usize = 2500;
/// How many times the answer to one question about the launch may reveal another question.
const ROUNDS: usize = 2;

/// Whether a kernel may gain by a fitted entry. The module has been through [`iterators`].
pub(crate) fn suits(module: &Module, kernel: &Kernel, findings: &Findings) -> bool {
    let function = kernel.function(module);
    // Only the runtime chooses entries, and only one entry is known to fit on the device at once.
    !kernel.is_unsafe
        && !findings.cooperative
        && function.instructions().len() <= LARGEST
        && code(function).count() <= 2 * LARGEST
        && !code(function).any(Value::is_indirect_call)
}

/// Makes code that holds for every launch.
pub(crate) fn assume_nothing(module: &Module) {
    for call in module.calls_of(Op::KnownAtMost) {
        call.replace(call.ty().zero());
    }
}

/// Turns the module's one kernel into its fitted entry, unless there is nothing to assume.
pub(crate) fn run(module: &Module, kernel: &Kernel) -> Result<Option<Fitted>, Error> {
    if let Some(marker) = module.function_for(Op::KnownAtMost) {
        marker.make_pure();
    }
    iterators::run(module)?;
    let mut guard = Guard::default();
    for _ in 0..ROUNDS {
        if !answer_questions(module, kernel, &mut guard) {
            break;
        }
        iterators::fold(module)?;
    }
    if !module.calls_of(Op::KnownAtMost).is_empty() {
        assume_nothing(module);
        iterators::fold(module)?;
    }

    // What stepped to a second element is dead, and would only add to the guard.
    module.run("function(adce)")?;

    let function = kernel.function(module);
    let loops = Loops::new(function);
    let mut extremes = Extremes::new(kernel, function, &loops, &mut guard);
    let passing: Vec<_> = (function.blocks().into_iter())
        .filter_map(|block| Some((block, bounds::passing_outcome(block)?)))
        .filter(|&(block, outcome)| extremes.ensure_outcome(block, outcome))
        .collect();
    let narrow = narrow::choose(function, &loops, &mut extremes);
    for (block, outcome) in passing {
        block.fix_flag(outcome);
    }
    narrow::rewrite(module, function, &narrow);
    module.run("function(instcombine<no-verify-fixpoint>,simplifycfg<no-speculate-blocks>)")?;

    let symbol = format!("{}{FITTED_SUFFIX}", kernel.symbol);
    Ok(guard.finish().map(|guard| Fitted { symbol, guard }))
}

/// Says yes to each question of the device crate's that a guard can settle. Returns whether any was.
fn answer_questions(module: &Module, kernel: &Kernel, guard: &mut Guard) -> bool {
    let function = kernel.function(module);
    let loops = Loops::new(function);
    let mut extremes = Extremes::new(kernel, function, &loops, guard);
    let marker = module.function_for(Op::KnownAtMost);
    let mut settled = function.instructions();
    settled.retain(|call| {
        marker.is_some()
            && call.callee() == marker
            // Otherwise it may depend on another question, and is simpler in the next round.
            && extremes.is_exact(call.operand(1), call.block())
            && extremes.ensure_at_most(call.operand(0), call.operand(1), call.block())
    });
    settled.iter().for_each(|call| call.replace(call.ty().constant(1)));
    !settled.is_empty()
}

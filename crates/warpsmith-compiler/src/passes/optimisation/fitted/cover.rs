//! Without this, each thread loops over its elements of a view, though most launches give it just one.
//!
//! The device crate asks whether the launch covers the view, and whether it has only one dimension. A
//! fitted entry answers yes, and leaves the rest to its guard.

use warpsmith_abi::operations::Op;

use super::super::iterators;
use super::Entry;
use crate::Error;
use crate::kernel::Kernel;
use crate::llvm::{Module, Value};

/// How many times the answer to one question about the launch may reveal another question.
const ROUNDS: usize = 2;

/// Makes code that holds for every launch.
pub(crate) fn assume_nothing(module: &Module) {
    for call in module.calls_of(Op::KnownAtMost) {
        call.replace(call.ty().zero());
    }
}

pub(crate) fn run(module: &Module, kernel: &Kernel, entry: &mut Entry) -> Result<(), Error> {
    if let Some(marker) = module.function_for(Op::KnownAtMost) {
        marker.make_pure();
    }
    iterators::run(module)?;
    for _ in 0..ROUNDS {
        let settled = settle(module, kernel, entry);
        if settled.is_empty() {
            break;
        }
        settled.iter().for_each(|call| call.replace(call.ty().constant(1)));
        iterators::fold(module)?;
    }
    if !module.calls_of(Op::KnownAtMost).is_empty() {
        assume_nothing(module);
        iterators::fold(module)?;
    }
    // What stepped to a second element is dead, and would only add to the guard.
    module.run("function(adce)")
}

/// The questions to which the guard now makes the answer yes.
fn settle(module: &Module, kernel: &Kernel, entry: &mut Entry) -> Vec<Value> {
    let mut calls = kernel.function(module).instructions();
    let marker = module.function_for(Op::KnownAtMost);
    calls.retain(|call| marker.is_some() && call.callee() == marker);
    super::prove(module, kernel, entry, |prover, _| {
        calls.retain(|call| {
            if !prover.reaches(call.block()) {
                return false;
            }
            let facts = prover.facts(call.block());
            let [small, large] =
                [0, 1].map(|index| prover.read(call.operand(index), false, &facts));
            let guard = &mut prover.guard;
            let need = match [&small, &large].map(|it| guard.atoms.is_fixed(&it.is)) {
                // It may depend on another question, and is simpler in the next round.
                [_, false] => None,
                [true, _] => guard
                    .surely(&(&large.is - &small.is))
                    .map(|it| guard.all([it, small.need, large.need])),
                [false, _] => prover.at_most(&small, &large, &facts),
            };
            need.is_some_and(|need| prover.guard.require(need))
        });
    });
    calls
}

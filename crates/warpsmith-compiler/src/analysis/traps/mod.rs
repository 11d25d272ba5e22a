//! Finds code that is safe and compiles, but does not do what it seems to.
//!
//! The proof of a barrier takes whatever it cannot follow to vary. These checks take it to be uniform, so
//! that they speak only of what they can see.

mod adaptors;
mod counters;
mod slots;

use std::collections::HashMap;

use warpsmith_abi::operations::{Op, Uniformity};

use super::calls::code;
use super::cfg::Cfg;
use super::dataflow::{Entry, Flow, Level, Sources};
use super::flatten::{self, Extent, LARGE_KERNEL};
use super::hardware::Hardware;
use super::pointers::origins;
use super::ranges::Ranges;
use crate::diagnostic::{Diagnostic, Result};
use crate::kernel::{Kernel, extract};
use crate::llvm::{Module, Opcode, Value};
use crate::operations;

/// The errors and warnings for the `kernels`.
pub(crate) fn find(module: &Module, kernels: &[&Kernel]) -> Result<Vec<Diagnostic>> {
    let (mut found, mut suspects) = (Vec::new(), Vec::new());
    for &kernel in kernels {
        let calls = Vec::from_iter(code(kernel.function(module)).filter(|it| it.is(Opcode::Call)));
        let used = adaptors::used(&calls);
        found.extend(used.iter().filter_map(adaptors::check_position));
        if used.iter().any(adaptors::Use::counts)
            || calls.iter().any(|&it| operations::is(it, Op::SlotOf))
        {
            suspects.push(kernel);
        }
    }
    if suspects.is_empty() {
        return Ok(found);
    }
    let sizes = flatten::sizes(module, Extent::Whole);
    suspects.retain(|kernel| sizes[&kernel.function(module)] <= LARGE_KERNEL);
    let flat = extract(module, &suspects)?;
    flatten::run(&flat, module, Extent::Whole)?;
    for kernel in suspects {
        let function = kernel.function(&flat);
        let check = |ranges: Option<&Ranges>| {
            let cfg = Cfg::new(function, |_| false);
            let hardware =
                Hardware { kernel, addresses: HashMap::new(), unstable: <_>::default(), ranges };
            let flow = Flow::solve(function, &cfg, &Evident(hardware), Entry::default());
            [slots::check(kernel, function, &flow), counters::check(function, &flow)].concat()
        };
        // As for barriers, a closer look is taken only if a quick one finds something.
        if !check(None).is_empty() {
            flatten::separate_fields(&flat, function)?;
            found.extend(check(Some(&Ranges::new(flat.context, function))));
        }
    }
    Ok(found)
}

/// Variation that plainly comes from the threads' indices.
struct Evident<'a>(Hardware<'a>);

impl Sources for Evident<'_> {
    fn memory(&self) -> Level {
        Level::Grid
    }

    fn level(&self, instruction: Value, natural: Level, flow: &Flow<'_>) -> Option<Level> {
        match operations::of(instruction) {
            Some(Op::AtomicUpdate | Op::AtomicAddHalves | Op::AtomicExchange) => {
                Some(Level::Thread)
            }
            Some(op) if op.row().uniformity != Uniformity::Varies => self.0.call(instruction, flow),
            _ if instruction.is(Opcode::AtomicRMW) => Some(Level::Thread),
            _ => of_operands(instruction, flow)
                .or_else(|| self.0.arithmetic(instruction, natural, flow)),
        }
    }
}

/// For a call, or a load from memory that is not followed, the level of the operands alone.
fn of_operands(instruction: Value, flow: &Flow<'_>) -> Option<Level> {
    let is_followed =
        |pointer| origins(pointer).into_iter().all(|origin| flow.slot(origin).is_some());
    let is_unseen = instruction.is(Opcode::Call)
        || (instruction.is(Opcode::Load) && !is_followed(instruction.operand(0)));
    is_unseen.then(|| instruction.operands().into_iter().map(|it| flow.level(it)).max())?
}

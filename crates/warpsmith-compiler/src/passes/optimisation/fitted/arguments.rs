//! Without this, the numbers that the host computes for a fitted entry would not reach it. Each is a step
//! of the guard, and becomes one more parameter after the kernel's own.

use warpsmith_manifest::Step;

use super::Entry;
use crate::kernel::Kernel;
use crate::llvm::{Builder, Module, Opcode, Value};
use crate::operations::reading;
use warpsmith_abi::operations::Position;

/// Stands for a parameter until the entry has it.
const ARGUMENT: &str = "fitted.argument";
/// The most that an entry takes. A launch pays a little for each.
const MOST: usize = 24;
/// All parameters must fit in 4 KB.
const LARGEST_PARAMS: usize = 3072;

/// Whether the entry can take this many more.
pub(super) fn has_room(kernel: &Kernel, entry: &Entry, more: usize) -> bool {
    let bytes = kernel.inputs.iter().map(|it| match it.part.class {
        warpsmith_abi::Class::Value | warpsmith_abi::Class::InPlace => it.part.size + it.part.align,
        _ => 16,
    });
    entry.manifest.arguments.len() + more <= MOST && bytes.sum::<usize>() <= LARGEST_PARAMS
}

/// The value of the guard's `step`, in the low `bits` of a parameter.
pub(super) fn read(
    module: &Module,
    builder: &Builder,
    entry: &mut Entry,
    step: usize,
    bits: u32,
) -> Value {
    let index =
        entry.manifest.arguments.iter().position(|&other| other == step).unwrap_or_else(|| {
            entry.manifest.arguments.push(step);
            entry.manifest.arguments.len() - 1
        });
    let long = module.context.int(64);
    let marker = module.declare(ARGUMENT, long.function(&[long]));
    marker.make_pure();
    builder.cast(
        Opcode::Trunc,
        builder.call(marker, &[long.constant(index as u64)]),
        module.context.int(bits),
    )
}

pub(crate) fn run(module: &Module, kernel: &Kernel, entry: &mut Entry) {
    // The grid that the kernel sees is the one that the user asked for.
    if let Some(axis) = entry.manifest.merges.map(|merges| merges.axis) {
        let blocks = entry.guard.atoms.input(Step::Grid(axis), 32);
        let step = entry.guard.value(&blocks);
        for call in module.calls_of(reading(Position::GridShape(axis))) {
            call.replace(read(module, &Builder::before(module.context, call), entry, step, 32));
        }
    }
    if entry.manifest.arguments.is_empty() {
        return;
    }
    let more = vec![module.context.int(64); entry.manifest.arguments.len()];
    let params = module.add_params(kernel.function(module), &more);
    for call in module.calls(ARGUMENT) {
        call.replace(params[call.operand(0).as_int().expect("it is an index") as usize]);
    }
}

//! Without this, a kernel that loads a few words in each thread leaves a third of the memory's bandwidth
//! unused: all the threads that a GPU holds have too few bytes under way.
//!
//! Such a kernel gets a wide entry, in which each block does the work of several, one after another.
//! `early-loads` then starts all their loads at once. No thread of a safe kernel can tell the difference
//! unless it waits for another, panics or uses shared memory.

use warpsmith_abi::Class;
use warpsmith_abi::operations::Position;
use warpsmith_manifest::Merges;

use super::super::bounds::is_convergent;
use super::{Entry, arguments, narrow};
use crate::analysis::loops::Loops;
use crate::kernel::{Findings, Kernel};
use crate::llvm::{Builder, Hint, Module, Opcode, Predicate, Value};
use crate::operations::{self, reading};

/// A thread with more instructions than this has enough to do while other threads wait.
const LARGEST: usize = 200;
/// A thread that loads more bytes than this has enough under way.
const MOST_BYTES: u64 = 32;

/// How the blocks of a kernel that has been through `fit` are best merged, if they can be.
fn choose(module: &Module, kernel: &Kernel, findings: &Findings, entry: &Entry) -> Option<Merges> {
    let function = kernel.function(module);
    let code = function.instructions();
    let is_plain = |&it: &Value| match it.opcode() {
        Some(Opcode::Call) if operations::of(it).is_some() => !is_convergent(it),
        Some(Opcode::Call) => {
            narrow::is_narrowed(it) || (it.intrinsic().is_some() && !operations::is_unknown(it))
        }
        opcode => {
            !matches!(opcode, Some(Opcode::Alloca | Opcode::Unreachable | Opcode::CallBranch))
        }
    };
    let is_shared = |class| matches!(class, Class::StaticShared | Class::DynamicShared);
    let is_invisible = findings.survives_panics
        && kernel.cluster.is_none()
        && !kernel.inputs.iter().any(|it| is_shared(it.part.class))
        && code.iter().all(is_plain)
        && Loops::new(function).all.is_empty();
    let loads = code.iter().filter(|it| it.is(Opcode::Load) && !it.operand(0).is_param());
    let bytes: u64 = loads.map(|it| module.context.size_of(it.ty())).sum();
    let is_read = |&axis: &usize| !module.calls_of(reading(Position::BlockIndex(axis))).is_empty();
    // Rows that are next to each other share more than the ends of a row do.
    let axis = [1, 0].into_iter().find(is_read)?;
    let blocks = if bytes <= MOST_BYTES / 2 { 4 } else { 2 };
    (is_invisible
        && code.len() <= LARGEST
        && bytes <= MOST_BYTES
        && arguments::has_room(kernel, entry, 1))
    .then_some(Merges { axis, blocks })
}

/// Puts the kernel's code in a loop over the blocks that one block stands for, which LLVM will unroll.
pub(crate) fn run(module: &Module, kernel: &Kernel, findings: &Findings, entry: &mut Entry) {
    entry.manifest.merges = choose(module, kernel, findings, entry);
    let Some(Merges { axis, blocks }) = entry.manifest.merges else { return };
    let (context, function, word) =
        (module.context, kernel.function(module), module.context.int(32));
    let (indices, old_blocks) =
        (module.calls_of(reading(Position::BlockIndex(axis))), function.blocks());
    let [start, header, latch, end] = [(); 4].map(|()| context.append_block(function));
    start.move_before(old_blocks[0]);

    let builder = Builder::at_end(context, start);
    let read =
        |position| builder.call(module.declare_for(reading(position), word.function(&[])), &[]);
    let (own, count) = (read(Position::BlockIndex(axis)), read(Position::GridShape(axis)));
    context.set_range(own, 0..(1 << 31) / u64::from(blocks));
    let first = builder.binary(Opcode::Mul, own, word.constant(blocks.into()));
    first.forbid_wrapping(true, true);
    builder.jump(header);

    let builder = Builder::at_end(context, header);
    let turn = builder.phi(word);
    let index = builder.binary(Opcode::Add, first, turn);
    index.forbid_wrapping(true, true);
    builder.branch(builder.compare(Predicate::Ult, index, count), old_blocks[0], latch);
    indices.into_iter().for_each(|call| call.replace(index));
    for exit in old_blocks.into_iter().map(|it| it.terminator()).filter(|it| it.is(Opcode::Ret)) {
        Builder::before(context, exit).jump(latch);
        exit.erase();
    }

    let builder = Builder::at_end(context, latch);
    let next = builder.binary(Opcode::Add, turn, word.constant(1));
    builder.branch(
        builder.compare(Predicate::Ult, next, word.constant(blocks.into())),
        header,
        end,
    );
    context.set_loop_hints(latch.terminator(), &[Hint::Fully]);
    turn.add_incoming(word.zero(), start);
    turn.add_incoming(next, latch);
    Builder::at_end(context, end).return_nothing();
}

//! Without this, most of a large kernel's build goes on unrolling the two versions that `bounds` makes
//! of a loop. The fallback, which keeps the checks, seldom runs except on the way to a panic, so a long
//! `unroll!` is wasted on it. And each loop that LLVM unrolls makes it forget what it knew of the others,
//! which takes time as the square of their number.

use std::collections::HashSet;

use warpsmith_abi::operations::Op;

use super::MOST_UNROLLED;
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::unrolling::{Copies, trips};
use crate::llvm::{Block, Builder, Module, Opcode, Value};
use crate::operations;
use crate::passes::optimisation::bounds::is_fallback;

/// The most fallbacks that a function may have and let LLVM unroll them unasked.
const MOST_VERSIONS: usize = 48;
/// The count with which `unroll!` keeps a loop as it is.
const ROLLED: u64 = 1;

pub(crate) fn keep_rolled(module: &Module) {
    for function in module.definitions() {
        if function.blocks().into_iter().any(is_fallback) {
            let loops = Loops::new(function);
            let mut markers = function.instructions();
            markers.retain(|&instruction| operations::is(instruction, Op::Unroll));
            spare_long_fallbacks(function, &loops, &markers);
            spare_many_versions(module, &loops, &markers);
        }
    }
}

fn spare_long_fallbacks(function: Value, loops: &Loops, markers: &[Value]) {
    let copies = Copies::asked_for(function, loops);
    let has_arrays = function.instructions().iter().any(|it| it.is(Opcode::Alloca));
    for marker in markers {
        let blocks = loops.innermost(marker.block()).into_iter().flat_map(|each| &each.blocks);
        let checks = blocks
            .filter(|&&it| is_fallback(it))
            .map(|&it| copies.of(it))
            .fold(0, usize::saturating_add);
        // An array can be in registers only if every loop that indexes it is unrolled fully.
        let count = marker.operand(0);
        if checks > MOST_UNROLLED && !(has_arrays && count.as_int() == Some(0)) {
            marker.set_operand(0, count.ty().constant(ROLLED));
        }
    }
}

fn spare_many_versions(module: &Module, loops: &Loops, markers: &[Value]) {
    let header = |block: Block| loops.innermost(block).map(|each| each.header);
    let marked: HashSet<_> = markers.iter().filter_map(|marker| header(marker.block())).collect();
    let is_version = |each: &&Loop| {
        !marked.contains(&each.header)
            && trips(loops, each).is_none()
            && each.blocks.iter().any(|&it| header(it) == Some(each.header) && is_fallback(it))
    };
    let versions: Vec<_> = loops.all.iter().filter(is_version).collect();
    if versions.len() > MOST_VERSIONS {
        let (context, count) = (module.context, module.context.int(64).constant(ROLLED));
        let marker = module.declare_for(Op::Unroll, context.void().function(&[count.ty()]));
        for each in versions {
            Builder::before(context, each.header.terminator()).call(marker, &[count]);
        }
    }
}

//! Without this, `for i in start..end` can run for ever when a `u32` passes 2^31, and so can a loop
//! whose counter takes large steps.
//!
//! To unroll a loop whose trips it cannot count beforehand, `ptxas` computes `end - i` and
//! `end - 3 * step`, and compares them as signed numbers that cannot overflow. So each loop in which
//! they might overflow gets `.pragma "nounroll"`.
//!
//! `ptxas` reads that pragma only in a loop's first block, and forgets it if it removes that block,
//! as it does when a label of the line table leaves the block empty. Any of the loop's blocks may so
//! become the first, and each gets the pragma.

use std::collections::HashSet;

use warpsmith_ptx::tree::{Definition, Kind, Node, Tree};
use warpsmith_ptx::{Instruction, Operand};

use super::counters::{Counter, Sum, Sums};
use super::loops::Loops;

/// Several steps of this size, as an unrolled loop takes at once, may overflow by themselves.
const LARGE: u64 = 1 << 24;

const PRAGMA: &str = ".pragma \"nounroll\";";

pub(crate) fn run(module: &mut Tree<'_>) {
    for function in module.definitions_mut() {
        let mut increments = at_risk(function);
        // LLVM's own pragmas are lost in the same way.
        let statements = function.body.nodes.iter().zip(0..);
        increments.extend(statements.filter(|it| it.0.text() == PRAGMA).map(|it| it.1));
        if increments.is_empty() {
            continue;
        }
        let loops = Loops::new(&function.body);
        let headers: HashSet<_> =
            increments.into_iter().filter_map(|it| loops.header(it)).collect();
        let is_at_risk =
            |&start: &usize| loops.header(start).is_some_and(|it| headers.contains(&it));
        let nodes = &mut function.body.nodes;
        for start in loops.block_starts().rev().filter(is_at_risk) {
            let place = start + usize::from(matches!(nodes[start].kind(), Kind::Label(_)));
            if nodes.get(place).is_none_or(|next| next.text() != PRAGMA) {
                let mut pragma = Node::opaque(PRAGMA.to_owned());
                pragma.before = "\n\t".into();
                nodes.insert(place, pragma);
            }
        }
    }
}

/// The statements that step a counter on which a branch depends in a way that `ptxas` may get wrong.
fn at_risk(function: &Definition<'_>) -> Vec<usize> {
    let sums = Sums::new(&function.body);
    let (mut deciding, mut addresses) = (HashSet::new(), HashSet::new());
    for instruction in sums.instructions() {
        let mut names = Vec::new();
        instruction.guard.iter().for_each(|guard| guard.collect_names(&mut names));
        if instruction.modifiers == ["pred"] {
            instruction.operands.iter().for_each(|it| it.collect_names(&mut names));
        }
        deciding.extend(names);
        for operand in &instruction.operands {
            if let Operand::Address(Some(base), _) = *operand {
                addresses.extend(sums.of(&Operand::Name(base)).and_then(|sum| sum.register));
            }
        }
    }
    let mut found = Vec::new();
    for test in sums.instructions().filter(|it| it.opcode == "setp") {
        let [Operand::Name(flag), left, right, ..] = &test.operands[..] else { continue };
        let [left, right] = [left, right].map(|side| sums.of(side));
        for (tested, end) in [(left, right), (right, left)] {
            let Some(Sum { register: Some(register), constant }) = tested else { continue };
            let is_address = addresses.contains(register);
            let end = end.and_then(Sum::as_constant);
            let is_at_risk = |counter: &Counter| !is_safe(test, counter, constant, end, is_address);
            let counters = deciding.contains(flag).then(|| sums.counters(register));
            found.extend(counters.into_iter().flatten().filter(is_at_risk).map(|it| it.statement));
        }
    }
    found
}

/// Whether nothing can overflow in unrolling a loop whose `test` compares `counter + offset` with an
/// `end`, which is `None` unless it is a constant.
fn is_safe(
    test: &Instruction<'_>,
    counter: &Counter,
    offset: i64,
    end: Option<i64>,
    is_address: bool,
) -> bool {
    let is_small = |value: Option<i64>| value.is_some_and(|it| it.unsigned_abs() < LARGE);
    let starts_small = counter.starts.iter().all(|&start| is_small(start));
    // The distance to the end is then the end itself.
    let starts_at_zero =
        counter.starts.iter().all(|&it| it == Some(0)) && (offset == 0 || offset == counter.step);
    let is_always_safe = starts_at_zero || (is_address && counter.bits == 64);
    is_small(Some(counter.step))
        && match test.modifiers[..] {
            _ if is_always_safe => true,
            // The end must not be within a few steps of the sign bit. A counter of 64 bits that
            // starts small would need years to get there.
            ["eq" | "ne", ..] => is_small(end) || (starts_small && counter.bits == 64),
            [.., "s32" | "s64"] => starts_small && is_small(end),
            // For an unsigned order, `ptxas` tests that the counter is below the end.
            _ => true,
        }
}

//! `zip` and `enumerate` in a loop over one thread's elements.
//!
//! `out.into_iter().zip(xs)` reads as if it paired equal indices, but each thread starts `xs` from its
//! beginning. The same adaptors are right with an array of the thread's own, so they are judged by their
//! counters. Only a view that is zipped with a buffer is an error: any other count may be meant as the
//! number of the trip.

use std::collections::HashSet;

use warpsmith_abi::operations::Op;

use crate::analysis::dataflow::{Flow, Level};
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::pointers::origins;
use crate::analysis::ranges::unchecked;
use crate::diagnostic::Diagnostic;
use crate::llvm::{Block, Intrinsic, Location, Opcode, Value};
use crate::rustc::iterators;
use crate::{operations, sources};

const HELP: &str = "it counts each thread's own elements from 0; use the index that comes with each, as in `for (i, out) in out { *out = xs[i] }`. For the number of the trip, divide that index by the size of the group";

/// The errors and warnings for a flattened `kernel`.
pub(super) fn check(kernel: Value, flow: &Flow<'_>) -> Vec<Diagnostic> {
    let code = kernel.instructions();
    let markers = Vec::from_iter(code.iter().copied().filter(|&it| operations::is(it, Op::Dealt)));
    let loops = Loops::new(kernel);
    let dealt = counter(&loops, markers.iter().map(|it| it.operand(0)).collect());
    let mut checked = HashSet::new();
    let check = |&marker: &Value| {
        let name = iterators::counting_around(marker)?;
        let own = counter(&loops, vec![marker.operand(0)]);
        let each =
            loops.all.iter().find(|it| it.header.phis().iter().any(|phi| own.contains(phi)))?;
        let starts = own.iter().filter(|it| each.defines(**it)).flat_map(|it| it.operands());
        let is_start = |it: &Value| !each.defines(*it) && !is_stale(&loops, *it);
        let level = starts.filter(is_start).map(|it| flow.level(it)).max()?;
        let walk = Walk { marker, each, loops: &loops, dealt: &dealt, level, flow };
        walk.check(name, &code).filter(|_| checked.insert(each.header))
    };
    markers.iter().filter_map(check).collect()
}

/// A loop over one thread's elements.
struct Walk<'a> {
    /// Where it takes the next one.
    marker: Value,
    each: &'a Loop,
    loops: &'a Loops,
    /// The counters of all such iterators in the kernel.
    dealt: &'a HashSet<Value>,
    /// How much its first index varies.
    level: Level,
    flow: &'a Flow<'a>,
}

impl Walk<'_> {
    fn check(&self, name: &str, code: &[Value]) -> Option<Diagnostic> {
        let is_stride = self.marker.locations().iter().any(|it| sources::has_strides(&it.file));
        let message =
            format!("through this `{name}`, every thread uses the same elements of a buffer");
        let label = "every thread starts at element 0";
        let mut phis = self.each.header.phis().into_iter();
        let walks_buffer = |phi| is_in_buffer(phi) && self.is_counter(phi) && self.is_shared(phi);
        let accesses = code.iter().filter(|&&it| self.each.defines(it));
        let accesses = Vec::from_iter(
            accesses.filter_map(|&at| Some((at, access(at).filter(|it| is_in_buffer(it.0))?))),
        );
        // Two slices that are zipped with each other share an index.
        let indexes_buffer = |&(_, (address, _)): &(Value, (Value, _))| {
            let is_indexed = |offset: Value| {
                offset.is(Opcode::GetElementPtr)
                    && counter(self.loops, vec![offset.operand(1)])
                        .into_iter()
                        .any(iterators::is_index_of_zip)
            };
            counter(self.loops, vec![address]).into_iter().any(is_indexed)
                && self.is_shared(address)
        };
        if phis.any(walks_buffer) || accesses.iter().any(indexes_buffer) {
            let found = match is_stride {
                true => Diagnostic::warning(message, HELP),
                false => Diagnostic::new(message, HELP),
            };
            return Some(found.at(self.marker, label));
        } else if is_stride {
            return None;
        }
        accesses.into_iter().find_map(|(at, (address, value))| {
            if self.is_shared(address) {
                return Some(Diagnostic::warning(&message, HELP).at(at, label));
            }
            let message = format!(
                "`{name}` counts each thread's own elements, and not those of the whole view"
            );
            let warning =
                Diagnostic::warning(message, "use the index that comes with each element");
            self.is_shared(value?).then(|| warning.at(at, "every thread writes the same count"))
        })
    }

    /// Whether the adaptor around the marker advances `phi` on each trip.
    fn is_counter(&self, phi: Value) -> bool {
        let is_own_step = |step: Value| {
            self.loops.innermost(step.block()).is_some_and(|it| it.header == self.each.header)
                && iterators::is_adaptors_own(step)
                && callers(step) == callers(self.marker)
        };
        phi.is(Opcode::Phi)
            && phi.block() == self.each.header
            && counter(self.loops, vec![phi]).into_iter().any(is_own_step)
    }

    /// Whether `value` follows such a counter, and on each trip varies less than the loop's own index.
    fn is_shared(&self, value: Value) -> bool {
        let (mut changes, mut seen, mut stack) = (false, HashSet::from([value]), vec![value]);
        while let Some(value) = stack.pop() {
            if is_stale(self.loops, value) {
                continue;
            }
            let is_inside = self.each.defines(value);
            let is_computed =
                is_inside && !value.is(Opcode::Load) && operations::of(value).is_none();
            if (is_inside && (self.dealt.contains(&value) || self.is_users_choice(value)))
                || (!is_computed && self.flow.level(value) >= self.level)
            {
                return false;
            }
            if is_computed {
                changes |= self.is_counter(value);
                stack.extend(value.operands().into_iter().filter(|&it| seen.insert(it)));
            }
        }
        changes
    }

    /// Whether `value` is a remainder, or what a branch in the loop's body has chosen.
    fn is_users_choice(&self, value: Value) -> bool {
        let is_users = |block: Block| {
            block.terminator().locations().first().is_some_and(|it| !sources::is_library(&it.file))
                && block.successors().iter().all(|it| self.each.blocks.contains(it))
        };
        let is_choice = value.is(Opcode::Phi)
            && value.block() != self.each.header
            && self.loops.dominators(value.block()).nth(1).is_some_and(is_users);
        is_choice || value.is(Opcode::URem)
    }
}

/// The calls in the user's code that lead to an `instruction`.
fn callers(instruction: Value) -> Vec<Location> {
    instruction.locations().into_iter().skip_while(|it| sources::is_library(&it.file)).collect()
}

/// The address of a load or a store, and the value that it stores.
fn access(instruction: Value) -> Option<(Value, Option<Value>)> {
    let operand = |index| instruction.operand(index);
    match instruction.opcode()? {
        Opcode::Store => Some((operand(1), Some(operand(0)))),
        Opcode::Load => Some((operand(0), None)),
        _ => instruction.calls(Intrinsic::WriteMemory).then(|| (operand(1), None)),
    }
}

/// Whether `value` surely points into memory that other threads see too.
fn is_in_buffer(value: Value) -> bool {
    let is_buffer = |origin: &Value| {
        origin.is_param() || matches!(operations::of(*origin), Some(Op::ReadPhase | Op::WritePhase))
    };
    let all = || origins(value).into_iter().filter(|it| !it.is_constant());
    value.ty().is_pointer() && all().next().is_some() && all().all(|it| is_buffer(&it))
}

/// Whether `value` is what a loop keeps from its trip before in a variable that had none at first. rustc
/// leaves such a value in the payload of a `None`.
fn is_stale(loops: &Loops, value: Value) -> bool {
    let each = value.is(Opcode::Phi).then(|| loops.innermost(value.block())).flatten();
    each.is_some_and(|each| {
        let mut starts = value.incoming().into_iter().filter(|it| each.entries.contains(&it.1));
        each.header == value.block()
            && starts.all(|(start, _)| start.is_undefined() || is_stale(loops, start))
    })
}

/// The phis and steps through which the `indices` go from one trip to the next.
fn counter(loops: &Loops, mut indices: Vec<Value>) -> HashSet<Value> {
    let mut found = HashSet::new();
    while let Some(value) = indices.pop() {
        let (opcode, holder) = unchecked(value);
        let sources = match opcode {
            _ if is_stale(loops, value) => continue,
            Some(Opcode::Phi | Opcode::Select) => holder.operands(),
            Some(Opcode::Add | Opcode::Sub | Opcode::GetElementPtr) => vec![holder.operand(0)],
            _ => continue,
        };
        indices.extend(found.insert(value).then_some(sources).into_iter().flatten());
    }
    found
}

//! Iterator adaptors that count elements, on an iterator that has only one thread's.
//!
//! `out.into_iter().zip(xs)` reads as if it paired equal indices, but each thread starts `xs` from its
//! beginning. The same adaptors are right with an array of the thread's own, so `zip` and `enumerate` are
//! judged by what their counters are used for.

use std::collections::HashSet;

use warpsmith_abi::operations::Op;

use crate::analysis::dataflow::{Flow, Level};
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::pointers::origins;
use crate::analysis::ranges::unchecked;
use crate::diagnostic::Diagnostic;
use crate::llvm::{Intrinsic, Opcode, Value};
use crate::rustc::iterators::{self, COUNTING};
use crate::{operations, sources};

/// A call of an adaptor in the user's source, on an iterator that has one thread's elements.
pub(super) struct Use {
    call: Value,
    name: &'static str,
}

impl Use {
    /// Whether it gives the user's code a counter or a second iterator.
    pub(super) fn counts(&self) -> bool {
        COUNTING.contains(&self.name)
    }
}

pub(super) fn used(calls: &[Value]) -> Vec<Use> {
    let is_users =
        |call: Value| call.locations().first().is_some_and(|it| !sources::is_library(&it.file));
    let found = calls.iter().filter_map(|&call| {
        Some(Use { call, name: iterators::on_dealt_elements(call.callee()?)? })
    });
    found.filter(|it| is_users(it.call)).collect()
}

/// The warning for an adaptor that picks elements by their position.
pub(super) fn check_position(used @ &Use { call, name }: &Use) -> Option<Diagnostic> {
    let warning = Diagnostic::warning(
        format!("`{name}` counts each thread's own elements, and not those of the whole view"),
        "test the index that comes with each element, as in `.filter(|(i, _)| *i >= 1)`; to count this thread's on purpose, use `enumerate`",
    );
    (!used.counts()).then(|| warning.at(call, "most launches give a thread just one"))
}

/// The errors and warnings for the loops of a flattened `kernel` that go through `zip` or `enumerate`.
pub(super) fn check_counters(kernel: Value, flow: &Flow<'_>) -> Vec<Diagnostic> {
    let markers = Vec::from_iter(
        kernel.instructions().into_iter().filter(|&it| operations::is(it, Op::Dealt)),
    );
    let (loops, dealt) =
        (Loops::new(kernel), counter(markers.iter().map(|it| it.operand(0)).collect()));
    let mut checked = HashSet::new();
    let check = |&marker: &Value| {
        let (name, own) = (iterators::counting_around(marker)?, counter(vec![marker.operand(0)]));
        let each =
            loops.all.iter().find(|each| each.header.phis().iter().any(|phi| own.contains(phi)))?;
        let starts = own.iter().filter(|it| each.defines(**it)).flat_map(|it| it.operands());
        let level = starts.filter(|&it| !each.defines(it)).map(|it| flow.level(it)).max()?;
        let is_shared_counter = |value| is_shared_counter(value, each, &dealt, level, flow);
        let code = kernel.instructions().into_iter().filter(|&it| each.defines(it));
        let accesses = Vec::from_iter(code.filter_map(|it| Some((it, access(it)?))));
        let found = if let Some((at, _)) =
            accesses.iter().find(|(_, (address, _))| is_shared_counter(*address))
        {
            let message =
                format!("through this `{name}`, every thread uses the same elements of a buffer");
            let help = "it counts each thread's own elements from 0; use the index that comes with each, as in `for (i, out) in out { *out = xs[i] }`";
            Diagnostic::new(message, help)
                .at(*at, "this is the first element for the first of every thread's")
        } else {
            let (at, _) =
                accesses.iter().find(|(_, (_, value))| value.is_some_and(is_shared_counter))?;
            let message = format!(
                "`{name}` counts each thread's own elements, and not those of the whole view"
            );
            Diagnostic::warning(message, "use the index that comes with each element")
                .at(*at, "every thread writes the same count")
        };
        checked.insert(each.header).then_some(found)
    };
    markers.iter().filter_map(check).collect()
}

/// The address of an access to memory outside the thread's stack, and the value that it stores.
fn access(instruction: Value) -> Option<(Value, Option<Value>)> {
    let operand = |index| instruction.operand(index);
    let is_own = |pointer| origins(pointer).iter().all(|it| it.is(Opcode::Alloca));
    let found = match instruction.opcode()? {
        Opcode::Store => (operand(1), Some(operand(0))),
        Opcode::Load | Opcode::AtomicRMW | Opcode::AtomicCmpXchg => (operand(0), None),
        _ if instruction.calls(Intrinsic::WriteMemory) => (operand(1), None),
        Opcode::Call if instruction.assembly().is_some() => {
            (*instruction.arguments().first()?, None)
        }
        _ => return None,
    };
    (found.0.ty().is_pointer() && !is_own(found.0)).then_some(found)
}

/// The phis and steps through which the `indices` go from one trip to the next.
fn counter(mut indices: Vec<Value>) -> HashSet<Value> {
    let mut found = HashSet::new();
    while let Some(value) = indices.pop() {
        let (opcode, holder) = unchecked(value);
        let sources = match opcode {
            Some(Opcode::Phi | Opcode::Select) => holder.operands(),
            Some(Opcode::Add | Opcode::Sub | Opcode::GetElementPtr) => vec![holder.operand(0)],
            _ => continue,
        };
        indices.extend(found.insert(value).then_some(sources).into_iter().flatten());
    }
    found
}

/// Whether an adaptor changes `value` from trip to trip of a loop, and on each trip it varies less than
/// `level`, which is that of the elements that the loop has been `dealt`.
fn is_shared_counter(
    value: Value,
    each: &Loop,
    dealt: &HashSet<Value>,
    level: Level,
    flow: &Flow<'_>,
) -> bool {
    let (mut changes, mut seen, mut stack) = (false, HashSet::from([value]), vec![value]);
    while let Some(value) = stack.pop() {
        let is_computed =
            each.defines(value) && !value.is(Opcode::Load) && operations::of(value).is_none();
        if (dealt.contains(&value) && each.defines(value))
            || (!is_computed && flow.level(value) >= level)
        {
            return false;
        }
        if is_computed {
            changes |= value.is(Opcode::Phi)
                && value.block() == each.header
                && counter(vec![value])
                    .into_iter()
                    .any(|step| each.defines(step) && iterators::is_adaptors_own(step));
            stack.extend(value.operands().into_iter().filter(|&it| seen.insert(it)));
        }
    }
    changes
}

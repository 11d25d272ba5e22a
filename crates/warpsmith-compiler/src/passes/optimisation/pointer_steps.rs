//! Without this, a loop down a column, `b[k * n + j]`, multiplies for each load or keeps a counter for each
//! copy of its body. A pointer that moves on by a row in each trip takes one instruction.
//!
//! LLVM's back end finds that only for a constant step.

use std::collections::HashMap;

use super::streams::EXIT;
use crate::analysis::counters::{self, Counter};
use crate::analysis::loops::{Loop, Loops};
use crate::llvm::{Builder, Context, Module, Opcode, Value};

/// How many instructions deep to look for a counter.
const DEPTH: u32 = 6;

pub(crate) fn run(module: &Module) {
    for function in module.definitions().into_iter().filter(|it| it.is_kernel()) {
        let (loops, blocks) = (Loops::new(function), function.blocks());
        let is_stream = |each: &&Loop| {
            each.blocks.iter().any(|it| {
                it.terminator().has_tag(EXIT)
                    && loops.innermost(*it).is_some_and(|it| it.header == each.header)
            })
        };
        for each in loops.all.iter().filter(is_stream) {
            let code = blocks
                .iter()
                .filter(|it| each.blocks.contains(it))
                .flat_map(|it| it.instructions());
            let counters = counters::all(&loops, each).collect();
            let mut steps =
                Steps { context: module.context, each, counters, pointers: HashMap::new() };
            code.collect::<Vec<_>>().into_iter().for_each(|it| _ = steps.replace(it));
        }
    }
}

struct Steps<'a> {
    context: Context,
    each: &'a Loop,
    counters: Vec<Counter>,
    /// The pointer for each start, index and size of element.
    pointers: HashMap<(Value, Value, u64), Value>,
}

impl Steps<'_> {
    fn replace(&mut self, offset: Value) -> Option<()> {
        let (index, size) =
            self.context.single_index(Some(offset).filter(|it| it.is(Opcode::GetElementPtr))?)?;
        let (start, long) = (offset.operand(0), self.context.int(64));
        let narrow = Some(index)
            .filter(|it| {
                it.is_instruction()
                    && (it.is(Opcode::SExt) || (it.is(Opcode::ZExt) && it.is_non_negative()))
            })?
            .operand(0);
        let (&[entry], &[latch]) = (&self.each.entries[..], &self.each.latches[..]) else {
            return None;
        };
        // A check needs the index itself, and its address is then one instruction away.
        if self.each.defines(start)
            || self.has_variable_step(narrow, DEPTH) != Some(true)
            || narrow.users().iter().any(|it| it.is(Opcode::ICmp))
        {
            return None;
        }
        if !self.pointers.contains_key(&(start, narrow, size)) {
            let builder = Builder::before(self.context, entry.terminator());
            let [first, step] = self
                .line(&builder, narrow)
                .map(|it| builder.binary(Opcode::Mul, it, long.constant(size)));
            let pointer =
                Builder::before(self.context, self.each.header.instructions()[0]).phi(start.ty());
            pointer.add_incoming(builder.moved(start, first), entry);
            pointer.add_incoming(
                Builder::before(self.context, latch.terminator()).moved(pointer, step),
                latch,
            );
            self.pointers.insert((start, narrow, size), pointer);
        }
        // After the loop, the pointer may have moved on once more.
        let users = offset.users().into_iter().filter(|&it| self.each.defines(it));
        users.for_each(|it| it.replace_operand(offset, self.pointers[&(start, narrow, size)]));
        Some(())
    }

    /// `None` unless `value` moves by the same amount in each trip, with no wrapping as a signed number.
    fn has_variable_step(&self, value: Value, depth: u32) -> Option<bool> {
        if !self.each.defines(value) {
            return Some(false);
        } else if let Some(counter) = self.counters.iter().find(|it| it.phi == value) {
            let is_exact = |next: &Value| {
                next.is(Opcode::Add) && self.each.defines(*next) && next.never_wraps_signed()
            };
            return value.operands().iter().any(is_exact).then(|| !counter.step.is_constant());
        }
        let [left, right] = value.operands()[..] else { return None };
        let is_variable = || {
            Some(
                self.has_variable_step(left, depth.checked_sub(1)?)?
                    | self.has_variable_step(right, depth - 1)?,
            )
        };
        match value.opcode()? {
            Opcode::Add | Opcode::Sub if value.never_wraps_signed() => is_variable(),
            Opcode::Mul if value.never_wraps_signed() => {
                let factor = [left, right].into_iter().find(|&it| !self.each.defines(it))?;
                Some(is_variable()? || !factor.is_constant())
            }
            Opcode::Shl if value.never_wraps_signed() && right.is_constant() => is_variable(),
            _ => None,
        }
    }

    /// The value in the first trip, and what each trip adds, in 64 bits.
    fn line(&self, builder: &Builder, value: Value) -> [Value; 2] {
        let long = self.context.int(64);
        let widen = |narrow| builder.cast(Opcode::SExt, narrow, long);
        if !self.each.defines(value) {
            return [widen(value), long.zero()];
        } else if let Some(counter) = self.counters.iter().find(|it| it.phi == value) {
            return [counter.start, counter.step].map(widen);
        }
        let ([a, b], [c, d]) =
            (self.line(builder, value.operand(0)), self.line(builder, value.operand(1)));
        match value.opcode().expect("it is an instruction") {
            Opcode::Mul if !self.each.defines(value.operand(0)) => {
                [c, d].map(|it| builder.binary(Opcode::Mul, it, a))
            }
            opcode @ (Opcode::Mul | Opcode::Shl) => [a, b].map(|it| builder.binary(opcode, it, c)),
            opcode => [builder.binary(opcode, a, c), builder.binary(opcode, b, d)],
        }
    }
}

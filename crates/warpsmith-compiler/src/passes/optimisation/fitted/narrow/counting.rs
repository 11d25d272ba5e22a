//! Finds the loops that walk a pointer to a slice's end. Counting their trips takes 64-bit arithmetic, and
//! so does each trip's test, where a counter of 32 bits would do.

use super::super::guard::range_of;
use super::super::prover::{Number, Prover};
use crate::analysis::counters;
use crate::analysis::loops::{Loop, Loops};
use crate::llvm::{Block, Builder, Module, Opcode, Predicate, Value};

/// A comparison for equality of a pointer, which moves by `step` bytes in each trip, with its end.
pub(super) struct Walk {
    test: Value,
    start: Value,
    end: Value,
    step: i64,
    /// The test is of the pointer after its step.
    is_after_step: bool,
    /// The loop's way in, its header, and its way back.
    blocks: [Block; 3],
}

impl Walk {
    /// Has the guard make sure that the end is a whole number of steps away, and not too many.
    pub(super) fn find(loops: &Loops, each: &Loop, prover: &mut Prover<'_>) -> Option<Self> {
        let (&[entry], &[latch]) = (&each.entries[..], &each.latches[..]) else { return None };
        let on_the_way: Vec<_> =
            loops.dominators(latch).take_while(|it| each.blocks.contains(it)).collect();
        let mut pointers = counters::all(loops, each).filter(|it| it.phi.ty().is_pointer());
        let walk = pointers.find_map(|counter| {
            on_the_way.iter().find_map(|&block| {
                let (predicate, left, right) =
                    counters::comparison(block, each.blocks.contains(block.successors().first()?))?;
                let (tested, end) = if each.defines(left) { (left, right) } else { (right, left) };
                let is_after_step = counter.phi.incoming().contains(&(tested, latch));
                let is_walk = predicate == Predicate::Ne
                    && (tested == counter.phi || is_after_step)
                    && !each.defines(end)
                    && block.successors().iter().any(|it| !each.blocks.contains(it))
                    && block.flag()?.users().len() == 1;
                let step = counter.step.as_signed().filter(|&it| it != 0 && is_walk)?;
                Some(Self {
                    test: block.flag()?,
                    start: counter.start,
                    end,
                    step,
                    is_after_step,
                    blocks: [entry, each.header, latch],
                })
            })
        })?;
        let (start, end, facts) =
            (prover.number(walk.start), prover.number(walk.end), prover.facts(entry));
        let trips = (&end.is - &start.is).over(&i128::from(walk.step).into())?;
        let trips = Number { is: trips, need: prover.guard.both(start.need, end.need) };
        let need =
            prover.within(&trips, [walk.is_after_step.into(), range_of(32, true)[1]], &facts)?;
        (prover.guard.is_cheap(need) && prover.guard.require(need)).then_some(walk)
    }

    pub(super) fn apply(self, module: &Module) {
        let (context, [entry, header, latch]) = (module.context, self.blocks);
        let (builder, word, long) =
            (Builder::before(context, entry.terminator()), context.int(32), context.int(64));
        let ends = if self.step > 0 { [self.end, self.start] } else { [self.start, self.end] };
        let [high, low] = ends.map(|it| builder.cast(Opcode::PtrToInt, it, long));
        let trips = builder.binary(
            Opcode::UDiv,
            builder.binary(Opcode::Sub, high, low),
            long.constant(self.step.unsigned_abs()),
        );
        let trips = builder.cast(Opcode::Trunc, trips, word);

        let counter = Builder::before(context, header.instructions()[0]).phi(word);
        let next = Builder::behind(context, counter).binary(Opcode::Add, counter, word.constant(1));
        next.forbid_wrapping(true, true);
        counter.add_incoming(word.zero(), entry);
        counter.add_incoming(next, latch);
        let tested = if self.is_after_step { next } else { counter };
        self.test.replace(Builder::before(context, self.test).compare(
            self.test.predicate(),
            tested,
            trips,
        ));
    }
}

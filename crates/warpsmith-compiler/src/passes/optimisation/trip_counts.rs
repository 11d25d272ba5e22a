//! Without this, `ptxas` often cannot count a loop's trips, and so does not unroll it. LLVM's back end
//! ends the loop by whichever counter it keeps for an address, and that may have 64 bits.
//!
//! So a loop that `streams` has had unrolled gets a counter of its own, which goes down to 0 and which
//! the back end cannot see through. `wrapping-loops` also knows that such a one is safe.

use super::streams::EXIT;
use crate::analysis::counters::{self, comparison};
use crate::analysis::loops::{Loop, Loops};
use crate::llvm::{Builder, Module, Opcode, Predicate};
use crate::passes::workarounds::extensions::hidden;

pub(crate) fn run(module: &Module) {
    for function in module.definitions().into_iter().filter(|it| it.is_kernel()) {
        let loops = Loops::new(function);
        loops.all.iter().for_each(|each| _ = count_down(module, &loops, each));
    }
}

fn count_down(module: &Module, loops: &Loops, each: &Loop) -> Option<()> {
    let (&[latch], &[entry]) = (&each.latches[..], &each.entries[..]) else { return None };
    let goes_on_if = latch.successors()[0] == each.header;
    let (Predicate::Ne, left, right) = comparison(latch, goes_on_if)? else { return None };
    let (next, end) = if each.defines(left) { (left, right) } else { (right, left) };
    let counter =
        counters::all(loops, each).find(|it| it.phi.incoming().contains(&(next, latch)))?;
    if !latch.terminator().has_tag(EXIT) || each.defines(end) || next.ty().int_bits() != Some(32) {
        return None;
    }
    let context = module.context;
    let distance =
        Builder::before(context, entry.terminator()).binary(Opcode::Sub, end, counter.start);
    let left = Builder::before(context, counter.phi).phi(next.ty());
    let builder = Builder::before(context, latch.terminator());
    let less = hidden(module, builder.binary(Opcode::Sub, left, counter.step));
    left.add_incoming(distance, entry);
    left.add_incoming(less, latch);
    // `ptxas` unrolls no loop that ends with one jump to leave it and another to go round.
    let (old, exit) = (latch.terminator(), latch.successors()[usize::from(goes_on_if)]);
    let new =
        builder.branch(builder.compare(Predicate::Ne, less, next.ty().zero()), each.header, exit);
    old.move_loop_hints(new);
    old.erase();
    Some(())
}

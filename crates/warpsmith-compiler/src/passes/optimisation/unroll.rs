//! Without this, `unroll!` would do nothing, and an array that a long loop indexes would stay in
//! local memory, because LLVM's limits on unrolling were chosen for CPUs.

use warpsmith_abi::operations::Op;

use crate::analysis::counters::{self, Counter};
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::pointers::{escapes, origins};
use crate::analysis::unrolling::affordable;
use crate::llvm::{Hint, Module, Opcode, Place, Predicate, Value};

/// The largest array that is worth keeping in a thread's 255 registers, in bytes.
const LARGEST_ARRAY: u64 = 512;

/// Lets the optimiser move memory accesses past the marker.
pub(crate) fn prepare(module: &Module) {
    if let Some(marker) = module.function_for(Op::Unroll) {
        marker.touch_no_visible_memory();
        marker.add_attribute(Place::Function, "willreturn");
    }
}

pub(crate) fn run(module: &Module) {
    let marker = module.function_for(Op::Unroll);
    for function in module.definitions() {
        let (loops, instructions) = (Loops::new(function), function.instructions());
        let hint = |each: &Loop, hint| {
            let hints = [hint];
            each.latches
                .iter()
                .for_each(|it| module.context.set_loop_hints(it.terminator(), &hints));
        };
        let small = |slot: &&Value| {
            slot.is(Opcode::Alloca)
                && module.context.size_of(slot.allocated_type()) <= LARGEST_ARRAY
        };
        let arrays: Vec<Value> =
            instructions.iter().filter(small).copied().filter(|&slot| !escapes(slot)).collect();
        let addresses = instructions
            .iter()
            .filter(|address| !arrays.is_empty() && address.is(Opcode::GetElementPtr));
        let indexing: Vec<_> = addresses
            .filter(|&&address| origins(address).iter().any(|origin| arrays.contains(origin)))
            .collect();
        let indexes = |each: &&Loop| indexing.iter().any(|&&at| follows_counter(each, at, 6));
        for each in affordable(&loops, loops.all.iter().filter(indexes)) {
            hint(each, Hint::Fully);
        }
        for each in
            loops.all.iter().filter(|each| counters::all(&loops, each).any(shares_a_short_array))
        {
            hint(each, Hint::IfCheap);
        }
        for &call in instructions.iter().filter(|call| marker.is_some() && call.callee() == marker)
        {
            match (loops.innermost(call.block()), call.operand(0).as_int()) {
                (Some(each), Some(0)) => hint(each, Hint::Fully),
                (Some(each), Some(1)) => hint(each, Hint::Never),
                (Some(each), Some(count)) => hint(each, Hint::Times(count)),
                // The loop never goes round.
                _ => {}
            }
        }
    }
    module.calls_of(Op::Unroll).into_iter().for_each(Value::erase);
}

/// Whether a counter goes from a thread's rank to a constant in a few constant steps. LLVM knows only
/// a limit on such a loop's trips, and unrolls it only if asked. Then its loads can overlap.
fn shares_a_short_array(counter: Counter) -> bool {
    let end = counter
        .limit
        .filter(|limit| limit.predicate == Predicate::Ult)
        .and_then(|limit| limit.bound.as_int());
    end.zip(counter.step.as_int())
        .is_some_and(|(end, step)| step >= 32 && end / step <= 8 && !counter.start.is_constant())
}

/// Whether `value` is computed from one of the loop's phis, without going through memory.
fn follows_counter(each: &Loop, value: Value, depth: u32) -> bool {
    match value.opcode().filter(|_| each.defines(value) && depth > 0) {
        Some(Opcode::Phi) => value.block() == each.header,
        Some(Opcode::Load | Opcode::Call) | None => false,
        Some(_) => {
            value.operands().into_iter().any(|operand| follows_counter(each, operand, depth - 1))
        }
    }
}

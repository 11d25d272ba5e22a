//! Without this, a loop over `a..=b` has no counter that LLVM or a proof can follow, so it keeps its bounds
//! checks and is not unrolled. `core` stops the counter at `b`, in case that is the type's greatest value,
//! and sets a flag instead.
//!
//! Where nothing reads the counter after the loop, it can as well step past `b`. The loop's own test then
//! ends it, and the flag is needed only if the step wraps. A fitted entry rules that out.

use crate::analysis::conditions::{either, without_not};
use crate::analysis::counters::{negated, swapped};
use crate::analysis::loops::{Loop, Loops};
use crate::llvm::{Block, Builder, Module, Opcode, Predicate, Value};

/// Marks the test of whether a range ends at its type's last value.
const ENDS_AT_LIMIT: &str = "warpsmith.ends_at_limit";

pub(crate) fn run(module: &Module) {
    for function in module.definitions() {
        let loops = Loops::new(function);
        for each in &loops.all {
            let &[latch] = &each.latches[..] else { continue };
            for test in loops.dominators(latch).take_while(|it| each.blocks.contains(it)) {
                rewrite(module, &loops, each, test);
            }
        }
    }
}

/// Whether this is a test that [`run`] has left, which is false in any ordinary launch.
pub(crate) fn is_end_test(instruction: Value) -> bool {
    instruction.is(Opcode::ICmp) && instruction.has_tag(ENDS_AT_LIMIT)
}

/// Rewrites the range whose flag and counter are tested at the end of the block `test`, if there is one.
fn rewrite(module: &Module, loops: &Loops, each: &Loop, test: Block) -> Option<()> {
    let (&[yes, no], latch) = (&test.successors()[..], each.latches[0]) else { return None };
    let (body, leaves_if) = if each.blocks.contains(&yes) { (yes, false) } else { (no, true) };
    let is_exit = !each.blocks.contains(if leaves_if { &yes } else { &no });
    let [first, second] = either(test.flag().filter(|_| is_exit)?, leaves_if)?;
    let ((flag, is_done), past) =
        if first.0.is(Opcode::Phi) { (first, second) } else { (second, first) };
    let is_own_phi = |it: Value| it.is(Opcode::Phi) && it.block() == each.header;
    let (predicate, counter, end) = match comparison(past)? {
        (predicate, left, right) if is_own_phi(left) => (predicate, left, right),
        (predicate, left, right) => (swapped(predicate), right, left),
    };
    if !is_own_phi(flag)
        || !is_own_phi(counter)
        || each.defines(end)
        || loops.only_predecessor(body) != Some(test)
    {
        return None;
    }
    let bits = counter.ty().int_bits().filter(|bits| (2..=64).contains(bits))?;
    let (at_end, step, last) = match predicate {
        Predicate::Ugt => (Predicate::Uge, 1, u64::MAX >> (64 - bits)),
        Predicate::Sgt => (Predicate::Sge, 1, u64::MAX >> (65 - bits)),
        Predicate::Ult => (Predicate::Ule, -1, 0),
        Predicate::Slt => (Predicate::Sle, -1, 1 << (bits - 1)),
        _ => return None,
    };
    // In the body the counter is not past the end, so it is at least there just when it equals it.
    let says_at_end = |condition: (Value, bool)| {
        comparison(condition).is_some_and(|it| {
            [at_end, Predicate::Eq]
                .iter()
                .any(|&is| it == (is, counter, end) || it == (swapped(is), end, counter))
        })
    };
    let place = |phi: Value| phi.incoming().iter().position(|it| it.1 == latch);
    let (flag_place, counter_place) = (place(flag)?, place(counter)?);
    let finished = flag.operand(flag_place);
    if !says_at_end((finished, is_done))
        || step_before_end(counter.operand(counter_place), counter, &says_at_end) != Some(step)
        || ![flag, counter].into_iter().all(|it| is_read_only_in(loops, it, test, body, 4))
    {
        return None;
    }

    let builder = Builder::before(module.context, latch.terminator());
    let next = builder.binary(
        Opcode::Add,
        counter,
        counter.ty().constant(step.cast_unsigned() & u64::MAX >> (64 - bits)),
    );
    counter.set_operand(counter_place, next);
    let wraps = builder.compare(Predicate::Eq, end, end.ty().constant(last));
    if wraps.is_instruction() {
        wraps.set_tag(ENDS_AT_LIMIT);
    }
    flag.set_operand(
        flag_place,
        builder.select(wraps, finished, flag.ty().constant((!is_done).into())),
    );
    Some(())
}

fn comparison(condition: (Value, bool)) -> Option<(Predicate, Value, Value)> {
    let (test, outcome) = Some(without_not(condition)).filter(|it| it.0.is(Opcode::ICmp))?;
    Some((
        if outcome { test.predicate() } else { negated(test.predicate()) },
        test.operand(0),
        test.operand(1),
    ))
}

/// How much more than the `counter` its `next` value is, before the end. At the end it does not matter.
fn step_before_end(
    next: Value,
    counter: Value,
    says_at_end: &dyn Fn((Value, bool)) -> bool,
) -> Option<i64> {
    let amount = |it: Value| match it.opcode() {
        Some(Opcode::ZExt | Opcode::SExt) if it.operand(0).ty().int_bits() == Some(1) => {
            says_at_end((it.operand(0), false)).then(|| if it.is(Opcode::ZExt) { 1 } else { -1 })
        }
        _ => it.as_signed(),
    };
    match (next.opcode()?, &next.operands()[..]) {
        (Opcode::Select, &[test, _, moved]) if says_at_end((test, true)) => {
            step_before_end(moved, counter, says_at_end)
        }
        (Opcode::Select, &[test, moved, _]) if says_at_end((test, false)) => {
            step_before_end(moved, counter, says_at_end)
        }
        (Opcode::Add, &[left, right] | &[right, left]) if left == counter => amount(right),
        (Opcode::Sub, &[left, right]) if left == counter => amount(right)?.checked_neg(),
        _ => None,
    }
}

/// Whether `value` matters only to the branch that ends `test`, and in the blocks that follow `body`.
fn is_read_only_in(loops: &Loops, value: Value, test: Block, body: Block, depth: u32) -> bool {
    use Opcode::{Add, And, ICmp, Or, Phi, SExt, Select, Sub, Xor, ZExt};
    value.users().into_iter().all(|user| match user.opcode() {
        Some(Phi) => user.incoming().iter().all(|it| it.0 != value || loops.dominates(body, it.1)),
        _ if loops.dominates(body, user.block()) || user == test.terminator() => true,
        Some(Add | And | ICmp | Or | SExt | Select | Sub | Xor | ZExt) => {
            depth > 0 && is_read_only_in(loops, user, test, body, depth - 1)
        }
        _ => false,
    })
}

//! Without this, a loop over a shared array keeps both an offset and a pointer: LLVM moves the first
//! element's address out of the loop, and carries each later one round from the trip before. That costs a
//! register, and a few instructions in each trip.

use crate::llvm::{Builder, Module, Opcode, Value};

pub(crate) fn run(module: &Module) {
    for phi in module.instructions() {
        if phi.is(Opcode::Phi) && phi.ty().is_pointer() {
            replace(module, phi);
        }
    }
}

/// Finds a `pointer` that is `start`, and later `start + next`, beside a counter that is 0 and later `next`.
fn replace(module: &Module, pointer: Value) -> Option<()> {
    let [first, second] = pointer.incoming()[..] else { return None };
    let is_offset = |[start, later]: &[(Value, _); 2]| {
        later.0.is_instruction()
            && later.0.is(Opcode::GetElementPtr)
            && later.0.operand(0) == start.0
    };
    let [(start, entry), (address, latch)] =
        [[first, second], [second, first]].into_iter().find(is_offset)?;
    let (index, _) = module.context.single_index(address).filter(|_| start.is_constant())?;
    let next = Some(index).filter(|it| it.is_instruction() && it.is(Opcode::ZExt))?.operand(0);
    let counter = pointer.block().phis().into_iter().find(|it| {
        it.incoming().contains(&(next.ty().zero(), entry)) && it.incoming().contains(&(next, latch))
    })?;
    let builder = Builder::before(module.context, pointer.block().first_after_phis());
    let (wide, own) = (builder.copy_of(index), builder.copy_of(address));
    wide.set_operand(0, counter);
    own.set_operand(1, wide);
    pointer.replace(own);
    Some(())
}

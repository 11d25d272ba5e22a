//! Without this, cells and atomics would use generic addresses: LLVM works out the address space of
//! loads and stores, but not of assembly. A generic atomic on shared memory is several times slower.

use crate::analysis::pointers::origins;
use crate::llvm::{Builder, Module, Opcode, Value, space};
use crate::operations::{SPACE, TEXT_FOR_SPACE};

pub(crate) fn run(module: &Module) {
    for call in module.instructions().into_iter().filter(|it| it.is(Opcode::Call)) {
        let Some(text) = call.call_option(TEXT_FOR_SPACE) else { continue };
        let mut inputs = call.arguments();
        let Some(space) = only_space(call, inputs[0]) else { continue };
        let text = text.replace(SPACE, if space == space::SHARED { ".shared" } else { ".global" });
        let builder = Builder::before(module.context, call);
        inputs[0] =
            builder.cast(Opcode::AddrSpaceCast, inputs[0], module.context.pointer_in(space));
        call.replace(builder.edited_assembly(call, &text, &inputs));
    }
}

/// The address space that `pointer` is sure to be in.
fn only_space(call: Value, pointer: Value) -> Option<u32> {
    let mut spaces = origins(pointer).into_iter().map(|origin| space_of(call, origin));
    let first = spaces.next()?;
    first.filter(|_| spaces.all(|other| other == first))
}

fn space_of(call: Value, origin: Value) -> Option<u32> {
    match origin.ty().space() {
        space @ (space::SHARED | space::GLOBAL) => origin.is_variable().then_some(space),
        // A parameter that is passed by value is marked read-only.
        0 if origin.is_param()
            && call.function().is_kernel()
            && !call.function().is_read_only_param(origin) =>
        {
            Some(space::GLOBAL)
        }
        _ => None,
    }
}

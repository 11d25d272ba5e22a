//! Without this, a panic could not say which element its thread was working on.
//!
//! Each thread has a word of shared memory, which the function that writes the record copies. To store every
//! element's index there would slow the passing path. So the index stays in a register, or is not worked out
//! at all, until just before a call that can panic.

use warpsmith_abi::operations::{Op, Position};
use warpsmith_manifest::record;

use super::panicking;
use crate::kernel::Kernel;
use crate::llvm::{Builder, Module, Opcode, Place, Value};
use crate::{Error, operations, shared_arrays};

const ARRAY: &str = "panic_element";

/// Has panics copy the thread's word, if any of the module's code names an element.
pub(crate) fn prepare(module: &Module, kernel: &Kernel) {
    let (context, copies) = (module.context, module.calls("panic.put_element"));
    let marker = module.function_for(Op::SetElement).filter(|it| !it.users().is_empty());
    if let Some(marker) = marker {
        marker.touch_no_visible_memory();
        marker.add_attribute(Place::Function, "willreturn");
    }
    if marker.is_some() && !copies.is_empty() {
        let threads = kernel.block.map_or(1024, |shape| shape.iter().product());
        let array = shared_arrays::add_static(module, ARRAY, 8 * u64::from(threads), 8);
        for &copy in &copies {
            let builder = Builder::before(context, copy);
            let ordinal = builder.load(context.int(64), own_word(module, &builder, array));
            builder.store(ordinal, builder.offset(copy.operand(0), record::ELEMENT as u64));
        }
    }
    copies.into_iter().for_each(Value::erase);
}

/// Replaces the markers with stores to the thread's word.
pub(crate) fn store(module: &Module) -> Result<(), Error> {
    let (context, markers) = (module.context, module.calls_of(Op::SetElement));
    let is_ours = |&it: &Value| shared_arrays::static_name(it).is_some_and(|name| name == ARRAY);
    let Some(array) = module.variables().into_iter().find(is_ours) else {
        let functions: Vec<_> = markers.iter().map(|marker| marker.function()).collect();
        markers.into_iter().for_each(Value::erase);
        let mut marked = module.definitions().into_iter().filter(|it| functions.contains(it));
        return marked.try_for_each(|function| module.run_on(Some(function), "adce"));
    };
    // A register does not outlast a function that was not inlined, so then each marker is a store.
    let is_lazy = markers.iter().all(|marker| marker.function().is_kernel());
    for &marker in markers.iter().filter(|_| !is_lazy) {
        let builder = Builder::before(context, marker);
        builder.store(marker.operand(0), own_word(module, &builder, array));
        marker.erase();
    }
    let (panicking, long) = (panicking(module), context.int(64));
    for kernel in module.definitions().into_iter().filter(|it| it.is_kernel()) {
        let code = kernel.instructions();
        let start = Builder::before(context, code[0]);
        if !is_lazy {
            start.store(long.zero(), own_word(module, &start, array));
            continue;
        }
        let current = start.alloca(long, 8);
        start.store(long.zero(), current);
        for call in code.into_iter().filter(|it| it.is(Opcode::Call)) {
            let builder = Builder::before(context, call);
            if operations::is(call, Op::SetElement) {
                builder.store(call.operand(0), current);
                call.erase();
            } else if call.is_indirect_call()
                || call.callee().is_some_and(|it| panicking.contains(&it))
            {
                builder.store(builder.load(long, current), own_word(module, &builder, array));
            }
        }
        module.run_on(Some(kernel), "mem2reg,adce")?;
    }
    Ok(())
}

fn own_word(module: &Module, builder: &Builder, array: Value) -> Value {
    let word = module.context.int(32);
    let read = |position| {
        builder.call(module.declare_for(operations::reading(position), word.function(&[])), &[])
    };
    let rank = [2, 1, 0].into_iter().fold(word.zero(), |outer, axis| {
        let before = builder.binary(Opcode::Mul, outer, read(Position::BlockShape(axis)));
        builder.binary(Opcode::Add, before, read(Position::ThreadIndex(axis)))
    });
    let bytes = builder.binary(Opcode::Shl, rank, word.constant(3));
    builder.moved(array, builder.cast(Opcode::ZExt, bytes, module.context.int(64)))
}

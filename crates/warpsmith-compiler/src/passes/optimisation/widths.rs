//! Without this, arithmetic on numbers that came from 32 bits is done in 64, at twice the cost:
//! LLVM narrows it only where that frees an extension, since to it both widths cost the same.

use std::collections::HashMap;

use crate::llvm::{Builder, Module, Opcode, Type, Value};

const MOST: u64 = u32::MAX as u64;

pub(crate) fn run(module: &Module) {
    let (context, word) = (module.context, module.context.int(32));
    // The greatest value of each extension that is made here.
    let mut limits = HashMap::new();
    for wide in module.instructions() {
        let [left, right] = wide.operands()[..] else { continue };
        if wide.is(Opcode::GetElementPtr) {
            // This may erase `left`.
            join_offsets(module, wide, &limits);
            continue;
        }
        let (Some(a), Some(b)) = (limit(left, &limits), limit(right, &limits)) else { continue };
        let builder = Builder::before(context, wide);
        let low = |value| low(&builder, value, word);
        if wide.is(Opcode::ICmp) && !wide.predicate().is_signed() {
            wide.replace(builder.compare(wide.predicate(), low(left), low(right)));
        } else if let Some((opcode, most)) = result(wide, a, b).filter(|&(_, most)| most <= MOST) {
            let narrow = builder.binary(opcode, low(left), low(right));
            if matches!(opcode, Opcode::Add | Opcode::Sub) {
                narrow.forbid_wrapping(false, true);
            }
            let extended = builder.cast(Opcode::ZExt, narrow, wide.ty());
            limits.insert(extended, most);
            wide.replace(extended);
        }
    }
}

/// Makes `(p + a) + b` into `p + (a + b)`, which takes one wide step and not two.
fn join_offsets(module: &Module, outer: Value, limits: &HashMap<Value, u64>) {
    let (inner, word) = (outer.operand(0), module.context.int(32));
    let is_private = inner.is_instruction()
        && inner.is(Opcode::GetElementPtr)
        && inner.block() == outer.block()
        && inner.users().len() == 1
        && inner.operands().len() == 2
        && inner.indexed_type() == outer.indexed_type();
    let Some(indices) = is_private.then(|| [inner.operand(1), outer.operand(1)]) else { return };
    if let [Some(a), Some(b)] = indices.map(|it| limit(it, limits).filter(|_| !it.is_constant()))
        && a + b <= MOST
        && inner.offset_promises() == outer.offset_promises()
    {
        let builder = Builder::before(module.context, outer);
        let [a, b] = indices.map(|index| low(&builder, index, word));
        let sum = builder.binary(Opcode::Add, a, b);
        sum.forbid_wrapping(false, true);
        outer.set_operand(0, inner.operand(0));
        outer.set_operand(1, builder.cast(Opcode::ZExt, sum, indices[0].ty()));
        inner.erase();
    }
}

/// A value that has a [`limit`], as a `word`.
fn low(builder: &Builder, value: Value, word: Type) -> Value {
    match value.is(Opcode::ZExt) {
        true => builder.cast(Opcode::ZExt, value.operand(0), word),
        false => builder.cast(Opcode::Trunc, value, word),
    }
}

/// The most that a 64-bit value can be, if it is a constant or an extension that fits in 32 bits.
fn limit(value: Value, limits: &HashMap<Value, u64>) -> Option<u64> {
    let extended = || {
        let bits = value.is(Opcode::ZExt).then(|| value.operand(0).ty().int_bits())??;
        (bits <= 32).then(|| u64::MAX.unbounded_shr(64 - bits + u32::from(value.is_non_negative())))
    };
    (value.ty().int_bits() == Some(64))
        .then(|| value.as_int().or_else(|| limits.get(&value).copied()).or_else(extended))?
        .filter(|&most| most <= MOST)
}

/// An operation whose low bits need only those of its operands, and the most that it can give.
fn result(wide: Value, a: u64, b: u64) -> Option<(Opcode, u64)> {
    let opcode = wide.opcode()?;
    let constant = wide.operand(1).as_int();
    let any_bits = u64::MAX.unbounded_shr((a | b).leading_zeros());
    let most = match opcode {
        Opcode::And => a.min(b),
        Opcode::Xor => any_bits,
        Opcode::LShr => a >> constant.filter(|&by| by < 32)?,
        Opcode::UDiv | Opcode::URem => a,
        Opcode::Sub if wide.never_wraps_unsigned() => a,
        Opcode::Add => a + b,
        // As a sum, of which the back end folds a constant term into an address.
        Opcode::Or if wide.is_disjoint() => return Some((Opcode::Add, any_bits)),
        _ => return None,
    };
    Some((opcode, most))
}

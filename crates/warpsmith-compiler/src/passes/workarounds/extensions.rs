//! Without this, an index that wraps before it is widened reads the wrong element. Several passes of
//! LLVM's back end look through an extension to compare or split addresses, and get the narrow
//! arithmetic wrong: they take `p[x - 64]` and `p[x - 32]` for the same element, or `p[i + 1]` for the
//! one after `p[i]` when the sum overflows.
//!
//! So the back end gets to see no narrow arithmetic that may wrap, whether as signed or as unsigned.
//! It needs to see the rest, such as all that `fit` has proved, to step addresses through a loop. An
//! index's constant term is taken out here first, so that neighbouring accesses share an address.

use std::collections::{HashMap, HashSet};

use crate::analysis::checks::panics;
use crate::llvm::{Builder, Module, Opcode, Value};
use crate::passes::optimisation::streams;
use crate::{Error, operations};

/// How many sums deep to look for a constant term.
const DEPTH: u32 = 6;

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    for extension in extensions(module).filter(|&it| is_index(it, DEPTH)) {
        split_constant(module, extension);
    }
    extensions(module).for_each(|extension| share_sign(module, extension));
    // Neighbours must have the same value under their extensions before it is hidden.
    module.run("function(early-cse,dce)")?;
    extensions(module).for_each(|extension| copy_to_users(module, extension));
    let (mut seen, mut stack) = (HashSet::new(), Vec::from_iter(extensions(module)));
    let mut copies = HashMap::new();
    while let Some(user) = stack.pop() {
        for (narrow, index) in user.operands().into_iter().zip(0..) {
            if is_exact(narrow) {
                stack.extend(seen.insert(narrow).then_some(narrow));
            } else if may_wrap(narrow) {
                user.set_operand(
                    index,
                    *copies.entry(narrow).or_insert_with(|| hidden(module, narrow)),
                );
            }
        }
    }
    Ok(())
}

/// Gives each other block that indexes with an `extension` its own. The back end works a block at a time,
/// and would multiply a 64-bit number there. A panic gets its own too, which then costs nothing until it runs.
fn copy_to_users(module: &Module, extension: Value) {
    for user in extension.users() {
        let is_first_index = user.is(Opcode::GetElementPtr) && user.operands().len() == 2;
        if (is_first_index || panics(user.block()))
            && !user.is(Opcode::Phi)
            && user.block() != extension.block()
        {
            user.replace_operand(
                extension,
                Builder::before(module.context, user).copy_of(extension),
            );
        }
    }
}

/// Whether every reading of `value` is the same function of the same reading of its operands.
fn is_exact(value: Value) -> bool {
    let is_natural = |operand: &Value| operand.as_signed().is_none_or(|it| it >= 0);
    value.is_instruction()
        && value.ty().int_bits() == Some(32)
        && value.operands().iter().all(is_natural)
        && match value.opcode() {
            Some(Opcode::Add | Opcode::Mul | Opcode::Shl) => {
                value.never_wraps_signed() && value.never_wraps_unsigned()
            }
            Some(Opcode::Or) => value.is_disjoint(),
            // Other loops mostly make too few trips to repay the setting up of a counter for each address.
            opcode => {
                opcode == Some(Opcode::Phi) && value.block().terminator().has_tag(streams::EXIT)
            }
        }
}

/// Whether the back end may look into `value`, and misread it.
fn may_wrap(value: Value) -> bool {
    value.is_instruction() && !value.is(Opcode::Load) && operations::position(value).is_none()
}

/// The extensions to the width of an address.
fn extensions(module: &Module) -> impl Iterator<Item = Value> {
    module
        .instructions()
        .into_iter()
        .filter(|it| (it.is(Opcode::ZExt) || it.is(Opcode::SExt)) && it.ty().int_bits() == Some(64))
}

/// A copy of `value` that no pass on IR can see through, and that costs no instruction.
///
/// `llvm.expect` lasts until instructions are selected. A `freeze` would not do, since it is removed
/// as soon as its operand is known to be defined.
pub(crate) fn hidden(module: &Module, value: Value) -> Value {
    let (ty, bits) = (value.ty(), value.ty().int_bits().unwrap_or_default());
    let expect = module.declare(&format!("llvm.expect.i{bits}"), ty.function(&[ty, ty]));
    Builder::behind(module.context, value).call(expect, &[value, ty.zero()])
}

/// Whether `value` is a term of some address.
fn is_index(value: Value, depth: u32) -> bool {
    value.users().into_iter().any(|user| match user.opcode() {
        Some(Opcode::GetElementPtr) => true,
        Some(Opcode::Add | Opcode::Or) => depth > 0 && is_index(user, depth - 1),
        _ => false,
    })
}

/// Makes `extend(x + 5)` into `extend(x) + 5`, if the two are equal.
fn split_constant(module: &Module, extension: Value) {
    let builder = Builder::before(module.context, extension);
    let (narrow, is_unsigned) = (extension.operand(0), extension.is(Opcode::ZExt));
    let unsigned = is_unsigned.then(|| unsigned_parts(&builder, narrow, DEPTH)).flatten();
    // The two extensions agree on a number that is not negative, such as a counter that goes down.
    let signed = || signed_parts(narrow).filter(|_| !is_unsigned || extension.is_non_negative());
    let opcode = if unsigned.is_some() { Opcode::ZExt } else { Opcode::SExt };
    if let Some((rest, constant)) = unsigned.or_else(signed) {
        let wide = builder.cast(opcode, rest, extension.ty());
        let sum = builder.binary(Opcode::Add, wide, wide.ty().constant(constant));
        sum.forbid_wrapping(true, opcode == Opcode::ZExt);
        extension.replace(sum);
    }
}

/// Extends a number that is not negative by its sign, if a neighbouring index does. The two then share an address.
fn share_sign(module: &Module, extension: Value) {
    let narrow = extension.operand(0);
    if extension.is(Opcode::ZExt)
        && extension.is_non_negative()
        && narrow.is_instruction()
        && narrow.users().iter().any(|it| it.is(Opcode::SExt) && it.block() == extension.block())
    {
        let builder = Builder::before(module.context, extension);
        extension.replace(builder.cast(Opcode::SExt, narrow, extension.ty()));
    }
}

/// An unsigned sum less a constant term, and that term. If the whole does not wrap, no part does.
fn unsigned_parts(builder: &Builder, sum: Value, depth: u32) -> Option<(Value, u64)> {
    let [left, right] = terms(sum, Value::never_wraps_unsigned).filter(|_| depth > 0)?;
    if let Some(constant) = right.as_int() {
        let (rest, more) = unsigned_parts(builder, left, depth - 1).unwrap_or((left, 0));
        return Some((rest, constant.wrapping_add(more)));
    }
    let parts = [left, right].map(|term| unsigned_parts(builder, term, depth - 1));
    let [(left, first), (right, second)] = match parts {
        [None, None] => return None,
        [first, second] => [first.unwrap_or((left, 0)), second.unwrap_or((right, 0))],
    };
    let rest = builder.binary(Opcode::Add, left, right);
    rest.forbid_wrapping(false, true);
    Some((rest, first.wrapping_add(second)))
}

/// As [`unsigned_parts`], but only for the last term: other parts of a signed sum can overflow.
fn signed_parts(sum: Value) -> Option<(Value, u64)> {
    let [rest, constant] = terms(sum, Value::never_wraps_signed)?;
    Some((rest, constant.as_signed()?.cast_unsigned()))
}

/// The operands of an addition that `never_wraps`.
fn terms(sum: Value, never_wraps: fn(Value) -> bool) -> Option<[Value; 2]> {
    let is_exact = match sum.opcode().filter(|_| sum.is_instruction())? {
        Opcode::Add => never_wraps(sum),
        Opcode::Or => sum.is_disjoint(),
        _ => false,
    };
    is_exact.then(|| [sum.operand(0), sum.operand(1)])
}

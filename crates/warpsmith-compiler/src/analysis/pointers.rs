//! Where pointers come from.

use std::collections::HashSet;

use crate::llvm::{Opcode, Place, Value};

/// Where a plain load or store goes. `None` for any other instruction.
pub(crate) fn address(access: Value) -> Option<Value> {
    let index = [Opcode::Load, Opcode::Store].into_iter().position(|it| access.is(it))?;
    access.is_plain_access().then(|| access.operand(index))
}

/// What a load gives, or a store writes.
pub(crate) fn accessed(access: Value) -> Value {
    if access.is(Opcode::Load) { access } else { access.operand(0) }
}

/// The values that `pointer` may be an offset from.
pub(crate) fn origins(pointer: Value) -> Vec<Value> {
    let (mut seen, mut stack, mut found) = (HashSet::from([pointer]), vec![pointer], Vec::new());
    while let Some(value) = stack.pop() {
        let sources = match value.opcode() {
            Some(Opcode::GetElementPtr | Opcode::AddrSpaceCast | Opcode::Freeze) => {
                vec![value.operand(0)]
            }
            Some(Opcode::Select) => value.operands().split_off(1),
            Some(Opcode::Phi) => value.operands(),
            _ => {
                found.push(value);
                continue;
            }
        };
        stack.extend(sources.into_iter().filter(|&source| seen.insert(source)));
    }
    found
}

/// Whether a stack slot may be written other than by the stores and copies that name it.
pub(crate) fn escapes(slot: Value) -> bool {
    let (mut seen, mut stack) = (HashSet::from([slot]), vec![slot]);
    while let Some(pointer) = stack.pop() {
        for user in pointer.users() {
            match user.opcode() {
                Some(Opcode::GetElementPtr | Opcode::Freeze | Opcode::Select | Opcode::Phi) => {
                    stack.extend(seen.insert(user).then_some(user));
                }
                Some(Opcode::Load | Opcode::ICmp) => {}
                // Iterators subtract their ends, and safe code cannot write through an integer.
                Some(Opcode::PtrToInt) if user.users().iter().all(|user| user.is(Opcode::Sub)) => {}
                Some(Opcode::Store) if user.operand(0) != pointer => {}
                Some(Opcode::Call)
                    if user.callee().is_some_and(Value::is_intrinsic)
                        || only_reads(user, pointer) => {}
                _ => return true,
            }
        }
    }
    false
}

/// Whether nothing is written through `pointer`, and no copy of it is kept.
pub(super) fn is_only_read(pointer: Value) -> bool {
    pointer.users().into_iter().all(|user| match user.opcode() {
        Some(Opcode::GetElementPtr) => is_only_read(user),
        Some(Opcode::Load) => user.is_plain_access(),
        Some(Opcode::Call) => user.callee().is_some() && only_reads(user, pointer),
        _ => false,
    })
}

/// rustc marks a `&T` without interior mutability `readonly`, and no copy of it can ever write.
pub(super) fn only_reads(call: Value, pointer: Value) -> bool {
    let mut places =
        call.arguments().into_iter().enumerate().filter(|&(_, argument)| argument == pointer);
    places.all(|(index, _)| call.has_attribute(Place::Param(index), "readonly"))
}

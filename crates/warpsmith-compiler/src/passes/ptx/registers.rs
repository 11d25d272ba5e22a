//! Names and types for the registers that the workarounds add.

use warpsmith_ptx::Type::{self, *};
use warpsmith_ptx::{Instruction, Literal, Operand};

/// `name`, for a temporary register in a block that uses the operands of `instruction`. If the user's
/// assembly has given one of those the same name, the temporary would hide it, and gets `reserved`.
pub(super) fn temporary(
    instruction: &Instruction<'_>,
    [name, reserved]: [&'static str; 2],
) -> &'static str {
    let mut used = Vec::new();
    instruction
        .guard
        .iter()
        .chain(&instruction.operands)
        .for_each(|it| it.collect_names(&mut used));
    if used.contains(&name) { reserved } else { name }
}

/// The untyped and the unsigned type that are as wide as `ty`, if it has 8 to 64 bits.
pub(super) fn same_width(ty: Type) -> Option<(Type, Type)> {
    [(B8, U8), (B16, U16), (B32, U32), (B64, U64)].into_iter().find(|it| it.0.bits() == ty.bits())
}

pub(super) fn is_integer(ty: Type) -> bool {
    matches!(ty, U8 | U16 | U32 | U64 | S8 | S16 | S32 | S64)
}

/// Whether an instruction that takes integers accepts a register of type `ty`.
pub(super) fn can_hold_integer(ty: Type) -> bool {
    is_integer(ty) || matches!(ty, B8 | B16 | B32 | B64)
}

pub(super) fn integer(value: i64) -> Operand<'static> {
    Operand::Literal(Literal::Int(value))
}

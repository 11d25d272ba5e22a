//! Takes apart the conditions of branches.

use crate::llvm::{Opcode, Value};

/// Two conditions, each with an outcome, of which one holds just when `condition` has its `outcome`.
pub(crate) fn either(condition: Value, outcome: bool) -> Option<[(Value, bool); 2]> {
    let parts = match (condition.opcode()?, &condition.operands()[..], outcome) {
        (Opcode::Or, &[left, right], true) | (Opcode::And, &[left, right], false) => [left, right],
        (Opcode::Select, &[left, fixed, right], true)
        | (Opcode::Select, &[left, right, fixed], false)
            if fixed.as_int() == Some(outcome.into()) =>
        {
            [left, right]
        }
        _ => return None,
    };
    Some(parts.map(|part| without_not((part, outcome))))
}

/// A condition and an outcome that say the same, without a `!` around the condition.
pub(crate) fn without_not((condition, outcome): (Value, bool)) -> (Value, bool) {
    match condition.is(Opcode::Xor) && condition.operand(1).as_int() == Some(1) {
        true => (condition.operand(0), !outcome),
        false => (condition, outcome),
    }
}

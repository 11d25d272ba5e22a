//! Without this, storing `(x + y).to_bits() as u16`, or an `f64` in a packed struct, stores another
//! number on a GPU. A store should drop the top of a wider register; but if float arithmetic filled
//! the register, `ptxas` converts the float to an integer.

use warpsmith_ptx::tree::{Node, Scope, Tree};
use warpsmith_ptx::{Instruction, Operand, Type};

use super::registers::{can_hold_integer, same_width, temporary};

pub(crate) fn run(module: &mut Tree<'_>) {
    for function in module.definitions_mut() {
        function.rewrite(rewrite);
    }
}

/// The type that `store` writes and the type of its register, if it drops the top of that register.
pub(super) fn narrowing(store: &Instruction<'_>, scope: &Scope<'_>) -> Option<(Type, Type)> {
    let ("st", [_, from]) = (store.opcode, &store.operands[..]) else { return None };
    let (stored, held) = (Type::from_name(store.modifiers.last()?)?, scope.register_type(from)?);
    (can_hold_integer(stored) && held.bits() > stored.bits()).then_some((stored, held))
}

fn rewrite<'a>(store: &Instruction<'a>, scope: &Scope<'a>) -> Option<Vec<Node<'a>>> {
    let (stored, held) = narrowing(store, scope)?;
    // No float arithmetic fills a register of 128 bits, so that is left as it is.
    let ((low_type, narrow), (bits_type, wide)) = (same_width(stored)?, same_width(held)?);
    let (address, from) = (&store.operands[0], &store.operands[1]);
    let narrow_and_store = |from| {
        let low = temporary(store, ["%low", "%__warpsmith_low"]);
        let cut = store.beside("cvt", &[narrow.name(), wide.name()], [Operand::Name(low), from]);
        let store = store.beside("st", &store.modifiers, [address.clone(), Operand::Name(low)]);
        Node::block(low_type, low, vec![cut.into(), store.into()])
    };
    if can_hold_integer(held) {
        return Some(vec![narrow_and_store(from.clone())]);
    }
    // The user's assembly can declare a register as a float, which `cvt` does not read as bits.
    let bits = temporary(store, ["%bits", "%__warpsmith_bits"]);
    let copy = store.beside("mov", &[bits_type.name()], [Operand::Name(bits), from.clone()]);
    let statements = vec![copy.into(), narrow_and_store(Operand::Name(bits))];
    Some(vec![Node::block(bits_type, bits, statements)])
}

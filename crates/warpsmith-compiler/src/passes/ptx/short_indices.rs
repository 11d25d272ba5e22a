//! Without this, `bytes[usize::from(x.wrapping_add(5))]` reads past the table when a `u16` wraps.
//! Where 8 or 16 bits are extended to 64 in one step, `ptxas` moves a constant term out of the sum
//! and into the address. It leaves the sum alone if the extension goes through 32 bits.

use warpsmith_ptx::tree::{Node, Tree};
use warpsmith_ptx::{Instruction, Operand, Type};

use super::registers::temporary;

pub(crate) fn run(module: &mut Tree<'_>) {
    for function in module.definitions_mut() {
        function.rewrite(|instruction, _| rewrite(instruction));
    }
}

fn rewrite<'a>(old: &Instruction<'a>) -> Option<Vec<Node<'a>>> {
    let ("cvt", &[long @ ("u64" | "s64"), short @ ("u8" | "u16")], [to, from]) =
        (old.opcode, &old.modifiers[..], &old.operands[..])
    else {
        return None;
    };
    let name = temporary(old, ["%word", "%__warpsmith_word"]);
    let first = old.beside("cvt", &["u32", short], [Operand::Name(name), from.clone()]);
    let second = old.beside("cvt", &[long, "u32"], [to.clone(), Operand::Name(name)]);
    Some(vec![Node::block(Type::B32, name, vec![first.into(), second.into()])])
}

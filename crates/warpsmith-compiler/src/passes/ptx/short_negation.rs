//! Without this, `i16::MIN.saturating_neg()` is wrong on a GPU. `ptxas` negates a 16-bit value in 32
//! bits and forgets to narrow it, so what follows sees +32768.

use warpsmith_ptx::tree::{Node, Tree};
use warpsmith_ptx::{Instruction, Literal, Operand};

use super::registers::integer;

pub(crate) fn run(module: &mut Tree<'_>) {
    for function in module.definitions_mut() {
        function.rewrite(|instruction, _| rewrite(instruction));
    }
}

fn rewrite<'a>(old: &Instruction<'a>) -> Option<Vec<Node<'a>>> {
    let ["s16"] = old.modifiers[..] else { return None };
    match (old.opcode, &old.operands[..]) {
        ("neg", [to, from]) | ("sub", [to, Operand::Literal(Literal::Int(0)), from]) => {
            let product =
                old.beside("mul", &["lo", "s16"], [to.clone(), from.clone(), integer(-1)]);
            Some(vec![product.into()])
        }
        ("abs", [to, _]) => {
            let mask = old.beside("and", &["b16"], [to.clone(), to.clone(), integer(-1)]);
            Some(vec![old.clone().into(), mask.into()])
        }
        _ => None,
    }
}

//! Without this, a negative `i8` argument that is cast to `u16` compares wrongly on a GPU. When
//! `ptxas` passes it in a register, it extends the sign to 32 bits, and takes the top 16 for zeros.

use warpsmith_ptx::Instruction;
use warpsmith_ptx::tree::{Node, Scope, Tree};

use super::flow::is_parameter_access;

pub(crate) fn run(module: &mut Tree<'_>) {
    for function in module.definitions_mut() {
        function.rewrite(rewrite);
    }
}

fn rewrite<'a>(old: &Instruction<'a>, scope: &Scope<'a>) -> Option<Vec<Node<'a>>> {
    let ("ld", [others @ .., "s8"], [to, _]) = (old.opcode, &old.modifiers[..], &old.operands[..])
    else {
        return None;
    };
    if !is_parameter_access(old) || scope.register_type(to)?.bits() != 16 {
        return None;
    }
    let load = old.beside("ld", &[others, &["b8"]].concat(), old.operands.clone());
    let extension = old.beside("cvt", &["s16", "s8"], [to.clone(), to.clone()]);
    Some(vec![load.into(), extension.into()])
}

//! Without this, `ptxas` rejects a static that holds an address below another static. LLVM writes
//! `generic(table)-12`, but in an initial value an offset can only be added: `generic(table)+-12`.

use warpsmith_ptx::Initializer;
use warpsmith_ptx::tree::{Kind, Tree};

pub(crate) fn run(module: &mut Tree<'_>) {
    for node in &mut module.nodes {
        if let Kind::Variables(variables) = node.kind()
            && variables.iter().filter_map(|it| it.initializer.as_ref()).any(has_negative_offset)
        {
            node.reprint_initializer();
        }
    }
}

fn has_negative_offset(value: &Initializer<'_>) -> bool {
    match value {
        Initializer::Address { offset, .. } => *offset < 0,
        Initializer::List(items) => items.iter().any(has_negative_offset),
        _ => false,
    }
}

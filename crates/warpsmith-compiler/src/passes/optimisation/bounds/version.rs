//! Copies a loop.

use std::collections::{HashMap, HashSet};

use crate::llvm::{Block, Builder, Context, Opcode, Value};

/// Makes `preheader` go to a copy of the loop unless `condition` holds.
///
/// The loop's values must reach the code after it only through phis in its exits.
pub(super) fn add_copy(
    context: Context,
    blocks: &[Block],
    header: Block,
    preheader: Block,
    condition: Value,
) {
    let function = header.terminator().function();
    let twins: HashMap<_, _> =
        blocks.iter().map(|&block| (block, context.append_block(function))).collect();
    let mut copies: HashMap<_, _> =
        twins.iter().map(|(block, twin)| (block.as_value(), twin.as_value())).collect();
    let originals: Vec<_> = blocks.iter().flat_map(|block| block.instructions()).collect();
    for &original in &originals {
        copies
            .insert(original, Builder::at_end(context, twins[&original.block()]).copy_of(original));
    }
    let mapped = |value: Value| copies.get(&value).copied().unwrap_or(value);
    for original in originals {
        if original.is(Opcode::Phi) {
            for (value, from) in original.incoming() {
                copies[&original]
                    .add_incoming(mapped(value), twins.get(&from).copied().unwrap_or(from));
            }
        } else {
            for (index, operand) in original.operands().into_iter().enumerate() {
                copies[&original].set_operand(index, mapped(operand));
            }
        }
    }

    let mut seen = HashSet::new();
    let exits = blocks
        .iter()
        .flat_map(|block| block.successors())
        .filter(|&exit| !twins.contains_key(&exit) && seen.insert(exit));
    for phi in
        exits.flat_map(|exit| exit.instructions().into_iter().take_while(|phi| phi.is(Opcode::Phi)))
    {
        for (value, from) in phi.incoming().into_iter().filter(|(_, from)| twins.contains_key(from))
        {
            phi.add_incoming(mapped(value), twins[&from]);
        }
    }
    let jump = preheader.terminator();
    Builder::before(context, jump).branch(condition, header, twins[&header]);
    jump.erase();
}

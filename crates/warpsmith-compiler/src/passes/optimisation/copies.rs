//! Copies of a loop.
//!
//! The loop must have one way in, and its values must reach the code after it only through phis in its
//! exits, as they do after LLVM's `loop-simplify` and `lcssa`.

use std::collections::{HashMap, HashSet};

use crate::analysis::loops::Loop;
use crate::llvm::{Block, Builder, Context, Opcode, Value};

/// Makes the way into the loop go to a copy of it unless `condition` holds.
pub(super) fn add_fallback(context: Context, each: &Loop, condition: Value) {
    let (twins, _) = copy(context, each);
    let jump = each.entries[0].terminator();
    Builder::before(context, jump).branch(condition, each.header, twins[&each.header]);
    jump.erase();
}

/// Puts copies of the loop's first `trips` before it, each with all of its exits.
pub(super) fn peel(context: Context, each: &Loop, trips: u64) {
    let (&[mut entry], &[latch]) = (&each.entries[..], &each.latches[..]) else { return };
    for _ in 0..trips {
        let (twins, copies) = copy(context, each);
        let from = |phi: Value, block| {
            phi.incoming().into_iter().find(|it| it.1 == block).expect("it is an edge").0
        };
        let phis = each.header.phis();
        // The phis are replaced one at a time, so each is given its new edge before any goes.
        for &phi in &phis {
            phi.add_incoming(from(copies[&phi], twins[&latch]), twins[&latch]);
        }
        for phi in phis {
            context.set_incoming(copies[&phi], &[(from(copies[&phi], entry), entry)]);
            let edges: Vec<_> = phi.incoming().into_iter().filter(|it| it.1 != entry).collect();
            context.set_incoming(phi, &edges);
        }
        entry.redirect(each.header, twins[&each.header]);
        entry = twins[&latch];
        entry.redirect(twins[&each.header], each.header);
        entry.terminator().remove_tag("llvm.loop");
        // What these say holds within one trip, so only one copy may say it.
        for instruction in each.blocks.iter().flat_map(|block| block.instructions()) {
            ["alias.scope", "noalias"].into_iter().for_each(|name| instruction.remove_tag(name));
        }
    }
}

/// Makes one trip of the loop out of `count` of its old ones, each with all of its exits.
pub(super) fn unroll(context: Context, each: &Loop, count: u64) {
    let (&[entry], &[latch]) = (&each.entries[..], &each.latches[..]) else { return };
    let way_in =
        entry.successors().iter().position(|&it| it == each.header).expect("it is an edge");
    peel(context, each, count - 1);
    let first = entry.successors()[way_in];
    for (copy, phi) in first.phis().into_iter().zip(each.header.phis()) {
        let (back, edges): (Vec<_>, Vec<_>) =
            phi.incoming().into_iter().partition(|it| it.1 == latch);
        copy.add_incoming(back[0].0, latch);
        context.set_incoming(phi, &edges);
    }
    latch.redirect(each.header, first);
}

/// Returns the copy of each block, and of each instruction. Nothing leads to them yet.
fn copy(context: Context, each: &Loop) -> (HashMap<Block, Block>, HashMap<Value, Value>) {
    let function = each.header.terminator().function();
    let blocks: Vec<_> =
        function.blocks().into_iter().filter(|it| each.blocks.contains(it)).collect();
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
    for phi in exits.flat_map(Block::phis) {
        for (value, from) in phi.incoming().into_iter().filter(|(_, from)| twins.contains_key(from))
        {
            phi.add_incoming(mapped(value), twins[&from]);
        }
    }
    (twins, copies)
}

//! Without this, the threads of a block could wait at different copies of one barrier.
//!
//! A generic function of a dependency arrives as the host's rustc has optimised it. That threads jumps:
//! `if c { d = true } barrier(); if d {…}` gets a barrier in each arm of the first branch. Such copies have
//! one place in the source, and no thread runs both in one trip. Each pair becomes one call again, after
//! which a flag sends each thread on as before.

use std::collections::{HashMap, HashSet};

use petgraph::graph::{DiGraph, NodeIndex};
use warpsmith_abi::operations::Op;

use crate::analysis::calls::CallGraph;
use crate::analysis::dominators::Dominators;
use crate::analysis::effects::{self, Effect};
use crate::llvm::{Block, Builder, Context, Module, Opcode, Value};
use crate::{Error, operations};

/// Marks the two calls that are being joined, while LLVM's passes run.
const PAIR: &str = "warpsmith.copy";

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    // Each call site of `Scratch` has memory of its own, which all threads must agree on.
    let is_single = |it: Value| {
        effects::of(it).is_some_and(Effect::is_convergent) || operations::is(it, Op::Scratch)
    };
    let holders = CallGraph::new(module).reaching(is_single);
    let matters = |call: Value| {
        is_single(call)
            || call.is_indirect_call()
            || call.callee().is_some_and(|it| holders.contains(&it))
    };
    for function in module.definitions().into_iter().filter(|it| holders.contains(it)) {
        while let Some(pair) = find_pair(function, matters) {
            for call in pair {
                call.set_tag(PAIR);
                module.context.split_after(call);
            }
            // No value then crosses from one block to another, so the blocks can be joined freely.
            module.run_on(Some(function), "reg2mem")?;
            let calls =
                Vec::from_iter(function.instructions().into_iter().filter(|it| it.has_tag(PAIR)));
            join(module.context, [calls[0], calls[1]]);
        }
    }
    Ok(())
}

fn find_pair(function: Value, matters: impl Fn(Value) -> bool) -> Option<[Value; 2]> {
    let (mut earlier, mut flow) = (HashMap::<_, Vec<Value>>::new(), None);
    for call in function.instructions().into_iter().filter(|&it| it.is(Opcode::Call) && matters(it))
    {
        let Some(place) = call.frames().next().filter(|it| it.location().is_some()) else {
            continue;
        };
        let target = call.called().filter(|_| !call.is_indirect_call());
        let others = earlier.entry((place, target)).or_default();
        let mut is_copy = |other: &&Value| {
            let types =
                |it: Value| Vec::from_iter(it.operands().into_iter().chain([it]).map(Value::ty));
            let is_same = match operations::is(call, Op::Scratch) {
                true => other.arguments() == call.arguments(),
                false => types(**other) == types(call),
            };
            is_same
                && flow
                    .get_or_insert_with(|| Flow::new(function))
                    .excludes(other.block(), call.block())
        };
        match others.iter().find(&mut is_copy) {
            Some(&other) => return Some([other, call]),
            None => others.push(call),
        }
    }
    None
}

struct Flow {
    graph: DiGraph<Block, ()>,
    nodes: HashMap<Block, NodeIndex>,
    dominators: Dominators,
}

impl Flow {
    fn new(function: Value) -> Self {
        let mut graph = DiGraph::new();
        let nodes: HashMap<_, _> =
            function.blocks().into_iter().map(|it| (it, graph.add_node(it))).collect();
        for block in function.blocks() {
            block
                .successors()
                .iter()
                .for_each(|next| _ = graph.add_edge(nodes[&block], nodes[next], ()));
        }
        Self { dominators: Dominators::new(&graph), graph, nodes }
    }

    /// Whether neither block leads to the other, except by way of the branch that chose between them.
    fn excludes(&self, first: Block, second: Block) -> bool {
        let [first, second] = [first, second].map(|block| self.nodes[&block]);
        let mut above = std::iter::successors(Some(first), |&it| self.dominators.parent(it));
        let Some(fork) = above.find(|&it| self.dominators.dominates(it, second)) else {
            return false;
        };
        let leads = |from: NodeIndex, to: NodeIndex| {
            let (mut seen, mut stack) = (HashSet::from([fork, from]), vec![from]);
            while let Some(node) = stack.pop() {
                stack.extend(self.graph.neighbors(node).filter(|&next| seen.insert(next)));
            }
            seen.contains(&to)
        };
        !leads(first, second) && !leads(second, first)
    }
}

fn join(context: Context, calls: [Value; 2]) {
    let (blocks, rests) = (calls.map(Value::block), calls.map(|call| context.split_after(call)));
    let joint = context.block_after(blocks[1]);
    let builder = Builder::at_end(context, joint);
    let either = |values: [Value; 2]| {
        let phi = builder.phi(values[0].ty());
        values.into_iter().zip(blocks).for_each(|(value, from)| phi.add_incoming(value, from));
        phi
    };
    let is_first = either([1, 0].map(|flag| context.int(1).constant(flag)));
    for (index, pair) in calls[0].operands().into_iter().zip(calls[1].operands()).enumerate() {
        if pair.0 != pair.1 {
            calls[0].set_operand(index, either(pair.into()));
        }
    }
    builder.take(calls[0]);
    builder.branch(is_first, rests[0], rests[1]);
    calls[0].remove_tag(PAIR);
    calls[1].replace(calls[0]);
    blocks.into_iter().zip(rests).for_each(|(block, rest)| block.redirect(rest, joint));
}

//! Finds the loops among the statements of a function's body.

use std::collections::{HashMap, HashSet};

use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, NodeIndex};
use warpsmith_ptx::Operand;
use warpsmith_ptx::tree::{Kind, Tree};

use crate::analysis::dominators::Dominators;

pub(super) struct Loops {
    /// For each statement, the basic block that it is in.
    blocks: Vec<NodeIndex>,
    /// For each block that is in a loop, the index of the label that starts the innermost.
    headers: HashMap<NodeIndex, usize>,
}

impl Loops {
    pub(super) fn new(body: &Tree<'_>) -> Self {
        let (graph, blocks) = control_flow(body);
        let dominators = Dominators::new(&graph);
        let mut all = HashMap::<_, HashSet<_>>::new();
        for edge in graph.raw_edges() {
            let (latch, header) = (edge.source(), edge.target());
            if dominators.dominates(header, latch) {
                let inside = all.entry(graph[header]).or_insert_with(|| [header].into());
                let mut pending = vec![latch];
                while let Some(block) = pending.pop() {
                    if inside.insert(block) {
                        pending.extend(graph.neighbors_directed(block, Incoming));
                    }
                }
            }
        }
        let mut all: Vec<_> = all.into_iter().collect();
        // An inner loop comes later, and overwrites those around it.
        all.sort_by_key(|(label, inside)| std::cmp::Reverse((inside.len(), *label)));
        let pairs = all.iter().flat_map(|(label, inside)| inside.iter().map(|&it| (it, *label)));
        Self { blocks, headers: pairs.collect() }
    }

    /// The index of the first statement of each basic block but the function's first.
    pub(super) fn block_starts(&self) -> impl DoubleEndedIterator<Item = usize> {
        (1..self.blocks.len()).filter(|&index| self.blocks[index] != self.blocks[index - 1])
    }

    /// The index of the label that starts the innermost loop around a statement.
    pub(super) fn header(&self, statement: usize) -> Option<usize> {
        self.headers.get(&self.blocks[statement]).copied()
    }
}

/// A node for each basic block, which holds the index of its first statement; and each statement's node.
fn control_flow(body: &Tree<'_>) -> (DiGraph<usize, ()>, Vec<NodeIndex>) {
    let (mut graph, mut labels, mut jumps) = (DiGraph::new(), HashMap::new(), Vec::new());
    let (mut current, mut blocks) = (graph.add_node(0), Vec::new());
    // LLVM lists the targets of an indirect branch just before it.
    let mut listed = Vec::new();
    for (index, node) in body.nodes.iter().enumerate() {
        let mut start_block = |from: Option<NodeIndex>, first| {
            let block = graph.add_node(first);
            graph.extend_with_edges(from.map(|from| (from, block)));
            block
        };
        if let Kind::Label(name) = node.kind() {
            current = start_block(Some(current), index);
            labels.insert(*name, current);
        }
        blocks.push(current);
        match node.kind() {
            Kind::Instruction(it) if matches!(it.opcode, "bra" | "brx" | "ret" | "exit") => {
                match it.operands[..] {
                    [Operand::Name(target)] => jumps.push((current, target)),
                    [_, _] => jumps.extend(listed.iter().map(|&target| (current, target))),
                    _ => {}
                }
                current = start_block(it.guard.is_some().then_some(current), index + 1);
            }
            Kind::Other if node.dotted_words().any(|word| word == "branchtargets") => {
                listed = node.names().collect()
            }
            _ => {}
        }
    }
    graph.extend_with_edges(
        jumps.into_iter().filter_map(|(from, to)| Some((from, *labels.get(to)?))),
    );
    (graph, blocks)
}

//! A function's natural loops.

use std::collections::{HashMap, HashSet};

use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, NodeIndex};

use super::dominators::Dominators;
use crate::llvm::{Block, Value};

pub(crate) struct Loop {
    pub(crate) header: Block,
    /// The blocks that jump back to the header.
    pub(crate) latches: Vec<Block>,
    /// The blocks that jump to the header from outside.
    pub(crate) entries: Vec<Block>,
    pub(crate) blocks: HashSet<Block>,
}

impl Loop {
    /// Whether `value` is computed in the loop.
    pub(crate) fn defines(&self, value: Value) -> bool {
        value.is_instruction() && self.blocks.contains(&value.block())
    }
}

pub(crate) struct Loops {
    /// Each loop comes before those inside it.
    pub(crate) all: Vec<Loop>,
    graph: DiGraph<Block, ()>,
    nodes: HashMap<Block, NodeIndex>,
    dominators: Dominators,
    /// For each block that is in a loop, the index of the innermost.
    innermost: HashMap<Block, usize>,
}

impl Loops {
    pub(crate) fn new(function: Value) -> Self {
        let (graph, nodes) = block_graph(function, |block| block);
        let dominators = Dominators::new(&graph);
        let mut loops =
            Self { all: Vec::new(), graph, nodes, dominators, innermost: HashMap::new() };
        for header in function.blocks() {
            let (latches, entries): (Vec<_>, _) =
                loops.predecessors(header).partition(|&from| loops.dominates(header, from));
            if latches.is_empty() {
                continue;
            }
            let (mut blocks, mut stack) = (HashSet::from([header]), latches.clone());
            while let Some(block) = stack.pop() {
                if blocks.insert(block) {
                    stack.extend(loops.predecessors(block));
                }
            }
            loops.all.push(Loop { header, latches, entries, blocks });
        }
        loops.all.sort_by_key(|each| std::cmp::Reverse(each.blocks.len()));
        for (index, each) in loops.all.iter().enumerate() {
            loops.innermost.extend(each.blocks.iter().map(|&block| (block, index)));
        }
        loops
    }

    /// The blocks that jump to `block` and can themselves be reached.
    pub(crate) fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> {
        let all = self.graph.neighbors_directed(self.nodes[&block], Incoming);
        all.filter(|&node| self.dominators.is_reachable(node)).map(|node| self.graph[node])
    }

    /// `block` and the blocks that every path to it goes through, from the nearest.
    pub(crate) fn dominators(&self, block: Block) -> impl Iterator<Item = Block> {
        let first = Some(self.nodes[&block]).filter(|&node| self.dominators.is_reachable(node));
        std::iter::successors(first, |&node| self.dominators.parent(node)).map(|it| self.graph[it])
    }

    pub(crate) fn dominates(&self, first: Block, later: Block) -> bool {
        self.nodes.get(&first).is_some_and(|&it| self.dominators.dominates(it, self.nodes[&later]))
    }

    /// The only block that jumps to `block`, if there is just one.
    pub(crate) fn only_predecessor(&self, block: Block) -> Option<Block> {
        let mut all = self.predecessors(block);
        all.next().filter(|_| all.next().is_none())
    }

    pub(crate) fn innermost(&self, block: Block) -> Option<&Loop> {
        self.innermost.get(&block).map(|&index| &self.all[index])
    }

    /// Whether no other loop is inside this one.
    pub(crate) fn is_innermost(&self, each: &Loop) -> bool {
        each.blocks.iter().all(|&it| self.innermost(it).is_some_and(|it| it.header == each.header))
    }
}

/// A node for each block, the entry first, and an edge for each way that one can follow another.
pub(super) fn block_graph<N>(
    function: Value,
    node: impl Fn(Block) -> N,
) -> (DiGraph<N, ()>, HashMap<Block, NodeIndex>) {
    let (mut graph, blocks) = (DiGraph::new(), function.blocks());
    let nodes: HashMap<_, _> =
        blocks.iter().map(|&block| (block, graph.add_node(node(block)))).collect();
    for block in &blocks {
        for successor in block.successors() {
            graph.update_edge(nodes[block], nodes[&successor], ());
        }
    }
    (graph, nodes)
}

//! A dominator tree that answers in constant time. Each bounds check adds a level to the tree, so to
//! walk up it for every block would take time as the square of their number.

use std::ops::Range;

use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};

pub(crate) struct Dominators {
    /// Each node's immediate dominator.
    parents: Vec<Option<NodeIndex>>,
    /// A walk of the tree numbers the nodes. These are the numbers of each node and of those that it
    /// dominates. The range is empty if the node cannot be reached.
    spans: Vec<Range<usize>>,
}

impl Dominators {
    /// The graph's entry is its first node.
    pub(crate) fn new<N>(graph: &DiGraph<N, ()>) -> Self {
        let (entry, count) = (NodeIndex::new(0), graph.node_count());
        let tree = simple_fast(graph, entry);
        let parents: Vec<_> = graph.node_indices().map(|it| tree.immediate_dominator(it)).collect();
        let mut children = vec![Vec::new(); count];
        for (node, parent) in parents.iter().enumerate() {
            parent.inspect(|parent| children[parent.index()].push(node));
        }
        let (mut spans, mut path, mut next) = (vec![0..0; count], vec![entry.index()], 1);
        while let Some(&node) = path.last() {
            if let Some(child) = children[node].pop() {
                spans[child].start = next;
                next += 1;
                path.push(child);
            } else {
                spans[node].end = next;
                path.pop();
            }
        }
        Self { parents, spans }
    }

    pub(crate) fn is_reachable(&self, node: NodeIndex) -> bool {
        !self.spans[node.index()].is_empty()
    }

    /// The nearest other node that every path to `node` goes through.
    pub(crate) fn parent(&self, node: NodeIndex) -> Option<NodeIndex> {
        self.parents[node.index()]
    }

    /// Whether `later` can be reached, and only through `first`. A node dominates itself.
    pub(crate) fn dominates(&self, first: NodeIndex, later: NodeIndex) -> bool {
        self.is_reachable(later)
            && self.spans[first.index()].contains(&self.spans[later.index()].start)
    }
}

#[test]
fn it_agrees_with_a_walk_up_the_tree() {
    // A diamond, then a loop, and a node that nothing leads to.
    let edges = [(0, 1), (0, 2), (1, 3), (2, 3), (3, 4), (4, 5), (5, 4), (4, 6), (7, 3)];
    let graph = DiGraph::<(), ()>::from_edges(edges);
    let (ours, tree) = (Dominators::new(&graph), simple_fast(&graph, NodeIndex::new(0)));
    for later in graph.node_indices() {
        for first in graph.node_indices() {
            let expected = tree.dominators(later).into_iter().flatten().any(|it| it == first);
            assert_eq!(ours.dominates(first, later), expected, "{first:?} and {later:?}");
        }
    }
}

//! Which functions can call which.

use std::collections::{HashMap, HashSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Reversed};

use crate::llvm::{Module, Opcode, Value};

/// Direct calls between the functions that have bodies.
pub(crate) struct CallGraph {
    graph: DiGraph<Value, ()>,
}

impl CallGraph {
    pub(crate) fn new(module: &Module) -> Self {
        let mut graph = DiGraph::new();
        let functions = module.definitions();
        let nodes: HashMap<Value, NodeIndex> =
            functions.iter().map(|&function| (function, graph.add_node(function))).collect();
        for callee in functions {
            for call in callee.call_sites() {
                graph.add_edge(nodes[&call.function()], nodes[&callee], ());
            }
        }
        Self { graph }
    }

    /// The functions that can run an instruction that passes `test`. A call through a pointer is
    /// taken to reach any function whose address is taken.
    pub(crate) fn reaching(&self, test: impl Fn(Value) -> bool) -> HashSet<Value> {
        let mut found = HashSet::new();
        let mut walk = Dfs::empty(&self.graph);
        let mut spread = |found: &mut HashSet<Value>, test: &dyn Fn(Value) -> bool| {
            let seeds = self
                .graph
                .node_indices()
                .filter(|&node| self.graph[node].instructions().into_iter().any(test));
            walk.stack.extend(seeds);
            while let Some(node) = walk.next(Reversed(&self.graph)) {
                found.insert(self.graph[node]);
            }
        };
        spread(&mut found, &test);
        if found.iter().any(|function| function.is_address_taken()) {
            spread(&mut found, &Value::is_indirect_call);
        }
        found
    }

    /// The functions that can call themselves.
    pub(crate) fn recursive(&self) -> HashSet<Value> {
        let cycles = kosaraju_scc(&self.graph)
            .into_iter()
            .filter(|set| set.len() > 1 || self.graph.contains_edge(set[0], set[0]));
        cycles.flatten().map(|node| self.graph[node]).collect()
    }

    /// The functions, each after those that it calls, cycles aside.
    pub(crate) fn bottom_up(&self) -> Vec<Value> {
        kosaraju_scc(&self.graph).into_iter().flatten().map(|node| self.graph[node]).collect()
    }
}

/// How many instructions `function` would have if the callees that have `sizes` were inlined.
pub(crate) fn size_with_callees(function: Value, sizes: &HashMap<Value, usize>) -> usize {
    let weight = |instruction: Value| match instruction.is(Opcode::Alloca) {
        true => 0,
        false => instruction.callee().and_then(|callee| sizes.get(&callee).copied()).unwrap_or(1),
    };
    function.instructions().into_iter().map(weight).fold(0, usize::saturating_add)
}

/// The functions and variables that `root` can call, use or take the address of, itself included.
pub(crate) fn reachable(root: Value) -> Vec<Value> {
    let (mut seen, mut stack, mut symbols) = (HashSet::from([root]), vec![root], Vec::new());
    while let Some(value) = stack.pop() {
        if value.is_function() || value.is_variable() {
            symbols.push(value);
        }
        let holders = if value.is_function() { value.instructions() } else { vec![value] };
        let constants =
            holders.into_iter().flat_map(Value::operands).filter(|operand| operand.is_constant());
        stack.extend(constants.filter(|&constant| seen.insert(constant)));
    }
    symbols
}

/// The instructions of the functions that are [`reachable`] from `root`.
pub(crate) fn code(root: Value) -> impl Iterator<Item = Value> {
    reachable(root).into_iter().filter(|symbol| symbol.is_function()).flat_map(Value::instructions)
}
